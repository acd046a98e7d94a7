"""The watch list: clips that are worth a second look, each beside the runner's last one."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from django.utils.translation import gettext

from ml.forecast.race import Ints
from ml.regression import watch
from webapp.analysis.results import clip_results
from webapp.base.formats import roughly
from webapp.races.bulk import plain_rows
from webapp.races.models import Race


class Entry(NamedTuple):
    clip_id: int
    earlier_id: int | None
    reasons: list[str]


class ShownEntry(NamedTuple):
    # Both as `clip_results` gives them.
    clip: Any
    earlier: Any
    reasons: list[str]


class Sign(NamedTuple):
    runner_id: int
    clip_id: int
    point_id: int
    reason: str


def race_signs(race: Race) -> list[Sign]:
    """The runners whose latest clip is on the watch list, furthest along the course first."""
    clips = race.clips.filter(runner__isnull=False, point__isnull=False)
    rows = plain_rows(clips.order_by("point__order", "pk"), "runner_id", "pk", "point_id")
    latest = {row[1]: row for row in {row[0]: row for row in rows}.values()}
    return [
        Sign(*latest[entry.clip_id], " ".join(entry.reasons))
        for entry in watch_list(race)
        if entry.clip_id in latest
    ]


def watch_list(race: Race) -> list[Entry]:
    """Furthest along the course first."""
    clips = clip_results(race).filter(
        predicted_seconds__isnull=False, runner__isnull=False, point__isnull=False
    )
    rows = plain_rows(
        clips,
        *("pk", "runner_id", "point_id", "point__order"),
        *("split_doubt", "difference_seconds", "margin_seconds", "gait"),
    )
    if not rows:
        return []
    rows.sort(key=itemgetter(3, 0))
    ids, runner_ids, point_ids, _, doubts, ahead, margins, gaits = zip(*rows, strict=True)
    reasons = defaultdict(list)
    for row, seconds in enumerate(ahead):
        if seconds is not None and not doubts[row] and watch.looks_further(seconds, margins[row]):
            sentence = gettext("Looks {ahead} further into the race than they are.")
            reasons[row].append(sentence.format(ahead=roughly(seconds)))
    earlier = _earlier_rows(np.array(runner_ids))
    for row, changes in _gait_changes(earlier, np.array(point_ids), gaits):
        reasons[row] += changes
    return [
        Entry(ids[row], ids[earlier[row]] if earlier[row] >= 0 else None, reasons[row])
        for row in sorted(reasons, reverse=True)
    ]


def with_clips(race: Race, entries: Sequence[Entry]) -> list[ShownEntry]:
    ids = {pk for entry in entries for pk in (entry.clip_id, entry.earlier_id) if pk}
    clips = clip_results(race).filter(predicted_seconds__isnull=False)
    whole = clips.select_related("track").defer("track__boxes").in_bulk(ids)
    return [
        ShownEntry(whole[entry.clip_id], whole.get(entry.earlier_id), entry.reasons)
        for entry in entries
        if entry.clip_id in whole
    ]


def _earlier_rows(runner_ids: Ints) -> Ints:
    """For each row, the same runner's one before it, or -1."""
    order, earlier = np.argsort(runner_ids, kind="stable"), np.full(len(runner_ids), -1)
    follows = np.diff(runner_ids[order]) == 0
    earlier[order[1:][follows]] = order[:-1][follows]
    return earlier


def _gait_changes(
    earlier: Ints, point_ids: Ints, gaits_json: Sequence[str]
) -> Iterator[tuple[int, list[str]]]:
    """Each row that changed sharply beside the others who were filmed on the same leg."""
    rows = np.flatnonzero(earlier >= 0)
    if not len(rows):
        return
    # All at once, which is several times faster than one by one.
    gaits = np.array(json.loads(f"[{','.join(gaits_json)}]"))
    points = np.unique(point_ids, return_inverse=True)[1]
    legs = points[earlier[rows]] * len(points) + points[rows]
    for leg in np.unique(legs):
        on_leg = rows[legs == leg]
        changes = watch.gait_changes(gaits[earlier[on_leg]], gaits[on_leg])
        yield from ((row, own) for row, own in zip(on_leg.tolist(), changes, strict=True) if own)
