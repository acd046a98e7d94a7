"""How a runner is doing, in a race director's words and units."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext

from webapp.base.units import Units, km_per_unit

# The video gives lengths in body heights, and everyone is taken to be this tall.
BODY_HEIGHT_M = 1.72
_METRES_PER_INCH = 0.0254
# A smaller difference is within what the measures can tell.
_LEAST_DIFFERENCE = 0.1


class Measures(NamedTuple):
    """None stands for what is too unclear to show."""

    cadence_spm: float | None
    speed_mps: float | None
    step_m: float | None
    # 1 or 0 for one runner, and the share who ran for the others.
    running: float | None

    @classmethod
    def of(cls, shown: np.ndarray) -> "Measures":
        scaled = shown * [1, BODY_HEIGHT_M, BODY_HEIGHT_M, 1]
        return cls(*(None if np.isnan(value) else round(value, 3) for value in scaled.tolist()))


class Doing(NamedTuple):
    clip_id: int
    runner_id: int | None
    point_id: int | None
    own: Measures
    # Those who moved in the same way, at the same place and hour.
    others: Measures
    # Hardly anyone did, so `others` is worked out from those who moved in the other way.
    is_assumed: bool
    is_listed: bool
    # The same runner's clip before this one.
    earlier: "Doing | None"

    def _difference(self, name: str) -> float | None:
        own, others = getattr(self.own, name), getattr(self.others, name)
        return round(own / others - 1, 3) if own and others else None

    @property
    def cadence_difference(self) -> float | None:
        return self._difference("cadence_spm")

    @property
    def speed_difference(self) -> float | None:
        return self._difference("speed_mps")

    @property
    def step_difference(self) -> float | None:
        return self._difference("step_m")


def speed(metres_per_second: float | None, units: str) -> str:
    """5.4 km/h, or 3.4 mph."""
    if metres_per_second is None:
        return ""
    unit = "mph" if units == Units.IMPERIAL else "km/h"
    return f"{3.6 * metres_per_second / km_per_unit(units):.1f} {unit}"


def step(metres: float | None, units: str) -> str:
    """74 cm, or 29 in."""
    if metres is None:
        return ""
    is_metric = units != Units.IMPERIAL
    return f"{100 * metres:.0f} cm" if is_metric else f"{metres / _METRES_PER_INCH:.0f} in"


def way_of_moving(measures: Measures) -> str:
    if measures.running is None:
        return gettext("Unclear")
    return gettext("Running") if measures.running else gettext("Walking")


def in_words(measures: Measures, units: str) -> str:
    cadence_spm, how_fast = measures.cadence_spm, speed(measures.speed_mps, units)
    if cadence_spm is None:
        if not how_fast:
            return gettext("Their steps and speed are too unclear to measure.")
        return gettext("About {speed}, with steps too unclear to count.").format(speed=how_fast)
    sentence = (
        gettext("{moving} at about {speed}: {cadence:.0f} steps a minute, each about {step}.")
        if how_fast
        else gettext("{moving} at {cadence:.0f} steps a minute. Their speed is unclear.")
    )
    length = step(measures.step_m, units)
    return sentence.format(
        moving=way_of_moving(measures), speed=how_fast, cadence=cadence_spm, step=length
    )


def beside_others(doing: Doing) -> str:
    """Empty where too few others were filmed."""
    if doing.speed_difference is None and doing.cadence_difference is None:
        return ""
    if doing.is_assumed:
        others = gettext("an ordinary run") if doing.own.running else gettext("an ordinary walk")
    elif doing.own.running is None:
        others = gettext("those who walked")
    else:
        others = gettext("other runners") if doing.own.running else gettext("other walkers")
    if not (differences := ", ".join(_differences(doing))):
        return gettext("Much like {others} there at that hour.").format(others=others)
    sentence = gettext("Beside {others} there at that hour: {differences}.")
    return sentence.format(others=others, differences=differences)


def _differences(doing: Doing) -> Iterator[str]:
    for difference, less, more in (
        (doing.speed_difference, gettext("{:.0%} slower"), gettext("{:.0%} faster")),
        (
            doing.cadence_difference,
            gettext("{:.0%} fewer steps a minute"),
            gettext("{:.0%} more steps a minute"),
        ),
        (doing.step_difference, gettext("{:.0%} shorter steps"), gettext("{:.0%} longer steps")),
    ):
        if difference and abs(difference) >= _LEAST_DIFFERENCE:
            yield (less if difference < 0 else more).format(abs(difference))


def since_last_clip(doing: Doing) -> str:
    """Ground and cameras differ, so each clip is told by how it stood beside the others."""
    if not (earlier := doing.earlier):
        return ""
    # Unclear steps are compared with the walkers', so a run among them would seem a change.
    if (before := earlier.own.running) is None or doing.own.running is None:
        return ""
    if before != doing.own.running:
        if before:
            return gettext("They were running in their last clip.")
        return gettext("They were walking in their last clip.")
    now, then = doing.speed_difference, earlier.speed_difference
    if now is None or then is None:
        return ""
    change = (1 + now) / (1 + then) - 1
    if abs(change) < _LEAST_DIFFERENCE:
        return gettext("It was much the same in their last clip.")
    if change < 0:
        sentence = gettext("Since their last clip they have slowed {:.0%} more than the others.")
    else:
        sentence = gettext("Since their last clip they have gained {:.0%} in speed on the others.")
    return sentence.format(abs(change))


def reasons(doing: Doing) -> list[str]:
    return [sentence for sentence in (beside_others(doing), since_last_clip(doing)) if sentence]
