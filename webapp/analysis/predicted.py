"""One model's predictions in a race, as arrays. A new split reads only its own runner's again."""

import json
from dataclasses import dataclass, replace
from uuid import UUID

import numpy as np

from ml.forecast.race import Floats, Ints, Mask
from webapp.analysis.models import ResultsStamp
from webapp.analysis.results import clip_results
from webapp.base.cache import RaceCache
from webapp.footage.labels import with_splits
from webapp.races.bulk import plain_rows
from webapp.races.models import Race, Split
from webapp.races.stamps import stamp_of

_NUMBERS = (
    *("pk", "runner_id", "point_id", "point__order", "split_doubt", "actual_seconds"),
    *("predicted_seconds", "high_seconds", "combined_seconds"),
    *("is_out_of_range", "is_out_of_fold", "is_warm_up"),
)


@dataclass(frozen=True, eq=False)
class Predicted:
    """A row for each predicted clip of `clip_results`, in order of id. None is 0 or NaN."""

    clip_ids: Ints
    runner_ids: Ints
    point_ids: Ints
    point_orders: Ints
    doubts: Ints
    actual_seconds: Floats
    seconds: Floats
    high_seconds: Floats
    combined_seconds: Floats
    is_out_of_range: Mask
    is_out_of_fold: Mask
    is_warm_up: Mask
    bibs: list[str]
    rivals: dict[str, Floats]

    @property
    def is_trusted(self) -> Mask:
        return ~np.isnan(self.actual_seconds) & (self.doubts == Split.Doubt.NONE)


def read_predicted(race: Race, model_id: int) -> Predicted:
    clips = clip_results(race, model_id).filter(predicted_seconds__isnull=False)
    found = sorted(plain_rows(clips.order_by(), *_NUMBERS, "bib", "own__rivals"))
    table = np.array([row[:-2] for row in found], float).reshape(-1, len(_NUMBERS)).T.copy()
    # All at once, which is several times faster than one by one.
    fits = json.loads(f"[{','.join(row[-1] for row in found)}]")
    rivals = {
        name: np.array([each.get(name) for each in fits], float) for name in set().union(*fits)
    }
    columns = (*np.nan_to_num(table[:5]).astype(np.intp), *table[5:9], *table[9:].astype(bool))
    return Predicted(*columns, [row[-2] for row in found], rivals)  # type: ignore[call-arg]


_kept = RaceCache[tuple[tuple[UUID, int], str, Predicted]](per_race=2)


def kept_predicted(race: Race, model_id: int) -> Predicted:
    """The arrays are shared with other threads, and must not be written to."""
    if not (base := ResultsStamp.objects.filter(race=race).values_list("base", flat=True).first()):
        return read_predicted(race, model_id)
    source, timing = (base, model_id), stamp_of(race)

    def read() -> Predicted:
        held = {stamp: each for own, stamp, each in _kept.held(race.pk).values() if own == source}
        if since := timing.runners_changed_since(held):
            return _relabelled(held[since[0]], race, since[1])
        return read_predicted(race, model_id)

    key = source, timing.stamp.hex
    return _kept.get(race.pk, key, lambda: (*key, read()))[-1]


def _relabelled(old: Predicted, race: Race, runner_ids: set[int]) -> Predicted:
    if not len(rows := np.flatnonzero(np.isin(old.runner_ids, list(runner_ids)))):
        return old
    clips = with_splits(race.clips.filter(runner__in=runner_ids))
    labels = {pk: label for pk, *label in plain_rows(clips, "pk", "split_doubt", "actual_seconds")}
    # A clip may have been deleted since the stamp was read.
    new = np.array([labels.get(pk, (None, None)) for pk in old.clip_ids[rows].tolist()], float)
    doubts, actual_seconds = old.doubts.copy(), old.actual_seconds.copy()
    doubts[rows], actual_seconds[rows] = np.nan_to_num(new[:, 0]), new[:, 1]
    return replace(old, doubts=doubts, actual_seconds=actual_seconds)
