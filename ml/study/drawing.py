"""A chart as SVG, PDF or PNG, one column of a paper wide."""

import io
import textwrap
import threading
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ml import __version__
from ml.study.figures import Chart

_WIDTH_INCHES = 3.5
_PNG_DPI = 300
_CAPTION_CHARACTERS = 70
_LONGEST_NAME = 48
# Okabe and Ito's palette, which colour-blind readers can tell apart. Markers do so in grey print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_MARKERS = "os^DvP"
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "legend.fontsize": 7,
    "legend.frameon": False,
    # A point's name may hold dollar signs.
    "text.parse_math": False,
    # Publishers refuse Type 3 fonts.
    "pdf.fonttype": 42,
    # The same study gives the same bytes.
    "svg.hashsalt": "splitsight",
}
# Matplotlib's settings belong to the process, and the site serves on several threads.
_turn = threading.Lock()


def drawn(chart: Chart, file_format: str) -> bytes:
    file = io.BytesIO()
    with _turn, style.context(["default", _STYLE]):
        figure = Figure((_WIDTH_INCHES, 3.4 if chart.kind == "dots" else 2.6), layout="constrained")
        axes = figure.subplots()
        marks = {"bars": _bars, "bands": _bands, "dots": _dots}[chart.kind](axes, chart)
        axes.set(title=chart.title, xlabel=chart.x_name, ylabel=chart.y_name)
        _add_legend(figure, marks, chart)
        metadata = _metadata(chart, file_format)
        figure.savefig(file, format=file_format, dpi=_PNG_DPI, metadata=metadata)
    return file.getvalue()


def _printable(text: str) -> str:
    """XML has no way to write most control characters, which a point's name may hold."""
    return "".join(filter(str.isprintable, text.replace("\n", "; ")))


def _metadata(chart: Chart, file_format: str) -> dict[str, Any]:
    source, maker = _printable(chart.source), f"Splitsight {__version__}"
    by_format: dict[str, dict[str, Any]] = {
        "svg": {"Description": source, "Date": None},
        "pdf": {"Subject": source, "CreationDate": None},
        "png": {"Description": source},
    }
    return {"Title": _printable(chart.title), "Creator": maker} | by_format[file_format]


def _add_legend(figure: Figure, marks: list[Any], chart: Chart) -> None:
    """Under the plot, with the caveats. The figure grows by their height, so the plot keeps its."""
    names = [_printable(name)[:_LONGEST_NAME] for name in chart.series]
    columns = max(1, min(len(names), 56 // (max(map(len, names), default=0) + 7)))
    lines = [
        line
        for caveat in chart.caveats
        for line in textwrap.wrap(_printable(caveat), _CAPTION_CHARACTERS)
    ]
    caption_inches = 0.11 * len(lines)
    height = figure.get_figheight() + 0.15 * -(-len(names) // columns) + caption_inches
    figure.set_figheight(height)
    legend = figure.legend(
        marks,
        names,
        loc="lower center",
        bbox_to_anchor=(0.5, caption_inches / height),
        ncols=columns,
        columnspacing=1,
        handletextpad=0.4,
    )
    figure.text(0.5, 0.03 / height, "\n".join(lines), size=6, ha="center", va="bottom")
    bottom = legend.get_window_extent().y1 / figure.bbox.height
    figure.set_layout_engine("constrained", rect=(0, bottom, 1, 1 - bottom))


def _bars(axes: Axes, chart: Chart) -> list[Any]:
    marks, below = [], np.zeros(1)
    for rows, colour in zip(chart.series.values(), cycle(_COLOURS)):
        edges, above = np.r_[rows[:, 0], rows[-1, 1]], below + rows[:, 2]
        marks.append(axes.stairs(above, edges, baseline=above - rows[:, 2], fill=True, fc=colour))
        below = above
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    return marks


def _bands(axes: Axes, chart: Chart) -> list[Any]:
    marks = []
    for rows, colour, marker in zip(chart.series.values(), cycle(_COLOURS), cycle(_MARKERS)):
        x, y, low, high = rows.T
        axes.fill_between(x, low, high, color=colour, alpha=0.16, linewidth=0)
        marks += axes.plot(x, y, color=colour, marker=marker, markersize=3.5, linewidth=1.2)
    axes.set_xticks(list(chart.x_ticks), list(chart.x_ticks.values()))
    axes.set_ylim(bottom=0)
    return marks


def _dots(axes: Axes, chart: Chart) -> list[Any]:
    every = np.vstack(list(chart.series.values()))
    # Thousands of dots would hide each other, and make a vector file of megabytes.
    is_crowded = len(every) > 2000
    look: dict[str, Any] = {"s": 2 if is_crowded else 9, "alpha": 0.7, "rasterized": is_crowded}
    marks = [
        axes.scatter(rows[:, 0], rows[:, 1], color=colour, marker=marker, linewidths=0, **look)
        for rows, colour, marker in zip(chart.series.values(), cycle(_COLOURS), cycle(_MARKERS))
    ]
    spare = 0.04 * max(np.ptp(every), 0.1)
    limits = (every.min() - spare, every.max() + spare)
    axes.plot(limits, limits, color="#555555", linewidth=0.7, linestyle="--", zorder=0.9)
    axes.set(xlim=limits, ylim=limits, aspect="equal")
    axes.yaxis.set_major_locator(axes.xaxis.get_major_locator())
    return marks
