"""When each runner is due at a camera.

Times are on the splits' clock: seconds since 1970 or, for a lone race whose start is unknown, since
that start. A camera's offset then makes up the difference.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext

from ml.errors import InputError
from ml.forecast.arrivals import EARLY_SDS, LATE_SDS, forecast_runners, study_field
from ml.forecast.race import Floats, Ints
from ml.matching.evidence import Visit
from ml.matching.names import NameReader
from webapp.footage.models import Passage
from webapp.races.arrays import RaceArrays, kept_arrays
from webapp.races.models import Camera, Race, Runner, Side, Sighting, Split

_LEAST_FORECAST_SPREAD_SECONDS = 30.0
# How little a time on one side of a checkpoint says about the other.
_STOP_SPREAD_SECONDS = 300.0
# This many times at a point show when the field passes it, and later points add little.
_ENOUGH_TIMES = 20


@dataclass(frozen=True)
class Due:
    visit: Visit
    race_id: int
    point_id: int
    # The runner's own start; not a number if it cannot be put on the splits' clock.
    start_seconds: float


@dataclass(frozen=True)
class DueAtPoint:
    """The `Due` of each runner of a race at one point, as arrays."""

    race_id: int
    point_id: int
    runner_ids: Ints
    seconds: Floats
    spread_seconds: Floats
    start_seconds: Floats

    def split_seconds(self, runner_id: int) -> float | None:
        """None unless the runner has a split on the camera's side that did not come from video."""
        own = self.seconds[(self.runner_ids == runner_id) & (self.spread_seconds == 0)]
        return float(own[0]) if len(own) and np.isfinite(own[0]) else None


def due_at(camera: Camera, with_forecasts: bool = True) -> list[Due]:
    """Every visit of every race to the camera's place, each runner's in course order."""
    points = due_at_points(camera, with_forecasts)
    runners = Runner.objects.filter(race__in={each.race_id for each in points}).order_by()
    bibs = dict(runners.values_list("pk", "bib"))
    return [
        Due(Visit(pk, bibs.get(pk, ""), seconds, spread), each.race_id, each.point_id, start)
        for each in points
        for pk, (seconds, spread, start) in zip(
            each.runner_ids.tolist(),
            np.c_[each.seconds, each.spread_seconds, each.start_seconds].tolist(),
            strict=True,
        )
    ]


def visit_of_bib(passage: Passage, camera: Camera, race: Race, typed: str) -> Due:
    """Of the bib's visits, the nearest in time; else this race's first that is not confirmed."""
    everyone = due_at(camera, with_forecasts=False)
    bib = NameReader([], (due.visit.bib for due in everyone)).entered_bib(typed)
    if not typed or not bib:
        sentence = gettext("No runner who passes {place} has that bib; add them, or correct it.")
        raise InputError(sentence.format(place=camera.place))
    own = [due for due in everyone if due.visit.bib == bib]
    if len(own) > 1:
        own = [due for due in due_at(camera) if due.visit.bib == bib]
    confirmed = Passage.objects.filter(
        scan__recording__camera=camera, verdict=Passage.Verdict.CONFIRMED
    )
    taken = set(confirmed.exclude(pk=passage.pk).values_list("clip__runner", "clip__point"))

    def remoteness(due: Due) -> tuple[bool, float, bool]:
        seconds = abs((passage.matched_seconds or np.nan) - due.visit.seconds)
        is_taken = (due.visit.runner, due.point_id) in taken
        return is_taken, np.inf if np.isnan(seconds) else seconds, due.race_id != race.pk

    return min(own, key=remoteness)


def due_at_points(camera: Camera, with_forecasts: bool) -> list[DueAtPoint]:
    races = list(Race.objects.filter(points__place=camera.place_id).distinct().order_by("pk"))
    unknown_gun = 0.0 if len(races) == 1 else np.nan
    return [due for race in races for due in _race_due(race, camera, unknown_gun, with_forecasts)]


def _race_due(
    race: Race, camera: Camera, unknown_gun: float, with_forecasts: bool
) -> Iterator[DueAtPoint]:
    arrays = kept_arrays(race)
    trusted = arrays.trusted
    starts = trusted.start_offset_seconds + (arrays.gun.timestamp() if arrays.gun else unknown_gun)
    here = list(race.points.filter(place=camera.place_id).values_list("pk", flat=True))
    # A split that came from video would only agree with itself.
    sources = (Sighting.Source.VIDEO, Sighting.Source.LIVE)
    from_video = Split.objects.filter(
        point__in=here, **{f"{camera.side}_sighting__source__in": sources}
    )
    filmed = list(from_video.values_list("runner", "point"))
    sides = (trusted.in_seconds, trusted.out_seconds)
    own, other = sides if camera.side == Side.IN else sides[::-1]
    for column in np.flatnonzero(np.isin(arrays.point_ids, here)).tolist():
        point_id = int(arrays.point_ids[column])
        guesses, spreads = np.full((2, len(own)), np.nan)
        if with_forecasts and np.isfinite(trusted.reached_seconds).any():
            guesses, spreads = _forecast(arrays, column)
        is_filmed = np.isin(arrays.runner_ids, [pk for pk, at in filmed if at == point_id])
        is_own = ~is_filmed & ~np.isnan(own[:, column])
        known = [is_own, ~np.isnan(other[:, column])]
        seconds = np.select(known, [own[:, column], other[:, column]], guesses)
        spreads = np.select(known, [0.0, _STOP_SPREAD_SECONDS], spreads)
        yield DueAtPoint(race.pk, point_id, arrays.runner_ids, starts + seconds, spreads, starts)


def points_read_by(camera: Camera, race: Race) -> list[int]:
    """The race's points whose splits and sightings have a part in matching the camera."""
    arrays = kept_arrays(race)
    here = list(race.points.filter(place=camera.place_id).values_list("pk", flat=True))
    columns = np.flatnonzero(np.isin(arrays.point_ids, here))
    # On a loop, any of a runner's splits may say which lap a passage is.
    count = _columns_read(arrays, columns[0]) if len(columns) == 1 else None
    return arrays.point_ids[:count].tolist()


def _columns_read(arrays: RaceArrays, column: int) -> int:
    """From the start to the first well-timed point at or after this one.

    So the times that stream in further along the course cannot change a camera's matches.
    """
    race = arrays.race
    for last in range(column, len(race.km)):
        is_timed = ~np.isnan(np.fmin(race.in_seconds[:, last], race.out_seconds[:, last]))
        if np.count_nonzero(is_timed & (arrays.doubts[:, last] == 0)) >= _ENOUGH_TIMES:
            return last + 1
    return len(race.km)


def _forecast(arrays: RaceArrays, column: int) -> tuple[np.ndarray, np.ndarray]:
    """Each runner's arrival at a point and its spread, from their earlier splits and the field."""
    columns = np.broadcast_to(np.arange(len(arrays.point_ids)), arrays.doubts.shape)
    race = arrays.trusted.only(columns < _columns_read(arrays, column))
    now = float(np.nanmax(race.reached_seconds + race.start_offset_seconds[:, None]))
    forecast = forecast_runners(study_field(race, now, []), race.only(columns < column))
    spreads = (forecast.late_seconds - forecast.early_seconds)[:, column] / (EARLY_SDS + LATE_SDS)
    return forecast.seconds[:, column], np.fmax(spreads, _LEAST_FORECAST_SPREAD_SECONDS)
