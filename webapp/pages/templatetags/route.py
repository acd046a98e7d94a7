"""Draws a race's profile and outline map as SVG, with its points and runners on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django.template import Library

from ml.route.line import Floats, Line
from webapp.base.cache import RaceCache
from webapp.board.positions import expected_route_km
from webapp.board.snapshot import Entrant
from webapp.board.standing import Standing
from webapp.races.models import Race, RecordingPoint
from webapp.races.routes import Fit, kept_fit
from webapp.races.stamps import stamp_of

register = Library()

# The map is drawn in pixels. The profile is in per cent of its box, so that it fills any width.
_MAP_SIZE, _MAP_MARGIN = np.array([340, 240]), 16
_DRAWN_SAMPLES = 500
# Runners within the same share of the route are one dot.
_DOTS = 60
# What a name needs: on the profile in per cent, at a phone's width, and on the map in pixels.
_NAME_WIDTH, _LETTER_WIDTH, _LINE_HEIGHT = 4.2, 6.2, 12
_MOST_LETTERS = 16
_BIB_WIDTH, _BIB_HEIGHT, _BIB_LINES = 15, 14, 4


class Mark(NamedTuple):
    profile_x: float
    profile_y: float
    map_x: float
    map_y: float


@dataclass(frozen=True)
class Sketch:
    fit: Fit
    line: Line
    coordinates: Floats  # a `Mark` for each of the line's samples
    shown: dict[str, Any]  # all that stays the same while runners move

    def mark(self, route_km: float) -> Mark:
        return Mark(*(round(float(self.line.at(route_km, each)), 1) for each in self.coordinates.T))


_sketches = RaceCache[Sketch | None]()


@register.inclusion_tag("races/route_picture.html")
def route_picture(
    race: Race,
    standing: Standing | None = None,
    runner_ids: Iterable[int] = (),
    is_public: bool = False,
) -> dict[str, Any]:
    """With a standing it shows the field, and picks out the runners of `runner_ids`.

    The public sees only those runners, and is not told who is overdue.
    """
    if not (sketch := _sketches.get(race.pk, stamp_of(race).base, lambda: _sketch(race))):
        return {}
    shown = sketch.shown | {"race": race, "units": race.event.units}
    if standing and shown["points"]:
        route_km, snapshot = expected_route_km(standing, sketch.fit), standing.snapshot
        rows = [row for pk in runner_ids if (row := snapshot.row_of(pk)) is not None]
        if not is_public:
            shown["due"] = _dots(sketch, route_km[~standing.overdue])
            shown["overdue"] = _dots(sketch, route_km[standing.overdue])
        placed = [row for row in rows if not np.isnan(route_km[row])]
        shown["picked"] = _stacked(
            [(snapshot.runners[r], sketch.mark(route_km[r])) for r in placed]
        )
    return shown


def _stacked(picked: list[tuple[Entrant, Mark]]) -> list[tuple[Entrant, Mark, int]]:
    """With how far above its dot each bib is written, or 0 for no room. Friends run together."""
    shown, last_xs = [], [-np.inf] * _BIB_LINES
    for runner, mark in sorted(picked, key=lambda each: each[1].profile_x):
        free = (line for line, x in enumerate(last_xs) if mark.profile_x - x >= _BIB_WIDTH)
        if (line := next(free, None)) is not None:
            last_xs[line] = mark.profile_x
        shown.append((runner, mark, 0 if line is None else 10 + _BIB_HEIGHT * line))
    return shown


def _dots(sketch: Sketch, route_km: Floats) -> list[dict[str, Any]]:
    route_km = route_km[~np.isnan(route_km)]
    bins = (route_km / sketch.line.length_km * _DOTS).astype(int)
    counts, sums_km = np.bincount(bins), np.bincount(bins, route_km)
    return [
        {
            "mark": sketch.mark(sum_km / count),
            "count": count,
            "radius": round(2.5 + 4.5 * (count / max(int(counts.max()), 10)) ** 0.5, 1),
        }
        for count, sum_km in zip(counts.tolist(), sums_km.tolist(), strict=True)
        if count
    ]


def _sketch(race: Race) -> Sketch | None:
    if not (fit := kept_fit(race)):
        return None
    line = fit.whole_line
    altitude_m = np.nan_to_num(line.altitude_m)
    # A flat course must not look like a mountain range.
    heights = (altitude_m - altitude_m.min()) / max(np.ptp(altitude_m), 200)
    profile = np.column_stack([100 * line.km / line.length_km, 94 - 88 * heights])
    sketch = Sketch(fit, line, np.column_stack([profile, _projected(line)]), {})
    sketch.shown.update(
        line=line,
        climb_m=line.climb_m[-1],
        lowest_m=altitude_m.min(),
        highest_m=altitude_m.max(),
        profile=_path(profile),
        outline=_path(_projected(fit.line)),
        start=sketch.mark(0),
        points=_named(sketch, [point for point in fit.points if point.route_km is not None]),
    )
    return sketch


def _projected(line: Line) -> Floats:
    """North is up, and a km is as long in both directions."""
    flat = line.positions[:, ::-1] * (np.cos(np.radians(line.latitude.mean())), -1)
    scale = ((_MAP_SIZE - 2 * _MAP_MARGIN) / np.maximum(np.ptp(flat, axis=0), 1e-9)).min()
    return _MAP_SIZE / 2 + (flat - (flat.min(axis=0) + flat.max(axis=0)) / 2) * scale


def _path(coordinates: Floats) -> str:
    kept = np.linspace(0, len(coordinates) - 1, min(len(coordinates), _DRAWN_SAMPLES)).astype(int)
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in coordinates[kept].tolist())


def _named(sketch: Sketch, points: list[RecordingPoint]) -> list[dict[str, Any]]:
    """From the finish backwards, a name is written only where it covers no other."""
    shown, boxes, last_x = [], list[tuple[float, float, float]](), np.inf
    for point in reversed(points):
        mark = sketch.mark(point.route_km or 0)
        if has_room := last_x - mark.profile_x >= _NAME_WIDTH:
            last_x = mark.profile_x
        width = min(len(point.name), _MOST_LETTERS) * _LETTER_WIDTH
        left = mark.map_x + 7 if mark.map_x + 7 + width < _MAP_SIZE[0] else mark.map_x - 7 - width
        is_free = not any(
            abs(y - mark.map_y) < _LINE_HEIGHT and left < other_right and other_left < left + width
            for other_left, other_right, y in boxes
        )
        boxes += [(left, left + width, mark.map_y)] * is_free
        side = ("start" if left > mark.map_x else "end") if is_free else ""
        shown.append({"point": point, "mark": mark, "has_room": has_room, "map_side": side})
    return shown[::-1]
