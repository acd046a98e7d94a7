"""The files that a study can be saved as."""

import json
from collections.abc import Callable
from functools import partial

from ml.study import figures, tables
from ml.study.summary import Study

_FIGURE_FORMATS = ("svg", "pdf", "png")


def study_files(study: Study, paper: bool = False) -> dict[str, Callable[[], bytes]]:
    """Each file's name, and what makes it. With `paper`, the published figures stand alongside."""
    texts = {
        "table1.csv": tables.as_csv(study, "results"),
        "table2.csv": tables.as_csv(study, "backbones"),
        "baselines.csv": tables.as_csv(study, "baselines"),
        "study.json": json.dumps(study, allow_nan=False),
    }
    charts = {"crt-distribution": figures.distribution(study)}
    for protocol in study["provenance"]["protocols"]:
        own = tables.all_tables(study, protocol, paper)
        texts[f"tables-{protocol}.tex"] = "\n".join(tables.as_latex(each, study) for each in own)
        charts[f"growth-cumulative-{protocol}"] = figures.growth(study, protocol, True, paper)
        charts[f"growth-alone-{protocol}"] = figures.growth(study, protocol, False, paper)
        # Studies that earlier versions stored have no predictions.
        if "scatter" in study:
            charts[f"predicted-{protocol}"] = figures.predicted_against_actual(study, protocol)
    return {name: text.encode for name, text in texts.items()} | {
        f"{name}.{file_format}": partial(_drawn, chart, file_format)
        for name, chart in charts.items()
        for file_format in _FIGURE_FORMATS
    }


def _drawn(chart: figures.Chart, file_format: str) -> bytes:
    from ml.study.drawing import drawn  # Matplotlib would add half a second to every start.

    return drawn(chart, file_format)
