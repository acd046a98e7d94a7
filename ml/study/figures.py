"""The paper's figures as standalone SVG."""

import math
import textwrap
from collections.abc import Callable, Iterable
from html import escape
from itertools import cycle, pairwise

import numpy as np

from ml.regression.baselines import BASELINES
from ml.regression.protocols import PROTOCOLS
from ml.study import published
from ml.study.summary import Study
from ml.study.tables import of_protocol, provenance_line

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 560, 56, 540, 44, 280
# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")


def _text(x: float, y: float, words: str, anchor: str = "middle", size: int = 13) -> str:
    # XML has no way to write most control characters, which a point's name may hold.
    words = "".join(filter(str.isprintable, words))
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}">'
        f"{escape(words)}</text>"
    )


def _y_axis(top_value: float) -> tuple[Callable[[float], float], list[str]]:
    """A scale from zero with round ticks, and its grid."""
    top_value = max(top_value, 4)
    power = 10 ** math.floor(math.log10(top_value / 4))
    step = next(power * n for n in (1, 2, 5, 10) if top_value / (power * n) <= 6)
    ticks = step * np.arange(math.ceil(top_value / step) + 1)

    def scale(value: float) -> float:
        return _BOTTOM - value / ticks[-1] * (_BOTTOM - _TOP)

    grid = [
        f'<path d="M{_LEFT} {scale(tick):.1f}H{_RIGHT}" stroke="#ddd"/>'
        + _text(_LEFT - 8, scale(tick) + 4, f"{tick:g}", "end")
        for tick in ticks
    ]
    return scale, grid


def _figure(
    title: str, x_name: str, marks: list[str], legend: Iterable[str], notes: list[str]
) -> str:
    parts = [_text(_LEFT, 24, title, "start", 15), *marks]
    parts.append(_text((_LEFT + _RIGHT) / 2, _BOTTOM + 38, x_name))
    y = _BOTTOM + 44
    for name, colour in zip(legend, cycle(_COLOURS)):
        y += 18
        parts.append(f'<rect x="{_LEFT}" y="{y - 10}" width="11" height="11" fill="{colour}"/>')
        parts.append(_text(_LEFT + 18, y, name, "start"))
    y += 6
    for line in (line for note in notes for line in textwrap.wrap(note, 90)):
        y += 13
        parts.append(_text(_LEFT, y, line, "start", 10))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {y + 12}" role="img" '
        f'font-family="sans-serif" fill="#222"><title>{escape(title)}</title>'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>\n'
    )


def distribution(study: Study) -> str:
    edges, points = study["crt_hours"]["edges"], study["crt_hours"]["points"]
    tops = np.cumsum([point["clips"] for point in points], axis=0)
    scale, marks = _y_axis(tops.max())
    xs = np.linspace(_LEFT, _RIGHT, len(edges))
    for point, top, colour in zip(points, tops, cycle(_COLOURS)):
        marks += [
            f'<rect x="{left:.1f}" y="{scale(high):.1f}" width="{right - left - 1:.1f}" '
            f'height="{scale(0) - scale(count):.1f}" fill="{colour}"/>'
            for (left, right), high, count in zip(pairwise(xs), top, point["clips"], strict=True)
            if count
        ]
    every = math.ceil(len(edges) / 8)
    for x, hours in zip(xs[::every], edges[::every], strict=True):
        marks.append(_text(x, _BOTTOM + 18, "{}:{:02}".format(*divmod(round(hours * 60), 60))))
    notes = [*study["notes"], provenance_line(study)]
    names = (point["name"] for point in points)
    return _figure("Clips by cumulative race time", "CRT (hours)", marks, names, notes)


def growth(study: Study, protocol: str, cumulative: bool, paper: bool = False) -> str:
    """MAE over the quartiles for the configs that join both streams, and for the point median."""
    verdict = of_protocol(study, "verdicts", protocol)[0]
    regressors = study["provenance"]["regressors"]
    regressor = "mlp" if "mlp" in regressors else verdict["regressor"]
    rows = {
        f"{row['config']}, {row['regressor']}": row
        for row in reversed(of_protocol(study, "results", protocol))
        if (row["config"], row["regressor"]) == (verdict["config"], verdict["regressor"])
        or ("-concat-" in row["config"] and row["regressor"] == regressor)
    }
    baselines = {row["name"]: row for row in of_protocol(study, "baselines", protocol)}
    rows[BASELINES["point_median"]] = baselines["point_median"]
    lines = {
        name: [(q["cumulative"] if cumulative else q)["mae_minutes"] for q in row["quartiles"]]
        for name, row in rows.items()
    }
    scale, marks = _y_axis(max(map(max, lines.values())))
    xs = np.linspace(_LEFT + 40, _RIGHT - 40, 4)
    for values, colour in zip(lines.values(), cycle(_COLOURS)):
        spots = [(f"{x:.1f}", f"{scale(value):.1f}") for x, value in zip(xs, values, strict=True)]
        path = " ".join(map(",".join, spots))
        marks.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        marks += [f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>' for x, y in spots]
    for number, x in enumerate(xs, start=1):
        name = f"Q1 to Q{number}" if cumulative and number > 1 else f"Q{number}"
        marks.append(_text(x, _BOTTOM + 18, name))
    notes = [f"{PROTOCOLS[protocol]}.", *study["notes"], provenance_line(study)]
    if paper and cumulative:
        grown = " and ".join(f"{share:.0%} for {name}" for name, share in published.GROWTH.items())
        notes.insert(0, f"In the paper, MAE grows by {grown}. {published.CAVEAT}")
    title = f"MAE in minutes, {'cumulative' if cumulative else 'each quartile alone'}"
    return _figure(title, "Quartile of actual CRT", marks, lines, notes)
