import csv
import json
from argparse import ArgumentParser
from dataclasses import asdict
from itertools import zip_longest
from math import isnan
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from ml.errors import InputError
from ml.files import read_bytes, written_whole
from ml.forecast.backtest import Replay, Score, drop_score, replay, scores_of, targets_of
from ml.forecast.files import NamedRace, as_history, race_of, starting_at, with_course
from ml.forecast.race import Race, first_point, hour_of
from ml.timing import Answers
from ml.timing.limits import MAX_BYTES
from ml.timing.spreadsheet_text import as_text
from webapp.base.commands import BaseCommand, output_path
from webapp.management.timing_options import (
    add_answer_options,
    answers_of,
    read_timing_file,
)

# These answers describe one day's file. The others describe a format, and hold for history too.
ONE_EDITION_OPTIONS = ("start", "wave_starts", "days_later", "sheet")
HEADER = ("bib", "from", "to", "predicted_seconds", "low_seconds", "high_seconds", "drop_chance")


class Command(BaseCommand):
    help = "Replay a race in time order, and score its forecasts beside OpenSplitTime's rule."

    def add_arguments(self, parser: ArgumentParser) -> None:
        files: dict[str, Any] = {"type": Path, "nargs": "+", "action": "extend", "metavar": "FILE"}
        parser.add_argument("file", type=Path, help="the race's timing file")
        parser.add_argument(
            "--course",
            type=Path,
            metavar="FILE",
            help="a list of the points, with any of km, climb so far, altitude and cut-off",
        )
        parser.add_argument("--history", **files, help="earlier editions, latest first")
        parser.add_argument(
            "--history-course", **files, help="the earlier editions' course lists, in that order"
        )
        parser.add_argument(
            "--forecasts",
            type=output_path,
            metavar="OUT.csv",
            help="write the forecasts to this file",
        )
        parser.add_argument("--json", action="store_true", help="print JSON and not a table")
        add_answer_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        paths, courses = options["history"] or [], options["history_course"] or []
        if len(courses) > len(paths):
            raise InputError("--history-course has more files than --history; give one for each.")
        out, inputs = options["forecasts"], [options["file"], options["course"], *paths, *courses]
        if out and out.resolve() in [path.resolve() for path in inputs if path]:
            raise InputError(f"--forecasts would overwrite {out.name}; give another name.")
        named = self._read(options["file"], options["course"], options)
        answers = answers_of(options)
        if start := answers.start:
            zone = answers.time_zone
            local = start.astimezone(ZoneInfo(zone)) if zone and start.tzinfo else start
            named = starting_at(named, hour_of(local))
        history = [self._edition(*pair, named, options) for pair in zip_longest(paths, courses)]

        targets = targets_of(named.race, history)
        made = replay(named.race, history)
        scores = scores_of(named.race, targets, made)
        if out:
            _write_forecasts(out, named, made)
        if options["json"]:
            self.stdout.write(json.dumps({name: asdict(score) for name, score in scores.items()}))
            return
        self.stdout.write(_table(scores))
        if (drops := drop_score(named.race, made)).auc is not None:
            self.stdout.write(
                f"Chance of dropping: AUC {drops.auc:.2f} within a point; "
                f"{drops.mean_chance:.0%} on average, where {drops.dropped_share:.0%} dropped."
            )

    def _read(self, path: Path, course: Path | None, options: dict[str, Any]) -> NamedRace:
        named = race_of(read_timing_file(path, options))
        if not course:
            return named
        given = answers_of(options)
        answers = Answers(
            start=given.start,
            time_zone=given.time_zone,
            distance_unit=given.distance_unit,
            point_names=given.point_names,
        )
        try:
            named, notes = with_course(named, read_bytes(course, MAX_BYTES), answers)
        except InputError as error:
            raise InputError(f"In the course file {course.name}: {error}") from None
        for note in notes:
            self.stderr.write(f"In the course file {course.name}: {note}")
        return named

    def _edition(
        self, path: Path, course: Path | None, named: NamedRace, options: dict[str, Any]
    ) -> Race:
        try:
            read = self._read(path, course, options | dict.fromkeys(ONE_EDITION_OPTIONS))
        except InputError as error:
            raise InputError(f"In the history file {path.name}: {error}") from None
        edition = as_history(read, named)
        if not (edition.in_seconds > 0).any():
            raise InputError(
                f"{path.name} has no times at any point of this race; give an earlier edition, "
                "or match its points with --point-name OLD=NEW."
            )
        return edition


def _write_forecasts(path: Path, named: NamedRace, made: Replay) -> None:
    """For each split short of the finish, a row for the next point, and the finish if forecast."""
    forecast, names = made.forecast, [as_text(name) for name in named.point_names]
    finish = len(names) - 1
    is_ahead = np.arange(len(names)) > made.point[:, None]
    following = np.maximum(first_point(is_ahead & ~np.isnan(forecast.seconds)), made.point + 1)
    tables = np.stack([forecast.seconds, forecast.early_seconds, forecast.late_seconds], axis=-1)
    with written_whole(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        for row in np.flatnonzero(made.point < finish).tolist():
            bib, origin = as_text(named.bibs[made.runner[row]]), names[made.point[row]]
            chance = f"{forecast.drop_chance[row]:.4f}"
            ends = {following[row]} if isnan(tables[row, finish, 0]) else {following[row], finish}
            for end in sorted(ends):
                times = ("" if isnan(at) else round(at) for at in tables[row, end].tolist())
                writer.writerow([bib, origin, names[end], *times, chance])


def _table(scores: dict[str, Score]) -> str:
    row = "{:<8}{:>11}{:>13}{:>15}{:>17}".format
    lines = [row("", "Forecasts", "Mean error", "OpenSplitTime", "In 80% interval")]
    for name, score in scores.items():
        figures = ["-"] * 3
        if score.forecasts:
            figures = [
                f"{score.mae_minutes:.1f} min",
                f"{score.baseline_mae_minutes:.1f} min",
                f"{score.coverage_80:.0%}",
            ]
        lines.append(row(name.capitalize(), f"{score.forecasts:,}", *figures))
    return "\n".join(lines)
