"""How a person moves: a gait's numbers, and the skeleton that they give at an instant.

A pose is in the body's own axes (x sideways, y up, z forward) and in body heights.
"""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

THIGH, SHIN, ANKLE_HEIGHT = 0.245, 0.245, 0.04
UPPER_ARM = 0.17
HIP_OFFSET, SHOULDER_OFFSET = 0.048, 0.108
SHOULDER_RISE, NECK_RISE = 0.275, 0.31  # above the hips


class Bone(IntEnum):
    """The limbs of the second side follow those of the first, in the same order."""

    PELVIS = 0
    CHEST = 1
    HEAD = 2
    THIGH = 3
    KNEE = 4
    SHIN = 5
    FOOT = 6
    UPPER_ARM = 7
    ELBOW = 8
    FOREARM = 9


BONES_PER_SIDE = len(Bone) - Bone.THIGH

# x, y and z of a bone's origin, then its pitch and yaw in radians. A bone hangs down from its
# origin, and a positive pitch swings it forward.
Placement = tuple[float, float, float, float, float]


@dataclass(frozen=True)
class Gait:
    cadence_spm: float
    step_m: float
    lean_degrees: float
    foot_lift_m: float
    bounce_m: float
    arm_swing_degrees: float
    elbow_degrees: float
    stance_share: float  # of a stride that a foot spends on the ground

    @property
    def speed_mps(self) -> float:
        return self.step_m * self.cadence_spm / 60


def natural_gait(rng: np.random.Generator, height_m: float) -> Gait:
    return Gait(
        cadence_spm=rng.uniform(164, 182),
        step_m=height_m * rng.uniform(0.55, 0.59),
        lean_degrees=rng.uniform(3, 6),
        foot_lift_m=height_m * rng.uniform(0.19, 0.22),
        bounce_m=rng.uniform(0.08, 0.095),
        arm_swing_degrees=rng.uniform(36, 44),
        elbow_degrees=rng.uniform(88, 100),
        stance_share=rng.uniform(0.32, 0.35),
    )


def tire(fresh: Gait, tiredness: float) -> Gait:
    """From a run at tiredness 0 to a stooped shuffle at 1."""
    return Gait(
        cadence_spm=fresh.cadence_spm * (1 - 0.18 * tiredness),
        step_m=fresh.step_m * (1 - 0.38 * tiredness),
        lean_degrees=fresh.lean_degrees + 20 * tiredness,
        foot_lift_m=fresh.foot_lift_m * (1 - 0.78 * tiredness),
        bounce_m=fresh.bounce_m * (1 - 0.75 * tiredness),
        arm_swing_degrees=fresh.arm_swing_degrees * (1 - 0.7 * tiredness),
        elbow_degrees=fresh.elbow_degrees - 35 * tiredness,
        stance_share=fresh.stance_share + 0.17 * tiredness,
    )


def running_pose(gait: Gait, height_m: float, seconds: float) -> np.ndarray:
    """One placement per bone. The first foot lands at 0 seconds."""
    strides = seconds * gait.cadence_spm / 120
    # The body is lowest in the middle of each foot's stance.
    dip = math.cos(4 * math.pi * (strides - gait.stance_share / 2))
    hip_y = 0.502 - dip * gait.bounce_m / height_m / 2
    lean = math.radians(gait.lean_degrees)
    swing = math.radians(gait.arm_swing_degrees) * math.cos(2 * math.pi * (strides + 0.1))
    twist = -0.25 * swing

    bones = _trunk(0.0, hip_y, lean, twist, head_turn=0.0)
    for side, phase in ((1, strides % 1), (-1, (strides + 0.5) % 1)):
        bones += _leg(side * HIP_OFFSET, hip_y, *_foot_path(gait, height_m, phase))
        arm_pitch = -side * swing - 0.25
        bend = math.radians(gait.elbow_degrees) - 0.3 * side * swing
        bones += _arm(side, bones[Bone.CHEST], arm_pitch, bend)
    return np.array(bones)


