"""The leaderboard as CSV, with all that is needed to compute the report's errors again."""

from collections.abc import Iterator
from math import isfinite
from typing import Any

from django.db.models import QuerySet

from ml.regression.baselines import BASELINES
from ml.timing.spreadsheet_text import as_text
from webapp.analysis.models import Model
from webapp.analysis.results import left_out_because
from webapp.analysis.scores import Rows, read_rows
from webapp.base.formats import duration
from webapp.races.models import Race

_RIVALS = (*BASELINES, "mlp", "gait", "by_runner")
_HEADER = (
    *("bib", "name", "point", "predicted", "low_80", "high_80", "actual", "difference_minutes"),
    *("out_of_fold", "out_of_range", "combined_with_splits", "combined_low_80"),
    *("combined_high_80", "file", "counted", "left_out_because", "simulated_model"),
    *(f"{name}_predicted" for name in _RIVALS),
)
_FIELDS = (
    *("pk", "bib", "runner__name", "point__name", "recording__name"),
    *("split_doubt", "difference_seconds"),
    *("predicted_seconds", "low_seconds", "high_seconds", "actual_seconds"),
    *("combined_seconds", "combined_low_seconds", "combined_high_seconds"),
    *("is_out_of_fold", "is_out_of_range", "is_warm_up", "is_simulated"),
)


def _yes_or_no(is_so: bool) -> str:
    return "yes" if is_so else "no"


def _rivals_by_clip(rows: Rows) -> dict[int, list[str]]:
    found = {**rows.rivals(rows.protocol), **rows.by_runner}
    columns = [
        [duration(each) if isfinite(each) else "" for each in found[name].tolist()]
        if name in found
        else [""] * len(rows.labels)
        for name in _RIVALS
    ]
    return {pk: cells for pk, *cells in zip(rows.clip_ids.tolist(), *columns, strict=True)}


def csv_rows(race: Race, model: Model | None, clips: QuerySet[Any]) -> Iterator[list[Any]]:
    """`clips` are some of that model's `clip_results`."""
    report = race.reports.filter(model=model).first()
    rows = report and read_rows(race, report.model_id, report.protocol)
    rivals = _rivals_by_clip(rows) if rows else {}
    yield list(_HEADER)
    for clip in clips.values_list(*_FIELDS, named=True):
        times = (clip.predicted_seconds, clip.low_seconds, clip.high_seconds, clip.actual_seconds)
        combined = (clip.combined_seconds, clip.combined_low_seconds, clip.combined_high_seconds)
        difference, reason = clip.difference_seconds, left_out_because(clip)
        yield [
            *(as_text(each or "") for each in (clip.bib, clip.runner__name, clip.point__name)),
            *map(duration, times),
            "" if difference is None else round(difference / 60, 1),
            *map(_yes_or_no, (clip.is_out_of_fold, clip.is_out_of_range)),
            *map(duration, combined),
            as_text(clip.recording__name),
            _yes_or_no(not reason),
            reason,
            _yes_or_no(clip.is_simulated),
            *rivals.get(clip.pk, [""] * len(_RIVALS)),
        ]
