"""From every piece's predictions to the study's results, as plain JSON."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ml.encoders.recipe import BACKBONES, where_to_get
from ml.regression.configs import is_papers
from ml.regression.evaluation import errors
from ml.regression.fitting import inputs_for
from ml.regression.verdict import assess, rivals_of
from ml.study.labelling import Row
from ml.study.plan import Cell, Plan, backbone_name
from ml.versions import library_versions

Study = dict[str, Any]


def summarise(plan: Plan, predictions: Mapping[str, np.ndarray]) -> Study:
    def predicted(cell: Cell) -> np.ndarray:
        return np.array([predictions[cell.piece(r)] for r in range(len(plan.cells[cell].repeats))])

    def names(cell: Cell) -> dict[str, str]:
        return {"config": cell.config, "regressor": cell.regressor, "protocol": cell.protocol}

    rows = {
        cell: names(cell) | errors(trial.labels, predicted(cell))
        for cell, trial in plan.cells.items()
    }
    baselines, verdicts, scatter = [], [], []
    for protocol in plan.settings.protocols:
        cell, control = plan.headline(protocol), plan.control(protocol)
        background = predicted(control) if control in plan.cells else None
        trial = plan.cells[cell]
        inputs = inputs_for(cell.regressor, cell.config, trial.dataset.vectors)
        own = predicted(cell)
        rivals = rivals_of(protocol, trial.labels, trial.repeats, own, background, inputs)
        report = assess(protocol, trial.labels, own, rivals)
        baselines += [
            {"name": name, "protocol": protocol, **scores}
            for name, scores in report["baselines"].items()
        ]
        verdicts.append(names(cell) | report["verdict"] | {"leads": report["leads"]})
        scatter.append(names(cell) | _scatter(trial.dataset.rows, own[0]))
    return {
        "results": [
            row
            for cell, row in rows.items()
            if not cell.backbone and (cell.config, cell.regressor) in plan.table
        ],
        "baselines": baselines,
        "verdicts": verdicts,
        "backbones": _backbones(plan, rows),
        "crt_hours": _histogram(plan),
        "scatter": scatter,
        "notes": plan.notes,
        "caveats": plan.caveats,
        "clips": len(plan.dataset.rows),
        "runners": len({row.bib for row in plan.dataset.rows}),
        "provenance": {
            "recipe": plan.dataset.recipe,
            "encoders": dict(plan.dataset.encoders),
            **asdict(plan.settings),
            "versions": library_versions(),
        },
    }


def _backbones(plan: Plan, rows: dict[Cell, dict[str, Any]]) -> list[dict[str, Any]]:
    """Table II. A backbone without embeddings has `missing` in place of errors."""
    table = []
    for protocol in plan.settings.protocols:
        own = plan.own_backbone(protocol)
        found = {
            (is_papers(own.config) and backbone_name(plan.dataset)) or "your features": rows[own]
        }
        found |= {
            c.backbone: row for c, row in rows.items() if c.backbone and c.protocol == protocol
        }
        for name in dict.fromkeys([*BACKBONES, *found]):
            row = found.get(name) or {"protocol": protocol, "missing": where_to_get(name)}
            table.append({"backbone": name, **row})
    return table


def _scatter(rows: Sequence[Row], predicted: np.ndarray) -> dict[str, Any]:
    """For each point, the actual and predicted seconds of its tested clips, the earliest first."""
    points = defaultdict(list)
    for row, seconds in sorted(zip(rows, predicted, strict=True), key=lambda p: p[0].crt_seconds):
        if np.isfinite(seconds):
            points[row.point].append([row.crt_seconds, round(float(seconds), 1)])
    return {"points": [{"name": name, "seconds": pairs} for name, pairs in points.items()]}


def _histogram(plan: Plan) -> dict[str, Any]:
    """How many clips each point has in each span of CRT. Points are in the course's order."""
    hours = np.array([row.crt_seconds / 3600 for row in plan.dataset.rows])
    points = np.array([row.point for row in plan.dataset.rows])
    step = next(s for s in (1 / 60, 1 / 12, 0.25, 0.5, 1, 2, 6, 24, 720) if np.ptp(hours) <= 30 * s)
    edges = step * np.arange(hours.min() // step, hours.max() // step + 2)
    ordered = sorted(np.unique(points).tolist(), key=lambda name: np.median(hours[points == name]))
    return {
        "edges": edges.tolist(),
        "points": [
            {"name": name, "clips": np.histogram(hours[points == name], edges)[0].tolist()}
            for name in ordered
        ],
    }