def standing_pose(seconds: float) -> np.ndarray:
    """Someone who waits: they shift their weight, look about and move their arms a little."""
    sway = 0.012 * math.sin(1.1 * seconds)
    hip_y = 0.528
    bones = _trunk(sway, hip_y, 0.02, 0.15 * math.sin(0.7 * seconds), 0.5 * math.sin(0.9 * seconds))
    for side in (1, -1):
        bones += _leg(side * 0.056 + sway / 2, hip_y, 0.02 * side, 0.0, 0.0)
        bend = 0.45 + 0.3 * math.sin(1.3 * seconds + side)
        bones += _arm(side, bones[Bone.CHEST], -0.08, bend)
    return np.array(bones)


def _foot_path(gait: Gait, height_m: float, phase: float) -> tuple[float, float, float]:
    """How far the ankle is ahead of the hip and lifted, and how far the toes point down."""
    # A planted foot goes back at exactly the runner's speed, so it stays put on the ground.
    travel = 2 * gait.step_m * gait.stance_share / height_m
    landing = 0.42 * travel
    if phase < gait.stance_share:
        return landing - travel * phase / gait.stance_share, 0.0, 0.0
    swung = (phase - gait.stance_share) / (1 - gait.stance_share)
    lift = gait.foot_lift_m / height_m
    ahead = landing - travel * (1 + math.cos(math.pi * swung)) / 2
    # The foot trails after push-off and reaches out before it lands.
    ahead -= 0.42 * lift * math.sin(2 * math.pi * swung)
    raised = lift * math.sin(math.pi * swung**0.7)
    return ahead, raised, 7.5 * raised * (1 - swung) ** 0.7


def _trunk(x: float, hip_y: float, lean: float, twist: float, head_turn: float) -> list[Placement]:
    neck_y, neck_z = hip_y + NECK_RISE * math.cos(lean), NECK_RISE * math.sin(lean)
    return [
        (x, hip_y, 0.0, -0.6 * lean, 0.0),
        (x, hip_y, 0.0, -lean, twist),
        (x + neck_z * math.sin(twist), neck_y, neck_z, -0.9 * lean, head_turn),
    ]


def _leg(x: float, hip_y: float, ahead: float, raised: float, toe_down: float) -> list[Placement]:
    """Bend the knee so that the ankle reaches its place, or gets as near as it can."""
    drop = hip_y - ANKLE_HEIGHT - raised
    aim = math.atan2(ahead, drop)
    half_bend = math.acos(min(math.hypot(ahead, drop) / (THIGH + SHIN), 0.995))
    thigh, shin = aim + half_bend, aim - half_bend
    knee_y, knee_z = hip_y - THIGH * math.cos(thigh), THIGH * math.sin(thigh)
    ankle_y, ankle_z = knee_y - SHIN * math.cos(shin), knee_z + SHIN * math.sin(shin)
    return [
        (x, hip_y, 0.0, thigh, 0.0),
        (x, knee_y, knee_z, aim, 0.0),
        (x, knee_y, knee_z, shin, 0.0),
        (x, ankle_y, ankle_z, math.pi / 2 - toe_down, 0.0),
    ]


def _arm(side: int, chest: Placement, pitch: float, bend: float) -> list[Placement]:
    hip_x, hip_y, _, chest_pitch, twist = chest
    out, ahead = side * SHOULDER_OFFSET, -SHOULDER_RISE * math.sin(chest_pitch)
    x = hip_x + out * math.cos(twist) + ahead * math.sin(twist)
    y = hip_y + SHOULDER_RISE * math.cos(chest_pitch)
    z = ahead * math.cos(twist) - out * math.sin(twist)
    elbow = (x + side * 0.02, y - UPPER_ARM * math.cos(pitch), z + UPPER_ARM * math.sin(pitch))
    return [
        (x, y, z, pitch, 0.0),
        (*elbow, pitch + bend / 2, 0.0),
        (*elbow, pitch + bend, -0.15 * side),
    ]
