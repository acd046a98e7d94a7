"""The skeleton that a gait gives at an instant.

A pose is in the body's own axes (x sideways, y up, z forward) and in body heights.
"""

import math
from enum import IntEnum

import numpy as np

from ml.simulator.gait import Gait
from ml.simulator.look import Look

THIGH, SHIN, ANKLE_HEIGHT = 0.245, 0.245, 0.04
UPPER_ARM, FOREARM, FOOT = 0.17, 0.175, 0.1
HIP_OFFSET, SHOULDER_OFFSET = 0.048, 0.108
SHOULDER_RISE, NECK_RISE = 0.275, 0.31  # above the hips
POLE_LENGTH = 0.64
CRANK = (0.18, 0.1)  # the y and z of a bicycle's axle between the pedals


class Bone(IntEnum):
    """The limbs of the second side follow those of the first, in the same order."""

    PELVIS = 0
    CHEST = 1
    HEAD = 2
    GROUND = 3
    THIGH = 4
    KNEE = 5
    SHIN = 6
    FOOT = 7
    UPPER_ARM = 8
    ELBOW = 9
    FOREARM = 10
    POLE = 11


BONES_PER_SIDE = len(Bone) - Bone.THIGH

# x, y and z of a bone's origin, then its pitch and yaw in radians. A bone hangs down from its
# origin, and a positive pitch swings it forward.
Placement = tuple[float, float, float, float, float]


def moving_pose(gait: Gait, look: Look, seconds: float) -> np.ndarray:
    """One placement per bone. The first foot lands at 0 seconds."""
    strides = seconds * gait.cadence_spm / 120
    if look.bicycle:
        return _cycling_pose(strides)
    mid_stance = 2 * math.pi * (strides - gait.stance_share / 2)
    bounce = gait.bounce_m / look.height_m
    # A runner is lowest in the middle of each foot's stance, where a walker is highest.
    if gait.is_running:
        hip_y = 0.502 - bounce * math.cos(2 * mid_stance) / 2
    else:
        hip_y = 0.526 - bounce * (1 - math.cos(2 * mid_stance)) / 2
    hip_y -= gait.limp_m / look.height_m * (1 + math.cos(mid_stance)) / 2
    sway = gait.sway_m / look.height_m * math.cos(mid_stance) / 2
    swing = math.radians(gait.arm_swing_degrees) * math.cos(2 * math.pi * (strides + 0.1))

    bones = _trunk(sway, hip_y, math.radians(gait.lean_degrees), -0.25 * swing, head_turn=0.0)
    foot_path = _running_foot if gait.is_running else _walking_foot
    plants_poles = look.poles and not gait.is_running
    for side, phase in ((1, strides % 1), (-1, (strides + 0.5) % 1)):
        bones += _leg(side * HIP_OFFSET + sway / 2, hip_y, *foot_path(gait, look.height_m, phase))
        pitch = -side * swing - (0.25 if gait.is_running else -0.15 * plants_poles)
        bend = math.radians(70 if plants_poles else gait.elbow_degrees) - 0.3 * side * swing
        bones += _arm(side, bones[Bone.CHEST], pitch, bend, plants_poles)
    return np.array(bones)


def _cycling_pose(turns: float) -> np.ndarray:
    hip_y, (crank_y, crank_z) = 0.56, CRANK
    bones = _trunk(0.0, hip_y, 0.5, 0.0, head_turn=0.0)
    for side in (1, -1):
        up, ahead = (0.095 * side * wave(2 * math.pi * turns) for wave in (math.cos, math.sin))
        bones += _leg(side * 0.062, hip_y, crank_z + ahead - 0.04, crank_y + up, 0.2)
        bones += _arm(side, bones[Bone.CHEST], 0.7, 0.4)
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


def _running_foot(gait: Gait, height_m: float, phase: float) -> tuple[float, float, float]:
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


def _walking_foot(gait: Gait, height_m: float, phase: float) -> tuple[float, float, float]:
    """As `_running_foot`, for a foot that rolls off its toes and swings low."""
    travel = 2 * gait.step_m * gait.stance_share / height_m
    landing = 0.37 * travel
    stood = min(1.0, phase / gait.stance_share)
    roll = max(0.0, (stood - 0.55) / 0.45) ** 2
    raised = FOOT * math.sin(roll)
    ahead = landing - travel * stood + FOOT * (1 - math.cos(roll))
    if phase < gait.stance_share:
        return ahead, raised, roll
    swung = (phase - gait.stance_share) / (1 - gait.stance_share)
    eased = (1 - math.cos(math.pi * swung)) / 2
    raised = raised * (1 - eased) + gait.foot_lift_m / height_m * math.sin(math.pi * swung**0.6)
    return ahead + (landing - ahead) * eased, raised, 1 - eased - 0.3 * math.sin(math.pi * eased)


def _trunk(x: float, hip_y: float, lean: float, twist: float, head_turn: float) -> list[Placement]:
    neck_y, neck_z = hip_y + NECK_RISE * math.cos(lean), NECK_RISE * math.sin(lean)
    return [
        (x, hip_y, 0.0, -0.6 * lean, 0.0),
        (x, hip_y, 0.0, -lean, twist),
        (x + neck_z * math.sin(twist), neck_y, neck_z, -0.9 * lean, head_turn),
        (0.0, 0.0, 0.0, 0.0, 0.0),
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


def _arm(
    side: int, chest: Placement, pitch: float, bend: float, plants_pole: bool = False
) -> list[Placement]:
    hip_x, hip_y, _, chest_pitch, twist = chest
    out, ahead = side * SHOULDER_OFFSET, -SHOULDER_RISE * math.sin(chest_pitch)
    x = hip_x + out * math.cos(twist) + ahead * math.sin(twist)
    y = hip_y + SHOULDER_RISE * math.cos(chest_pitch)
    z = ahead * math.cos(twist) - out * math.sin(twist)
    elbow = (x + side * 0.02, y - UPPER_ARM * math.cos(pitch), z + UPPER_ARM * math.sin(pitch))
    reach, hand_y = FOREARM * math.sin(pitch + bend), elbow[1] - FOREARM * math.cos(pitch + bend)
    hand = (elbow[0] - 0.15 * side * reach, hand_y, elbow[2] + reach)
    # A planted pole slants back to the ground, and a carried one trails from the hand.
    pole_pitch = -math.acos(min(hand_y / POLE_LENGTH, 0.98)) if plants_pole else 0.4 * pitch - 1.0
    return [
        (x, y, z, pitch, 0.0),
        (*elbow, pitch + bend / 2, 0.0),
        (*elbow, pitch + bend, -0.15 * side),
        (*hand, pole_pitch, -0.3 * side),
    ]
