"""A race's forecast at an instant, and the chances of dropping and of missing cut-offs."""

from dataclasses import dataclass

import numpy as np

from ml.forecast.arrivals import Forecast, forecast_field
from ml.forecast.chances import chance_later_than
from ml.forecast.field import Field
from ml.forecast.race import Floats
from webapp.base.cache import RaceCache
from webapp.board.snapshot import Snapshot
from webapp.board.standing import NOWHERE, Standing

# The live forecast, and a few of replays.
_forecasts = RaceCache[tuple[Field, Forecast]](per_race=3)


@dataclass(frozen=True)
class Chances:
    """From 0 to 1, with a row per runner of the snapshot. NaN for those who are not on course."""

    drop: Floats  # of not finishing, for any reason, as of the runner's last split; never public
    cutoff: Floats  # per point ahead with a cut-off: of arriving after it, if they carry on


def forecast_at(snapshot: Snapshot, now: float, *, live: bool) -> tuple[Field, Forecast]:
    """A forecast changes with each new time and little between, so one serves for a minute."""
    seen = snapshot.seen_seconds_after_gun
    instant = float(np.max(seen, where=seen <= now, initial=max(now // 60 * 60, 0)))

    def make() -> tuple[Field, Forecast]:
        # Stored doubts draw on the whole race. A replay has only the forecast's own, made then.
        arrays = snapshot.arrays.only(~snapshot.doubted) if live else snapshot.arrays
        return forecast_field(arrays, instant, snapshot.history)

    return _forecasts.get(snapshot.race_id, (snapshot.identity, instant, live), make)


def chances_of(standing: Standing, runners: slice = slice(None)) -> Chances:
    snapshot, on_course = standing.snapshot, standing.on_course[runners]
    # Time that a runner has lost by not having come yet is lost at every later point too.
    limit = snapshot.cutoff_seconds_after_gun[runners] - standing.lost_seconds[runners, None]
    cutoff = chance_later_than(
        limit, standing.expected[runners], standing.early[runners], standing.late[runners]
    )
    cutoff[~on_course] = np.nan
    # On a course that goes on past its last point, nothing is known of the rest of the way.
    has_way_ahead = on_course & (standing.next_point[runners] != NOWHERE)
    return Chances(np.where(has_way_ahead, standing.drop_chance[runners], np.nan), cutoff)


def as_percent(chance: float) -> str:
    """To the nearest 5, since a chance is known no better, and never 0% or 100%."""
    percent = 5 * round(20 * chance)
    return {0: "<5%", 100: ">95%"}.get(percent, f"{percent}%")
