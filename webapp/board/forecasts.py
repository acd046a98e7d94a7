"""A race's forecast at an instant, and the chances of dropping and of missing cut-offs."""

from dataclasses import replace
from functools import partial
from hashlib import sha1

import numpy as np

from ml.forecast.arrivals import Forecast, forecast_field, forecast_runners
from ml.forecast.backtest import RESTUDY_AT_ARRIVALS
from ml.forecast.chances import chance_later_than
from ml.forecast.field import Field
from ml.forecast.race import Floats, Ints, Mask, Race
from webapp.base.cache import RaceCache
from webapp.board.snapshot import Snapshot
from webapp.board.standing import NOWHERE, Standing

# A smaller field is studied again for each new time. In a crowd, one time teaches next to nothing.
CROWD_RUNNERS = 1000
_STUDY_SECONDS = 300
# A study stays this far behind the clock, since a time from before it would mean another.
_REPORTED_WITHIN_SECONDS = 60

# The live ones, and a few of replays.
_forecasts = RaceCache[tuple[Field, Forecast]](per_race=3)
_studies = RaceCache[tuple[Field, Forecast]](per_race=2)


def forecast_at(snapshot: Snapshot, now: float, *, live: bool) -> tuple[Field, Forecast]:
    """Each runner's own times count at once, and the field's as of its latest study."""
    seen = snapshot.seen_seconds_after_gun
    # A forecast changes with each new time and little between, so one serves for a minute.
    latest = max(snapshot.latest_until(now), float(now // 60 * 60))

    def make() -> tuple[Field, Forecast]:
        # Stored doubts draw on the whole race. A replay has only the forecast's own, made then.
        race = snapshot.arrays.only(~snapshot.doubted) if live else snapshot.arrays
        if len(seen) <= CROWD_RUNNERS:
            return forecast_field(race, latest, snapshot.history)
        studied_at = _study_instant(seen, latest)
        editions = tuple(each.identity for each in snapshot.editions)
        key = (editions, studied_at, _digest(race.known_at(studied_at)))
        study = partial(forecast_field, race, studied_at, snapshot.history)
        field, forecast = _studies.get(snapshot.race_id, key, study)
        if not len(rows := np.flatnonzero(_timed_between(race, studied_at, latest))):
            return field, forecast
        newer = forecast_runners(field, race.runners(rows).known_at(latest))
        return field, forecast.with_rows(rows, newer)

    return _forecasts.get(snapshot.race_id, (snapshot.identity, latest, live), make)


def _study_instant(seen: Floats, now: float) -> float:
    """It depends on the times alone, so that every process gives the same forecasts."""
    regular = max((now - _REPORTED_WITHIN_SECONDS) // _STUDY_SECONDS * _STUDY_SECONDS, 0)
    is_new = (seen <= regular).sum(axis=0) < max(RESTUDY_AT_ARRIVALS)
    columns = (np.sort(column[column <= now]) for column in seen.T[is_new])
    telling = (own[rank - 1] for own in columns for rank in RESTUDY_AT_ARRIVALS if rank <= len(own))
    return float(max([regular, *telling]))


def _timed_between(race: Race, first_seconds: float, last_seconds: float) -> Mask:
    offsets = race.start_offset_seconds[:, None]
    clocks = (seconds + offsets for seconds in (race.in_seconds, race.out_seconds))
    return np.any([((c > first_seconds) & (c <= last_seconds)).any(axis=1) for c in clocks], axis=0)


def _digest(race: Race) -> bytes:
    digest = sha1(repr(race.in_seconds.shape).encode(), usedforsecurity=False)
    for each in (*vars(replace(race, given_course=None)).values(), *vars(race.course).values()):
        digest.update(b"" if each is None else np.ravel(each, "F").data)
    return digest.digest()


def drop_chances(standing: Standing) -> Floats:
    """Of not finishing, for any reason, as of each runner's last split. It is never public."""
    # On a course that goes on past its last point, nothing is known of the rest of the way.
    has_way_ahead = standing.on_course & (standing.next_point != NOWHERE)
    return np.where(has_way_ahead, standing.drop_chance, np.nan)


def cutoff_chances(standing: Standing, runners: Ints, columns: Ints) -> Floats:
    """Of arriving after the cut-off, if they carry on. NaN unless it is ahead of one on course."""
    cells = runners, columns
    # Time that a runner has lost by not having come yet is lost at every later point too.
    limit = standing.snapshot.cutoff_seconds_after_gun[cells] - standing.lost_seconds[runners]
    times = (each[cells] for each in (standing.expected, standing.early, standing.late))
    is_ahead = standing.on_course[runners] & (columns != NOWHERE)
    return np.where(is_ahead, chance_later_than(limit, *times), np.nan)


def as_percent(chance: float) -> str:
    """To the nearest 5, since a chance is known no better, and never 0% or 100%."""
    percent = 5 * round(20 * chance)
    return {0: "<5%", 100: ">95%"}.get(percent, f"{percent}%")
