"""Whom to look at: one list of all an event's races, the most urgent first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import compress

import numpy as np
from django.utils import timezone

from ml.forecast.race import Floats, Mask
from webapp.analysis.watching import race_signs
from webapp.board import rows
from webapp.board.flags import KINDS, URGENT, Flags, Kind
from webapp.board.moments import Moment
from webapp.board.reasons import reason_row
from webapp.board.rows import Row, Rows
from webapp.board.standing import NOWHERE, Standing
from webapp.footage.models import Clip
from webapp.races.models import RecordingPoint
from webapp.stations.models import Note

# Beside the kinds of reason, the list can be narrowed to these entries.
ACKNOWLEDGED = "acknowledged"


@dataclass(frozen=True)
class Attention:
    entries: Rows
    # Of the whole list, however it is narrowed. The first two leave out the acknowledged.
    urgent_count: int
    other_count: int
    acknowledged_count: int
    # Everyone who has each reason, on the list or not.
    counts: dict[Kind, int]
    # For each race, its standing and its own part of the list.
    parts: list[tuple[Standing, Rows]]

    def entry_of(self, runner_id: int) -> Row | None:
        """Of any starter, on the list or not."""
        places = ((own, each.snapshot.row_of(runner_id)) for each, own in self.parts)
        return next((own.build(row) for own, row in places if row is not None), None)


def attention(moments: Sequence[Moment], only: str = "") -> Attention:
    """Acknowledged entries come last. With a kind as `only`, it has everyone with that reason."""
    lists, keys = [], []
    totals, counts = np.zeros(3, int), Counter[Kind]()
    for moment in moments:
        flags = _flags(moment)
        counts.update({kind: int(flags.by_kind[kind].has.sum()) for kind in KINDS})
        shown = np.array([flags.by_kind[kind].is_listed for kind in KINDS])
        is_acknowledged = _acknowledged(flags, shown)
        is_urgent, is_open = shown[: len(URGENT)].any(axis=0), shown.any(axis=0) & ~is_acknowledged
        totals += np.sum([is_open & is_urgent, is_open & ~is_urgent, is_acknowledged], axis=1)
        if only == ACKNOWLEDGED:
            shown &= is_acknowledged
        elif only:
            shown = np.array([flags.by_kind[kind].has & (kind == only) for kind in KINDS])
            is_acknowledged = _acknowledged(flags, shown)
        runners = np.flatnonzero(shown.any(axis=0))
        lists.append(Rows(runners, partial(_entry, flags, shown)))
        keys.append(_sort_keys(flags, shown, is_acknowledged)[:, runners])
    parts = [(moment.standing, own) for moment, own in zip(moments, lists, strict=True)]
    urgent, other, acknowledged = totals.tolist()
    entries = rows.joined(moments, lists, keys)
    return Attention(entries, urgent, other, acknowledged, dict(+counts), parts)


def _flags(moment: Moment) -> Flags:
    standing, timestamp = moment.standing, timezone.now().timestamp()
    said = Note.objects.filter(runner__race=moment.race)
    if not moment.is_live:
        # Without a start, nothing says when in the race a note was written.
        gun = standing.snapshot.gun
        timestamp = gun.timestamp() + standing.now if gun else -np.inf
        said = said.filter(at__lte=datetime.fromtimestamp(timestamp, UTC)) if gun else said.none()
    notes = said.exclude(kind=Note.Kind.NOTE).select_related("place")
    noted_ids = list(said.order_by().values_list("runner", flat=True))
    signs = race_signs(moment.race, not moment.is_live) if moment.race.clips.exists() else []
    return Flags(standing, notes, signs, timestamp, noted_ids)


def _acknowledgement(flags: Flags, shown: Mask, row: int) -> Note | None:
    kinds = list(compress(KINDS, shown[:, row]))
    return flags.acknowledgement(row, kinds) if kinds else None


def _acknowledged(flags: Flags, shown: Mask) -> Mask:
    found = np.zeros(shown.shape[1], bool)
    found[[row for row in flags.notes if _acknowledgement(flags, shown, row)]] = True
    return found


def _sort_keys(flags: Flags, shown: Mask, is_acknowledged: Mask) -> Floats:
    first = shown.argmax(axis=0)
    order = np.choose(first, [flags.by_kind[kind].order for kind in KINDS])
    return np.array([is_acknowledged, first, order], dtype=float)


def _entry(flags: Flags, shown: Mask, row: int) -> Row:
    standing = flags.standing
    kinds = [kind for kind in KINDS if flags.by_kind[kind].has[row]]
    return rows.runner_row(standing, row) | {
        "reasons": [reason_row(flags, kind, row) for kind in kinds],
        "acknowledgement": _acknowledgement(flags, shown, row),
        "known_until": np.inf if standing.is_live else flags.timestamp,
        "checks": flags.checks.get(row, []),
        "stations": _stations_to_ask(standing, row),
        "known_points": [pk for pk in flags.columns if flags.is_known(row, pk)],
    }


def _stations_to_ask(standing: Standing, row: int) -> list[RecordingPoint]:
    """The next that is open. Also the last, if they may never have left it."""
    if standing.finished[row] or standing.dropped[row] or not standing.snapshot.runners[row].bib:
        return []
    last, is_open = standing.last_point[row], np.isnan(standing.closed_at)
    first = max(last + 1, standing.next_point[row], standing.overdue_point[row])
    columns = list(first + np.flatnonzero(is_open[first:])[:1])
    may_be_in = last != NOWHERE and is_open[last] and np.isnan(standing.left[row, last])
    if may_be_in and (standing.overdue[row] or standing.times_departures[last]):
        columns.append(last)
    points = [standing.snapshot.points[column] for column in columns]
    return list({point.place_id: point for point in reversed(points)}.values())[::-1]


def with_clips(entries: Sequence[Row]) -> list[Row]:
    """Gives each entry the runner's latest `clip`, or None."""
    by_runner: dict[int | None, Row] = {
        entry["runner"].pk: entry | {"clip": None} for entry in entries
    }
    clips = Clip.objects.filter(runner__in=by_runner, track__isnull=False, point__isnull=False)
    in_order = clips.select_related("track", "point").order_by("point__order", "pk")
    for clip in in_order.defer("track__boxes"):
        if clip.point_id in (entry := by_runner[clip.runner_id])["known_points"]:
            entry["clip"] = clip
    return list(by_runner.values())
