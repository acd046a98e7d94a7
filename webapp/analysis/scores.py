"""Every error that is stated of a model, computed from the rows of the race's leaderboard.

Training stores the figures under the race's `ResultsStamp`. Once that has been renewed, they are
computed from the rows again, so a page never waits for a worker to agree with its own download.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import Avg, Count, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Abs

from ml.errors import InputError
from ml.regression import advice, baselines, race_model, verdict
from ml.regression.evaluation import is_scorable, require_learnable
from ml.regression.fits import LEAST_RIVAL_SHARE
from ml.regression.labels import Labels
from ml.regression.protocols import folds_of
from ml.regression.race_model import Estimates
from webapp.analysis.models import Report, ResultsStamp
from webapp.analysis.predicted import Predicted, kept_predicted, read_predicted
from webapp.analysis.results import trusted
from webapp.analysis.timing import clip_timing
from webapp.base.cache import RaceCache
from webapp.footage.labels import with_splits
from webapp.races.arrays import kept_arrays
from webapp.races.models import Race


@dataclass(frozen=True)
class Rows:
    """One model's predictions of the clips that have a trusted split, in order of clip id."""

    race: Race
    protocol: str
    clip_ids: np.ndarray
    point_ids: np.ndarray
    labels: Labels
    # `video` and `combined` are NaN for warm-up clips.
    estimates: Estimates

    @cached_property
    def _timed_labels(self) -> Labels:
        arrays, runners = kept_arrays(self.race), self.labels.runners
        timing = clip_timing(arrays, np.c_[runners, self.point_ids], arrays.point_ids.tolist())
        seconds = self.labels.crt_seconds
        return Labels(runners, timing.points, seconds, timing.wave_seconds, timing.previous)

    @cached_property
    def _quick_rivals(self) -> dict[str, np.ndarray]:
        return self.rivals(self.protocol, from_splits=False)

    @property
    def is_scorable(self) -> bool:
        return is_scorable(self.estimates.video) and is_scorable(self._quick_rivals["point_median"])

    def rivals(self, protocol: str, from_splits: bool = True) -> dict[str, np.ndarray]:
        """The baselines, and the other fits that know nearly all of the clips that count."""
        is_own = protocol == self.protocol
        counts = np.isfinite(self.estimates.video) | (not is_own)
        labels = self._timed_labels if from_splits or protocol == "forward" else self.labels
        folds = folds_of("forward" if protocol == "forward" else "by_runner", labels)
        guesses = [baselines.overall_median, baselines.point_median]
        guesses += [baselines.previous_split] * from_splits
        found = {guess.__name__: guess(labels, folds) for guess in guesses}
        for name in ("background", "gait", "mlp"):
            seconds = self.estimates.rivals.get(name if is_own else f"{protocol}_{name}")
            if seconds is not None and np.isfinite(seconds[counts]).mean() >= LEAST_RIVAL_SHARE:
                found[name] = seconds
        return {name: np.where(counts, seconds, np.nan) for name, seconds in found.items()}

    @cached_property
    def mae_minutes(self) -> float:
        return float(np.nanmean(np.abs(self.estimates.video - self.labels.crt_seconds))) / 60

    @cached_property
    def judged(self) -> dict[str, Any]:
        """The verdict alone, for a fraction of the work of `evaluation`."""
        return verdict.judge(self.protocol, self.labels, self.estimates.video, self._quick_rivals)

    @property
    def by_runner(self) -> dict[str, np.ndarray]:
        """What folds by runner say, if this is a live model and was trained on every clip."""
        seconds = self.estimates.rivals.get("by_runner")
        return {"by_runner": seconds} if seconds is not None and np.isfinite(seconds).all() else {}

    @cached_property
    def evaluation(self) -> dict[str, Any]:
        own, unknown = self.estimates, np.full(len(self.labels), np.nan)
        shown = {
            name: replace(own, video=seconds, video_margin=unknown, combined=unknown)
            for name, seconds in self.by_runner.items()
        }
        reports = {
            protocol: race_model.report(protocol, self.labels, estimates, self.rivals(protocol))
            for protocol, estimates in (shown | {self.protocol: own}).items()
        }
        return race_model.evaluation(self.protocol, reports, self.labels)


def read_rows(race: Race, model_id: int, protocol: str) -> Rows | None:
    """None where they are too few to score."""
    return _rows_of(race, read_predicted(race, model_id), protocol)


