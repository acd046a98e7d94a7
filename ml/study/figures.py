"""What each figure of a study shows, as plain numbers. `drawing` puts them on paper."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ml.regression.baselines import BASELINES
from ml.regression.protocols import PROTOCOLS
from ml.study import published
from ml.study.summary import Study
from ml.study.tables import of_protocol, provenance_line


@dataclass(frozen=True)
class Chart:
    # bars: stacked, from rows of left edge, right edge and height.
    # bands: lines from rows of x, y, and the low and high end of y's interval.
    # dots: rows of x and y on one scale, with the diagonal.
    kind: Literal["bars", "bands", "dots"]
    title: str
    x_name: str
    y_name: str
    series: dict[str, np.ndarray]
    # Printed under the figure. Everything else about its origin is in `source`.
    caveats: list[str]
    # For the file's metadata.
    source: str
    x_ticks: dict[float, str] = field(default_factory=dict)


def _origin(study: Study) -> tuple[list[str], str]:
    # Studies that were stored without caveats have them among their notes.
    caveats = list(study["caveats" if "caveats" in study else "notes"])
    # Not the notes, which name clips: nobody looks at a figure's metadata before publishing it.
    return caveats, " ".join([provenance_line(study), *caveats])


def _cell(row: dict[str, Any]) -> tuple[str, str]:
    return row["config"], row["regressor"]


def distribution(study: Study) -> Chart:
    edges, points = study["crt_hours"]["edges"], study["crt_hours"]["points"]
    bars = {p["name"]: np.column_stack([edges[:-1], edges[1:], p["clips"]]) for p in points}
    names = "Clips by race time", "Cumulative race time (hours)", "Clips"
    return Chart("bars", *names, bars, *_origin(study))


def predicted_against_actual(study: Study, protocol: str) -> Chart:
    """The verdict's model, in the first repeat."""
    scatter = of_protocol(study, "scatter", protocol)[0]
    dots = {point["name"]: np.array(point["seconds"]) / 3600 for point in scatter["points"]}
    minutes = 60 * np.abs(np.diff(np.vstack(list(dots.values())))).mean()
    title = f"{PROTOCOLS[protocol]}: MAE {minutes:.1f} min\n{', '.join(_cell(scatter))}"
    names = title, "Actual race time (hours)", "Predicted race time (hours)"
    return Chart("dots", *names, dots, *_origin(study))


def growth(study: Study, protocol: str, cumulative: bool, paper: bool = False) -> Chart:
    """MAE over the quartiles for the configs that join both streams, and for the point median."""
    verdict = of_protocol(study, "verdicts", protocol)[0]
    regressor = "mlp" if "mlp" in study["provenance"]["regressors"] else verdict["regressor"]
    results = of_protocol(study, "results", protocol)
    shown = [row for row in results if _cell(row) == _cell(verdict)]
    shown += [r for r in results[::-1] if "-concat-" in r["config"] and r["regressor"] == regressor]
    rows = {", ".join(_cell(row)): row for row in shown}
    baselines = {row["name"]: row for row in of_protocol(study, "baselines", protocol)}
    rows[BASELINES["point_median"]] = baselines["point_median"]

    def line(row: dict[str, Any]) -> np.ndarray:
        parts = [part["cumulative"] if cumulative else part for part in row["quartiles"]]
        values = [[part["mae_minutes"], *part["interval_minutes"]] for part in parts]
        return np.column_stack([range(1, 5), values])

    caveats, source = _origin(study)
    if paper and cumulative:
        grown = " and ".join(f"{share:.0%} for {name}" for name, share in published.GROWTH.items())
        caveats.append(f"In the paper, MAE grows by {grown}. {published.CAVEAT}")
    return Chart(
        "bands",
        f"{PROTOCOLS[protocol]}: {'cumulative' if cumulative else 'each quartile alone'}",
        "Quartile of actual race time",
        "MAE (minutes), with 95% interval",
        {name: line(row) for name, row in rows.items()},
        caveats,
        source,
        {n: f"Q1 to Q{n}" if cumulative and n > 1 else f"Q{n}" for n in range(1, 5)},
    )
