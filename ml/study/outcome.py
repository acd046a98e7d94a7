"""A study from start to end in one process, and all that it gives."""

import csv
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ml.files import write_bytes, written_whole
from ml.progress import Progress, no_progress
from ml.regression.protocols import PROTOCOLS
from ml.study import tables
from ml.study.exports import study_files
from ml.study.plan import Plan, backbone_name
from ml.study.summary import Study, summarise
from ml.study.work import pieces, work
from ml.timing.spreadsheet_text import as_text


class HeldOut(NamedTuple):
    """A clip, as predicted by the fold that tested it. Repeats and folds count from 1."""

    file: str
    bib: str
    point: str
    backbone: str
    config: str
    regressor: str
    protocol: str
    repeat: int
    fold: int
    crt_seconds: float
    predicted_seconds: float


@dataclass(frozen=True)
class Outcome:
    # What `study --json` prints.
    summary: Study
    _plan: Plan
    _pieces: Mapping[str, np.ndarray]

    def predictions(self) -> Iterator[HeldOut]:
        for cell, trial in self._plan.cells.items():
            names = backbone_name(trial.dataset), cell.config, cell.regressor, cell.protocol
            for repeat, folds in enumerate(trial.repeats):
                predicted = self._pieces[cell.piece(repeat)].tolist()
                for fold, (_, tested) in enumerate(folds, start=1):
                    for index in tested:
                        row = trial.dataset.rows[index]
                        times = row.crt_seconds, predicted[index]
                        yield HeldOut(
                            row.file, row.bib, row.point, *names, repeat + 1, fold, *times
                        )

    def text(self, published: bool = False) -> str:
        study, parts = self.summary, []
        for verdict in study["verdicts"]:
            protocol = verdict["protocol"]
            model = f"{verdict['config']}, {verdict['regressor']}"
            parts.append(f"{PROTOCOLS[protocol]} ({model}): {verdict['text']}")
            parts += map(tables.as_plain_text, tables.all_tables(study, protocol, published))
        return "\n\n".join([*parts, *study["notes"], tables.provenance_line(study)])

    def save(self, folder: Path | str, published: bool = False) -> None:
        with (
            written_whole(Path(folder, "predictions.csv")) as partial,
            partial.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.writer(file)
            writer.writerow(HeldOut._fields)
            writer.writerows([*map(as_text, row[:4]), *row[4:]] for row in self.predictions())
        for name, content in study_files(self.summary, published).items():
            write_bytes(Path(folder, name), content())


def carry_out(plan: Plan, progress: Progress = no_progress) -> Outcome:
    done, count = {}, len(pieces(plan))
    for name, predicted in work(plan):
        done[name] = predicted
        progress("Study", len(done) / count)
    return Outcome(summarise(plan, done), plan, done)
