"""The rows of a file that only repeat what is stored, as most of a timer's next export do.

They are found from arrays and plain rows. Any row that this cannot vouch for is planned in full.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np
from django.db.models import Q

from ml import timing
from ml.forecast.race import Floats, Ints, Mask
from ml.timing.times import seconds_of
from webapp.races.arrays import RaceArrays, kept_arrays
from webapp.races.bulk import plain_rows
from webapp.races.models import Race, Runner, Side, Split
from webapp.timing.plan import Plan
from webapp.timing.reading import Part

# In other layouts a file may hold only the latest passages.
WHOLE_LAYOUTS = (timing.Layout.WIDE, timing.Layout.LABELLED)
# Well within what the plan takes for the same instant.
_SAME_SECONDS = 1e-4
_FIELDS = (
    *("bib", "pk", "name", "wave__name", "start_offset_seconds"),
    *("status", "stated_status", "drop_point", "stated_drop_point", "drop_seconds"),
)


@dataclass
class Sifted:
    """A file's rows, without the settled ones."""

    open_rows: list[timing.Runner]
    # The stored runners whom the open rows may be. None stands for all.
    runner_ids: list[int] | None = None
    unchanged_times: int = 0
    # The point's id and the side of each column in which a settled row has a time.
    columns: set[tuple[int, str]] = field(default_factory=set)


def without_settled(plan: Plan, part: Part, rows: list[timing.Runner]) -> Sifted:
    if not plan.race.pk or any(edit.field == "start" for edit in plan.edits):
        return Sifted(rows)
    details = sorted({name for row in rows for name in row.details})
    stored = plain_rows(plan.race.runners.order_by(), *_FIELDS, *details)
    if not stored:
        return Sifted(rows)
    by_bib = {each[0]: each for each in stored if each[0]}
    found = [by_bib.get(row.bib) for row in rows]
    ids = np.array([own[1] if own else 0 for own in found], dtype=np.intp)
    pairs = zip(rows, found, strict=True)
    is_settled = np.array(
        [own and _has_no_news(part, row, own, details) for row, own in pairs], bool
    )
    result = _by_times(part, rows, ids, is_settled)
    if ids.all():
        result.runner_ids = ids[~is_settled].tolist()
    else:
        # A bib that nobody wears may be a former one, or be new to a runner who has none.
        result.runner_ids = list({each[1] for each in stored} - set(ids[is_settled].tolist()))
    return result


def _has_no_news(
    part: Part, row: timing.Runner, own: tuple[Any, ...], details: Sequence[str]
) -> bool:
    return (
        row.name in ("", own[2])
        and row.wave in ("", own[3])
        and row.start_offset_seconds in (None, own[4])
        and (not row.status or _has_same_status(part, row, *own[5 : len(_FIELDS)]))
        and (
            not details or row.details.items() <= {*zip(details, own[len(_FIELDS) :], strict=True)}
        )
    )


def _has_same_status(
    part: Part,
    row: timing.Runner,
    status: str,
    stated_status: str,
    drop_point_id: int | None,
    stated_drop_point_id: int | None,
    drop_seconds: float | None,
) -> bool:
    if row.status is timing.Status.FINISHED and row.last_point:
        # That is left to the times.
        return not stated_status
    if not row.status == status == stated_status:
        return False
    point = part.points.get(row.drop_point)
    return status not in Runner.DROPPED or (
        bool(point and point.pk and point.pk == drop_point_id == stated_drop_point_id)
        and row.drop_seconds in (None, drop_seconds)
    )


def _by_times(part: Part, rows: list[timing.Runner], ids: Ints, is_settled: Mask) -> Sifted:
    """Leaves in `is_settled` only the rows whose start and times are the stored ones too."""
    arrays = kept_arrays(part.race)
    is_settled &= np.isin(ids, arrays.runner_ids)
    if not is_settled.any():
        return Sifted(rows)
    at = np.searchsorted(arrays.runner_ids, ids * is_settled)
    given, point_ids = seconds_of(rows, list(part.points)), [p.pk for p in part.points.values()]
    starts = _start_seconds(part.race, arrays)[at]
    own_starts = np.array([row.start_at.timestamp() if row.start_at else np.nan for row in rows])
    for instants in (own_starts, given.origins):
        is_settled &= np.isnan(instants) | (abs(instants - starts) < _SAME_SECONDS)
    columns = {pk: column for column, pk in enumerate(arrays.point_ids.tolist())}
    sides = (arrays.race.in_seconds, arrays.race.out_seconds)
    timed, has_gaps = dict[tuple[int, str], Mask](), False
    for side, in_file, table in zip(Side.values, given, sides, strict=False):
        for pk, seconds in zip(point_ids, in_file.T, strict=True):
            if not (is_timed := ~np.isnan(seconds)).any():
                continue
            stored = table[:, columns[pk]][at] if pk in columns else np.full(len(rows), np.nan)
            is_no_gap = np.isnan(stored) | (part.timing.layout not in WHOLE_LAYOUTS)
            is_settled &= np.where(is_timed, abs(seconds - stored) < _SAME_SECONDS, is_no_gap)
            timed[pk, side], has_gaps = is_timed, has_gaps or not is_timed.all()
    if has_gaps and not part.race.start:
        is_settled &= ~np.isin(ids, _waiting_for_a_start(arrays))
    counts = {key: np.count_nonzero(is_timed & is_settled) for key, is_timed in timed.items()}
    open_rows = list(compress(rows, (~is_settled).tolist()))
    return Sifted(open_rows, None, int(sum(counts.values())), {k for k in counts if counts[k]})


def _start_seconds(race: Race, arrays: RaceArrays) -> Floats:
    """Without a start of the race's, the arrays do not tell who has one of their own."""
    return arrays.race.start_offset_seconds + (race.start.timestamp() if race.start else np.nan)


def _waiting_for_a_start(arrays: RaceArrays) -> list[int]:
    """The runners with a clock time that has no seconds yet, and so is not in the arrays."""
    waits = Q(in_seconds=None, in_sighting__gt=0) | Q(out_seconds=None, out_sighting__gt=0)
    splits = Split.objects.filter(waits, point__in=arrays.point_ids.tolist())
    return list(splits.values_list("runner", flat=True))
