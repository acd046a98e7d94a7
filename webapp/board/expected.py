"""What a station needs to know: who is still to come there, and whom it is asked to check.

Instants are milliseconds since 1970, as a phone keeps them, and None while a race has no start.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from math import isfinite
from typing import Any

import numpy as np

from webapp.board.moments import Moment, event_moments
from webapp.board.standing import NOWHERE, Standing
from webapp.races.course import finish_of
from webapp.races.models import Place
from webapp.stations.checks import open_checks
from webapp.stations.models import Closure, Note


def station_list(place: Place) -> dict[str, Any]:
    """It is for a volunteer's link too, so it holds no name, note, reason or chance."""
    points = list(place.points.select_related("race__event").order_by("race", "order"))
    closures = Closure.objects.filter(point__place=place, is_closed=True)
    closed = dict(closures.values_list("point", "at"))
    moments = event_moments(list(dict.fromkeys(point.race for point in points)), live=True)
    progress = {pk: own for moment in moments for pk, own in _progress(moment.standing, place)}
    return {
        "points": [
            {
                "id": point.pk,
                "race": point.race_id,
                "name": point.name,
                "start_ms": _ms(point.race.start),
                "closed_ms": _ms(closed.get(point.pk)),
                **progress.get(point.pk, {}),
            }
            for point in points
        ],
        "runners": [row for moment in moments for row in _still_to_come(moment, place)],
        "checks": list(_checks(moments, place)),
    }


def _ms(instant: datetime | None) -> int | None:
    return round(instant.timestamp() * 1000) if instant else None


def _columns(standing: Standing, place: Place) -> list[int]:
    return [n for n, point in enumerate(standing.snapshot.points) if point.place_id == place.pk]


def _progress(standing: Standing, place: Place) -> Iterator[tuple[int, dict[str, Any]]]:
    """By point. The phone adds its own entries, to tell whether departures are timed there."""
    points = standing.snapshot.points
    for column in _columns(standing, place):
        yield (
            points[column].pk,
            {
                "is_finish": points[column] == finish_of(points),
                "came": int(np.isfinite(standing.reached[:, column]).sum()),
                "left": int(np.isfinite(standing.left[:, column]).sum()),
            },
        )


def _still_to_come(moment: Moment, place: Place) -> Iterator[dict[str, Any]]:
    standing = moment.standing
    snapshot, columns = standing.snapshot, _columns(standing, place)
    gun = snapshot.gun.timestamp() if snapshot.gun else np.nan

    def ms(seconds: float) -> int | None:
        return round(gun + seconds) * 1000 if isfinite(gun + seconds) else None

    awaited = standing.awaited[:, columns]
    for row in np.flatnonzero(awaited.any(axis=1)).tolist():
        last = standing.last_point.item(row)
        yield {
            "bib": snapshot.runners[row].bib,
            "race": snapshot.race_id,
            "seen_at": "" if last == NOWHERE else snapshot.points[last].name,
            "seen_ms": None if last == NOWHERE else ms(standing.last_seen.item(row)),
            "visits": [
                {
                    "point": snapshot.points[column].pk,
                    "is_in": column == last,
                    "expected_ms": ms(standing.expected.item(row, column) // 60 * 60),
                    "cutoff_ms": ms(snapshot.cutoff_seconds_after_gun.item(row, column)),
                }
                for column, is_awaited in zip(columns, awaited[row].tolist(), strict=True)
                if is_awaited
            ],
        }


def _checks(moments: Sequence[Moment], place: Place) -> Iterator[dict[str, Any]]:
    for check in open_checks(Note.objects.filter(place=place)):
        for standing in (moment.standing for moment in moments):
            row = standing.snapshot.row_of(check.runner_id)
            if row is not None and standing.may_still_be_at(row, place.pk):
                yield {
                    "bib": standing.snapshot.runners[row].bib,
                    "race": standing.snapshot.race_id,
                    "asked_ms": _ms(check.at),
                }
