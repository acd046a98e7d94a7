"""A study's tables, as text for a terminal or a page, as LaTeX, and as CSV."""

import csv
import io
import re
from dataclasses import dataclass
from typing import Any

from ml.language import gettext, ngettext
from ml.regression.baselines import BASELINES
from ml.regression.configs import ESTIMATE, is_papers
from ml.regression.fitting import DEFAULT
from ml.regression.protocols import PROTOCOLS, SHUFFLED
from ml.study import published
from ml.study.summary import Study
from ml.timing.spreadsheet_text import as_text

_LATEX_WORDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum"}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str]


def provenance_line(study: Study) -> str:
    source = study["provenance"]
    recipe = (source["recipe"] or {}).get("fingerprint", gettext("not given"))
    versions = ", ".join(f"{name} {number}" for name, number in source["versions"].items())
    return gettext("Recipe {recipe}; seed {seed}; {versions}.").format(
        recipe=recipe, seed=source["seed"], versions=versions
    )


def of_protocol(study: Study, part: str, protocol: str) -> list[dict[str, Any]]:
    return [row for row in study[part] if row["protocol"] == protocol]


def _how(study: Study, protocol: str) -> str:
    repeats = study["provenance"]["repeats"] if protocol in SHUFFLED else 1
    how = ngettext("{protocol}, {count} repeat", "{protocol}, {count} repeats", repeats)
    return how.format(protocol=gettext(PROTOCOLS[protocol]).lower(), count=repeats)


def _minutes(row: dict[str, Any]) -> str:
    low, high = row["interval_minutes"]
    return gettext("{mae_minutes:.1f} ({low:.1f} to {high:.1f})").format(
        mae_minutes=row["mae_minutes"], low=low, high=high
    )


def table_one(study: Study, protocol: str, minutes: bool = False, paper: bool = False) -> Table:
    """With `paper`, each normalised MAE has the published one beside it."""
    source = study["provenance"]
    cells = {(r["config"], r["regressor"]): r for r in of_protocol(study, "results", protocol)}
    paper = paper and not minutes and (source["recipe"] or {}).get("backbone", "i3d") == "i3d"

    def text(key: tuple[str, str]) -> str:
        if key not in cells:
            return "-"
        if minutes:
            return _minutes(cells[key])
        theirs = published.TABLE_ONE.get(key) if paper else None
        return f"{cells[key]['mae']:.3f}" + (f" [{theirs:.3f}]" if theirs else "")

    # xgettext: no-python-format
    unit = gettext("MAE in minutes (95% interval)") if minutes else gettext("normalised MAE")
    notes = {
        gettext("The default also reads the gait, where the embeddings hold it."): (
            any(name == DEFAULT and is_papers(config) for config, name in cells)
            and (source["recipe"] or {}).get("version", 1) == 1
        ),
        gettext("The default on {config} is the estimate that the site uses.").format(
            config=ESTIMATE
        ): (ESTIMATE, DEFAULT) in cells,
        gettext("In brackets: the paper's. {caveat}").format(
            caveat=gettext(published.CAVEAT)
        ): paper,
    }
    return Table(
        gettext("Table I: {unit}; {how}").format(unit=unit, how=_how(study, protocol)),
        [gettext("Config"), *source["regressors"]],
        [[c, *(text((c, name)) for name in source["regressors"])] for c in source["configs"]],
        [note for note, applies in notes.items() if applies],
    )


def table_two(study: Study, protocol: str, paper: bool = False) -> Table:
    rows, notes = [], [gettext(published.CAVEAT)] * paper
    for row in of_protocol(study, "backbones", protocol):
        name, theirs = row["backbone"], published.TABLE_TWO.get(row["backbone"])
        if "missing" in row:
            cells = [gettext("missing"), "", ""]
            notes.append(f"{name}: {row['missing']}.")
        else:
            cells = [f"{row['config']}, {row['regressor']}", f"{row['mae']:.3f}", _minutes(row)]
        rows.append([name, *cells, *[f"{theirs:.3f}" if theirs else ""] * paper])
    header = [
        gettext("Backbone"),
        gettext("Model"),
        gettext("Normalised MAE"),
        # xgettext: no-python-format
        gettext("Minutes (95% interval)"),
    ]
    return Table(
        gettext("Table II: backbones; {how}").format(how=_how(study, protocol)),
        header + [gettext("Published")] * paper,
        rows,
        notes,
    )


def baseline_table(study: Study, protocol: str) -> Table:
    return Table(
        gettext("Baselines; {how}").format(how=_how(study, protocol)),
        [
            gettext("Baseline"),
            gettext("Clips"),
            gettext("Normalised MAE"),
            # xgettext: no-python-format
            gettext("Minutes (95% interval)"),
        ],
        [
            [gettext(BASELINES[row["name"]]), str(row["clips"]), f"{row['mae']:.3f}", _minutes(row)]
            for row in of_protocol(study, "baselines", protocol)
        ],
        [],
    )


def all_tables(study: Study, protocol: str, paper: bool = False) -> list[Table]:
    return [
        baseline_table(study, protocol),
        table_one(study, protocol, paper=paper),
        table_one(study, protocol, minutes=True),
        table_two(study, protocol, paper),
    ]


def as_plain_text(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (table.header, *table.rows)]
    return "\n".join([table.title, *lines, *table.notes])


def _latex(text: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        return f"\\{_LATEX_WORDS[match[0]]}{{}}" if match[0] in _LATEX_WORDS else f"\\{match[0]}"

    return re.sub(r"[\\~^&%$#_{}]", escaped, text)


def as_latex(table: Table, study: Study) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(map(_latex, cells)) + r" \\"

    lines = [
        r"\begin{table*}",
        r"\centering\small",
        rf"\caption{{{_latex(table.title)}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
        r"\hline",
        line(table.header),
        r"\hline",
        *map(line, table.rows),
        r"\hline",
        r"\end{tabular}",
        *(
            rf"\par{{\footnotesize {_latex(note)}}}"
            for note in [*table.notes, *study["notes"], provenance_line(study)]
        ),
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def as_csv(study: Study, part: str) -> str:
    """`results`, `backbones` or `baselines`: a row for each MAE, unrounded."""
    source = " ".join([provenance_line(study), *study["notes"]])
    rows = [_flat(row) | {"source": source} for row in study[part]]
    text = io.StringIO()
    columns = sorted({key: 0 for row in rows for key in row}, key=lambda key: key == "source")
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {k: as_text(v) if isinstance(v, str) else v for k, v in row.items()}
    if "missing" not in row:
        flat["low_minutes"], flat["high_minutes"] = flat.pop("interval_minutes")
        for number, quartile in enumerate(flat.pop("quartiles"), start=1):
            flat[f"q{number}_minutes"] = quartile["mae_minutes"]
            flat[f"q{number}_cumulative_minutes"] = quartile["cumulative"]["mae_minutes"]
    return flat
