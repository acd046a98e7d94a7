"""Forecasts on real races, each scored with corrections that were learnt without its whole event.

`python -m benchmarks.forecasts [FOLDER]` learns from them all, and rewrites the committed file.
"""

import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

from benchmarks.support.real_races import (
    CREDIT,
    Edition,
    Trial,
    altered_trials,
    event_of,
    read_editions,
    whole_trials,
)
from ml.forecast.backtest import (
    Step,
    Target,
    drop_score,
    replay_of,
    scores_of,
    steps_of,
    targets_of,
)
from ml.forecast.learning import Lesson, learn, lesson_of
from ml.forecast.learnt import PATH, Learnt
from ml.forecast.race import Floats

CPU_MINUTES = 5


@dataclass(frozen=True)
class _Studied:
    trial: Trial
    is_whole: bool
    steps: list[Step]
    targets: dict[str, Target]

    def lesson(self) -> Lesson:
        return lesson_of(self.trial.edition.race_name, self.trial.race, self.steps, self.targets)


def _studied(editions: list[Edition]) -> Iterator[_Studied]:
    for edition in editions:
        for trials in (whole_trials, altered_trials):
            for trial in trials(edition, editions):
                steps = list(steps_of(trial.race, trial.history))
                targets = targets_of(trial.race, trial.history)
                yield _Studied(trial, trials is whole_trials, steps, targets)


def run() -> dict[str, Any]:
    studied = list(_studied(read_editions()))
    return _figures(studied, [each.lesson() for each in studied])


def _figures(studied: list[_Studied], lessons: list[Lesson]) -> dict[str, Any]:
    without = {
        event: learn([lesson for lesson in lessons if event_of(lesson.race_name) != event])
        for event in {event_of(lesson.race_name) for lesson in lessons}
    }
    tables: dict[str, dict[str, Any]] = {"alone": {}, "with history": {}}
    errors_alone: dict[str, Floats] = {}
    for each in (each for each in studied if each.is_whole):
        edition = each.trial.edition
        row, errors = _scored(each, without[event_of(edition.race_name)])
        if each.trial.history:
            for name, own in errors.items():
                both = ~np.isnan(own + errors_alone[name])
                saved = 1 - own[both].sum() / errors_alone[name][both].sum()
                row[f"{name}: history saves %"] = round(100 * saved, 1)
        else:
            errors_alone = errors
        tables["with history" if each.trial.history else "alone"][edition.name] = row
    return tables | {"summary": {name: _summary(rows) for name, rows in tables.items() if rows}}


def _scored(studied: _Studied, learnt: Learnt) -> tuple[dict[str, Any], dict[str, Floats]]:
    """With the size of every error, in the order of the splits."""
    race, row, errors = studied.trial.race, dict[str, Any](), {}
    made = replay_of(race, studied.steps, learnt)
    for name, score in scores_of(race, studied.targets, made).items():
        ours, rule, coverage, _ = asdict(score).values()
        row |= {
            f"{name}: minutes": round(ours, 1),
            f"{name}: rule": round(rule, 1),
            f"{name}: less %": round(100 * (1 - ours / rule), 1),
            f"{name}: in 80%": round(100 * coverage),
        }
        end = studied.targets[name].point
        expected = made.forecast.seconds[np.arange(len(end)), end]
        errors[name] = np.abs(expected - race.in_seconds[made.runner, end])
    drops = drop_score(race, made)
    row |= {
        "drop AUC": drops.auc and round(drops.auc, 3),
        "chance %": round(100 * drops.mean_chance, 1),
        "dropped %": round(100 * drops.dropped_share, 1),
    }
    return row, errors


def _summary(rows: dict[str, Any]) -> dict[str, float]:
    def column(name: str) -> list[float]:
        return [row[name] for row in rows.values() if row[name] is not None]

    return {
        "next: median less %": round(median(column("next: less %")), 1),
        "finish: median less %": round(median(column("finish: less %")), 1),
        "mean drop AUC": round(mean(column("drop AUC")), 3),
    }


if __name__ == "__main__":
    everything = _studied(read_editions(*map(Path, sys.argv[1:2])))
    PATH.write_text(learn([each.lesson() for each in everything]).as_json(CREDIT), encoding="utf-8")
