import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ml.errors import InputError
from ml.forecast.backtest import Score, backtest
from ml.forecast.editions import match_names
from ml.forecast.race import Floats, Race
from ml.timing import Runner, TimingFile
from webapp.base.commands import BaseCommand
from webapp.management.timing_options import add_answer_options, read_timing_file

# These answers describe one day's file. The others describe a format, and hold for history too.
ONE_EDITION_OPTIONS = ("start", "wave_starts", "days_later", "sheet")


class Command(BaseCommand):
    help = "Replay a race in time order, and score its forecasts beside OpenSplitTime's rule."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the race's timing file")
        parser.add_argument(
            "--history",
            type=Path,
            nargs="+",
            action="extend",
            metavar="FILE",
            help="earlier editions, latest first; their points are matched by name",
        )
        parser.add_argument("--json", action="store_true", help="print JSON and not a table")
        add_answer_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        timing = read_timing_file(options["file"], options)
        names = [point.name for point in timing.points]
        history = [_edition(path, names, options) for path in options["history"] or []]
        scores = backtest(_race(timing, names), history)
        if options["json"]:
            self.stdout.write(json.dumps({name: asdict(score) for name, score in scores.items()}))
        else:
            self.stdout.write(_table(scores))


def _edition(path: Path, names: list[str], options: dict[str, Any]) -> Race:
    try:
        timing = read_timing_file(path, options | dict.fromkeys(ONE_EDITION_OPTIONS))
    except InputError as error:
        raise InputError(f"In the history file {path.name}: {error}") from None
    edition = _race(timing, names)
    if not (edition.in_seconds > 0).any():
        raise InputError(
            f"{path.name} has no times at any point of this race; give an earlier edition, "
            "or match its points with --point-name OLD=NEW."
        )
    return edition


def _race(timing: TimingFile, names: list[str]) -> Race:
    """The file's times at the named points, and at no others."""
    own = [point.name for point in timing.points]
    columns = {
        own[its]: column for column, its in enumerate(match_names(names, own)) if its is not None
    }
    km = np.full(len(names), np.nan)
    for point in timing.points:
        if (column := columns.get(point.name)) is not None:
            km[column] = np.nan if point.km is None else point.km
    in_seconds, out_seconds = np.full((2, len(timing.runners), len(names)), np.nan)
    for row, runner in enumerate(timing.runners):
        for split in runner.splits:
            if (column := columns.get(split.point)) is not None:
                in_seconds[row, column] = split.in_seconds
                out_seconds[row, column] = split.out_seconds
    return Race.of(in_seconds, out_seconds, km, _start_offset_seconds(timing.runners))


def _start_offset_seconds(runners: list[Runner]) -> Floats:
    gun = min((runner.start_at for runner in runners if runner.start_at), default=None)
    return np.array(
        [
            runner.start_at.timestamp() - gun.timestamp()
            if runner.start_at and gun
            else runner.start_offset_seconds or 0.0
            for runner in runners
        ]
    )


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
