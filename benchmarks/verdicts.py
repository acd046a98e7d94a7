"""Verdicts, errors, intervals and cadence on simulated races that nothing was tuned on."""

from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.support.embedded_races import REPORTED, Race, embedded
from ml.encoders import gait
from ml.regression import race_model
from ml.regression.fitting import DEFAULT
from ml.study.dataset import Dataset, labels_of
from ml.study.plan import Settings, plan_study
from ml.study.summary import Study, summarise
from ml.study.work import work

CPU_MINUTES = 11
_CONFIG = "2048-concat-sb"
_PROTOCOLS = ("by_runner", "paper", "forward", "by_point")


def _study(dataset: Dataset, **settings: Any) -> Study:
    plan = plan_study(dataset, Settings([_CONFIG], repeats=2, **settings))
    return summarise(plan, dict(work(plan, cores=1)))


def _in_short(study: Study) -> dict[str, Any]:
    table = {row["protocol"]: {"verdict": row["kind"]} for row in study["verdicts"]}
    for row in study["results"] + study["baselines"]:
        table[row["protocol"]][row.get("regressor") or row["name"]] = round(row["mae_minutes"], 1)
    return table


def _new_runners_coverage(dataset: Dataset) -> float:
    """A whole model, margin and all, is made without a fifth of the runners and tried on them."""
    labels, held = labels_of(dataset.rows), []
    fifths = np.unique(labels.runners, return_inverse=True)[1] % 5
    for fifth in range(5):
        known, new = (
            {k: a[(fifths == fifth) == side] for k, a in dataset.vectors.items()}
            for side in (False, True)
        )
        arrays = race_model.train(known, labels[fifths != fifth], _CONFIG).arrays
        theirs = labels[fifths == fifth]
        said = race_model.predict(arrays, new, theirs.points, np.full((len(theirs), 2), np.nan))
        held += list(np.abs(said.video - theirs.crt_seconds) <= said.video_margin)
    return float(np.mean(held))


def _race(race: Race) -> dict[str, Any]:
    dataset = embedded(race)
    reports = race_model.train(dataset.vectors, labels_of(dataset.rows), _CONFIG, live=True)
    by_runner, live = reports.evaluation["protocols"].values()
    without_gait = replace(
        dataset, vectors={k: a for k, a in dataset.vectors.items() if k != "gait"}
    )
    cadences = np.array([passage.cadence_spm for passage in race.plan().passages])
    return {
        "clips": len(dataset.rows),
        "mae_minutes": _in_short(_study(dataset))["by_runner"],
        "default_without_gait": _in_short(_study(without_gait, regressors=[DEFAULT]))["by_runner"][
            DEFAULT
        ],
        "combined_minutes": by_runner["combined"]["mae_minutes"],
        "coverage": by_runner["coverage"],
        "coverage_on_new_runners": _new_runners_coverage(dataset),
        "live_mae_minutes": live["model"]["mae_minutes"],
        "live_coverage": live["coverage"],
        "live_out_of_range": live["out_of_range"],
        "worst_cadence_miss_spm": float(
            np.abs(dataset.vectors["gait"][:, gait.CADENCE] - cadences).max()
        ),
    }


def _controls(dataset: Dataset) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    times = rng.permutation([row.crt_seconds for row in dataset.rows])
    shuffled = [replace(row, crt_seconds=t) for row, t in zip(dataset.rows, times, strict=True)]
    who = np.unique([row.bib for row in dataset.rows], return_inverse=True)[1]
    identity = {f"sb_{s}_1024": rng.normal(size=(len(who), 1024))[who] for s in ("rgb", "flow")}
    return {
        "shuffled labels": _in_short(_study(replace(dataset, rows=shuffled), protocols=_PROTOCOLS)),
        "identity alone": _in_short(_study(replace(dataset, vectors=identity))),
    }


def run() -> dict[str, Any]:
    races = {name: _race(race) for name, race in REPORTED.items()}
    return {"footage": "simulated", **races, **_controls(embedded(REPORTED["fatigue"]))}