def _rows_of(race: Race, predicted: Predicted, protocol: str) -> Rows | None:
    own = predicted.is_trusted
    video, warm_up = predicted.seconds[own], predicted.is_warm_up[own]
    rivals = {name: seconds[own] for name, seconds in predicted.rivals.items()}
    labels = Labels(
        predicted.runner_ids[own], predicted.point_orders[own], predicted.actual_seconds[own]
    )
    counted = np.where(warm_up, np.nan, 1)
    estimates = Estimates(
        video * counted,
        predicted.high_seconds[own] - video,
        predicted.is_out_of_range[own],
        predicted.combined_seconds[own] * counted,
        np.full(len(video), np.nan),
        predicted.is_out_of_fold[own],
        warm_up,
        {name: seconds for name, seconds in rivals.items() if not np.isnan(seconds).all()},
    )
    rows = Rows(
        race, protocol, predicted.clip_ids[own], predicted.point_ids[own], labels, estimates
    )
    try:
        require_learnable(labels)
        return rows if rows.is_scorable else None
    except InputError:
        return None


@dataclass(frozen=True)
class Scores:
    """A report's figures as they stand now, with its sentences in the reader's language."""

    report: Report
    # None where the stored evaluation holds.
    rows: Rows | None

    @property
    def mae_minutes(self) -> float:
        return self.rows.mae_minutes if self.rows else self.report.main["model"]["mae_minutes"]

    @property
    def verdict(self) -> dict[str, str]:
        judged = self.rows.judged if self.rows else self.report.main
        return advice.worded(judged["verdict"]["kind"], judged["leads"], self.mae_minutes)

    @cached_property
    def evaluation(self) -> dict[str, Any]:
        evaluation = self.rows.evaluation if self.rows else self.report.evaluation
        protocols = {
            name: own
            | {"verdict": advice.worded(own["verdict"]["kind"], own["leads"], _minutes(own))}
            for name, own in evaluation["protocols"].items()
        }
        return evaluation | {"protocols": protocols}

    @property
    def main(self) -> dict[str, Any]:
        """The results under the protocol that the model answers for."""
        return self.evaluation["protocols"][self.report.protocol]


def _minutes(results: dict[str, Any]) -> float:
    return results["model"]["mae_minutes"]


def renew_stamp(race_id: int, splits_digest: str | None = None) -> None:
    """After any change to a race's predictions or labels, and after asking for its training.

    A digest says that only splits have changed. An empty one forgets the stored digest.
    """
    fields = {"stamp": True, "base": not splits_digest, "splits_digest": splits_digest is not None}
    ResultsStamp.objects.bulk_create(
        [ResultsStamp(race_id=race_id, splits_digest=splits_digest or "")],
        update_conflicts=True,
        update_fields=[name for name, is_renewed in fields.items() if is_renewed],
        unique_fields=["race"],
    )


def reports_of(race: Race) -> QuerySet[Any]:
    """Each has the race's stamp as `stamp_now`, which `scores_of` needs."""
    stamps = ResultsStamp.objects.filter(race=OuterRef("race")).values("stamp")
    return race.reports.annotate(stamp_now=Subquery(stamps))


def _is_current(report: Any) -> bool:
    return report.stamp_now is not None and report.stamp == report.stamp_now


_cached_rows = RaceCache[Rows | None](per_race=2)
_cached_errors = RaceCache[dict[int, tuple[int, float]]]()


def scores_of(race: Race, report: Any) -> Scores | None:
    """Of one of `reports_of`. None while too few of the clips that it predicts have a split."""
    if _is_current(report):
        return Scores(report, None)

    def read() -> Rows | None:
        return _rows_of(race, kept_predicted(race, report.model_id), report.protocol)

    key: tuple[int, UUID | None] = (report.model_id, report.stamp_now)
    rows = _cached_rows.get(race.pk, key, read) if report.stamp_now else read()
    if rows is None:
        return None
    return Scores(report, None if _predates_rivals(report, rows) else rows)


def _predates_rivals(report: Report, rows: Rows) -> bool:
    """An earlier release kept no control for each clip. Its report holds while its rows do."""
    stored = report.main["model"]
    return (
        not rows.estimates.rivals
        and ("background" in report.main["baselines"] or "mlp" in report.main)
        and stored["clips"] == len(rows.labels)
        and bool(np.isclose(stored["mae_minutes"], rows.mae_minutes))
    )


def mean_errors(race: Race, reports: Sequence[Any]) -> dict[int, tuple[int, float]]:
    """By model: how many clips count, and their MAE in minutes. It takes one query at most."""
    if not (stale := [report for report in reports if not _is_current(report)]):
        return {r.model_id: (r.main["model"]["clips"], _minutes(r.main)) for r in reports}

    def read() -> dict[int, tuple[int, float]]:
        counted = trusted(with_splits(race.clips.all())).filter(predictions__is_warm_up=False)
        miss = Abs(F("predictions__crt_seconds") - F("actual_seconds"))
        means = (
            counted.order_by().values_list("predictions__model").annotate(Count("pk"), e=Avg(miss))
        )
        return {model_id: (count, seconds / 60) for model_id, count, seconds in means}

    stamp = stale[0].stamp_now
    return _cached_errors.get(race.pk, stamp, read) if stamp else read()
