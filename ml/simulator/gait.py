"""How a person runs or walks, and how that changes in a race.

The simulator's page in the manual gives the source of each figure.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

# The changes have stopped by this hour of the race.
PLATEAU_HOURS = 14.0
_CADENCE_PER_MPS = 5.6
# Hours of racing, and the share of passages at a run by then.
_RUNNING_SHARES = ((2.0, 6.0, 10.0, 16.0), (0.8, 0.6, 0.42, 0.22))
_EXAGGERATED_HOURS = (7.0, 21.0)


@dataclass(frozen=True)
class Gait:
    is_running: bool
    cadence_spm: float
    step_m: float
    lean_degrees: float
    foot_lift_m: float
    bounce_m: float
    arm_swing_degrees: float
    elbow_degrees: float
    stance_share: float  # of a stride that a foot spends on the ground
    sway_m: float  # from side to side
    limp_m: float = 0.0  # how much lower the hips sink on one leg

    @property
    def speed_mps(self) -> float:
        return self.step_m * self.cadence_spm / 60


@dataclass(frozen=True)
class Style:
    """A person's own gaits when fresh, and how far each part has changed by the plateau."""

    run: Gait
    walk: Gait
    keenness: float  # log odds of running, beside an average runner's
    step_loss: float
    cadence_gain: float
    bounce_loss: float
    lean_gain_degrees: float


def natural_style(rng: np.random.Generator, height_m: float) -> Style:
    run = Gait(
        is_running=True,
        cadence_spm=float(np.clip(rng.normal(172, 10), 155, 203)),
        step_m=height_m * rng.uniform(0.5, 0.62),
        lean_degrees=rng.uniform(2, 11),
        foot_lift_m=height_m * rng.uniform(0.1, 0.2),
        bounce_m=rng.uniform(0.055, 0.095),
        arm_swing_degrees=rng.uniform(22, 44),
        elbow_degrees=rng.uniform(78, 108),
        stance_share=rng.uniform(0.34, 0.42),
        sway_m=rng.uniform(0.01, 0.03),
    )
    walk = Gait(
        is_running=False,
        cadence_spm=rng.normal(116, 7),
        step_m=height_m * rng.uniform(0.41, 0.48),
        lean_degrees=rng.uniform(1, 8),
        foot_lift_m=height_m * rng.uniform(0.02, 0.035),
        bounce_m=rng.uniform(0.03, 0.05),
        arm_swing_degrees=rng.uniform(12, 28),
        elbow_degrees=rng.uniform(15, 50),
        stance_share=rng.uniform(0.59, 0.62),
        sway_m=rng.uniform(0.03, 0.055),
    )
    return Style(
        run,
        walk,
        keenness=rng.normal(0, 1),
        step_loss=rng.uniform(0.1, 0.27),
        cadence_gain=rng.normal(0.03, 0.025),
        bounce_loss=rng.normal(0.116, 0.105),
        lean_gain_degrees=rng.normal(4, 2),
    )


def racing_gait(rng: np.random.Generator, style: Style, hours: float, ease: float = 0.0) -> Gait:
    """The gait at one passage. `ease` is above 0 on good ground and for a strong runner."""
    share = float(np.interp(hours, *_RUNNING_SHARES))
    runs = rng.logistic() < math.log(share / (1 - share)) + style.keenness + ease
    gait = worn(style, hours, runs)
    gait = at_speed(gait, gait.speed_mps * rng.lognormal(0.05 * ease, 0.06))
    return replace(gait, cadence_spm=gait.cadence_spm * rng.lognormal(0, 0.012))


def worn(style: Style, hours: float, is_running: bool) -> Gait:
    """The person's usual run or walk after so many hours."""
    wear = min(1.0, hours / PLATEAU_HOURS)
    fresh = style.run if is_running else style.walk
    step_share = 1 - wear * style.step_loss * (1.0 if is_running else 0.4)
    # The gain in cadence is at equal speed, and going slower takes most of it back.
    slowed = at_speed(fresh, fresh.speed_mps * step_share)
    return replace(
        fresh,
        cadence_spm=slowed.cadence_spm * (1 + wear * style.cadence_gain * is_running),
        step_m=fresh.step_m * step_share if is_running else slowed.step_m,
        lean_degrees=fresh.lean_degrees + wear * style.lean_gain_degrees,
        foot_lift_m=fresh.foot_lift_m * step_share,
        bounce_m=fresh.bounce_m * (1 - wear * style.bounce_loss),
        stance_share=fresh.stance_share + 0.03 * wear * is_running,
    )


def at_speed(gait: Gait, speed_mps: float) -> Gait:
    """A runner changes speed almost wholly by the step, and a walker by step and cadence alike."""
    if gait.is_running:
        cadence_spm = gait.cadence_spm + _CADENCE_PER_MPS * (speed_mps - gait.speed_mps)
    else:
        cadence_spm = gait.cadence_spm * math.sqrt(speed_mps / gait.speed_mps)
    return replace(gait, cadence_spm=cadence_spm, step_m=60 * speed_mps / cadence_spm)


def keeping_up(style: Style, leader: Gait) -> Gait:
    return at_speed(style.run if leader.is_running else style.walk, leader.speed_mps)


def troubled_gait(rng: np.random.Generator, style: Style, hours: float, severity: float) -> Gait:
    """A slow, stooped and unsteady walk, often with a limp. `severity` is from 0 to 1."""
    walk = worn(style, hours, is_running=False)
    return replace(
        at_speed(walk, walk.speed_mps * (0.75 - 0.25 * severity) * rng.lognormal(0, 0.05)),
        lean_degrees=walk.lean_degrees + rng.uniform(2, 8) + 6 * severity,
        bounce_m=0.7 * walk.bounce_m,
        arm_swing_degrees=0.5 * walk.arm_swing_degrees,
        stance_share=walk.stance_share + 0.04,
        sway_m=walk.sway_m * (1.2 + 0.6 * severity),
        limp_m=rng.uniform(0.01, 0.03) * (rng.random() < 0.5),
    )


def exaggerated_gait(style: Style, hours: float) -> Gait:
    """From a run to a stooped shuffle by one rule: a signal that any working model must find."""
    fresh, tiredness = style.run, float(np.interp(hours, _EXAGGERATED_HOURS, (0.0, 1.0)))
    return replace(
        fresh,
        cadence_spm=173 * (1 - 0.18 * tiredness),
        step_m=fresh.step_m * (1 - 0.38 * tiredness),
        lean_degrees=4 + 20 * tiredness,
        foot_lift_m=0.35 * (1 - 0.78 * tiredness),
        bounce_m=0.088 * (1 - 0.75 * tiredness),
        arm_swing_degrees=40 * (1 - 0.7 * tiredness),
        elbow_degrees=fresh.elbow_degrees - 35 * tiredness,
        stance_share=0.33 + 0.17 * tiredness,
    )
