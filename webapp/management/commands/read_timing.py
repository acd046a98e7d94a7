import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ml.timing import Meaning, Problem, TimingFile
from ml.timing.model import DETAILS
from webapp.base.commands import BaseCommand
from webapp.management.timing_options import add_answer_options, option_for, read_timing_file


class Command(BaseCommand):
    help = "Show what a timing file says, without storing anything."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, help="CSV, text, xlsx, xls, ods, JSON, HTML or IOF XML"
        )
        parser.add_argument("--json", action="store_true", help="print every split as JSON")
        parser.add_argument(
            "--details", action="store_true", help="with --json, add sex, age, category and so on"
        )
        add_answer_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        timing = read_timing_file(options["file"], options)
        if options["json"]:
            self.stdout.write(json.dumps(_as_json(timing, options["details"])))
        else:
            self.stdout.write(_summary(timing))


def _problem_text(problem: Problem) -> str:
    return f"{problem} See {option_for(problem.field)}." if problem.field else str(problem)


def _problems(timing: TimingFile) -> list[str]:
    left_out = [f"Columns left out: {', '.join(timing.left_out)}."] if timing.left_out else []
    return [*map(_problem_text, timing.problems), *left_out]


def _as_json(timing: TimingFile, with_details: bool) -> dict[str, Any]:
    shown = {each.value for each in DETAILS if with_details} - {Meaning.EMERGENCY_PHONE.value}
    return {
        "points": [point.name for point in timing.points],
        "runners": [
            {
                "bib": runner.bib,
                "name": runner.name,
                "status": runner.status or None,
                **{name: value for name, value in runner.details.items() if name in shown},
                "splits": [
                    {"point": split.point, "in": split.in_seconds, "out": split.out_seconds}
                    for split in runner.splits
                ],
            }
            for runner in timing.runners
        ],
        "problems": _problems(timing),
    }


def _summary(timing: TimingFile) -> str:
    facts = {
        "Layout": timing.layout.replace("_", " "),
        "Times": timing.time_kind,
        "Races": ", ".join(timing.races),
        "Points": ", ".join(point.name for point in timing.points),
        "Runners": len(timing.runners),
        "Splits": sum(len(runner.splits) for runner in timing.runners),
    }
    lines = [f"{name}: {fact}" for name, fact in facts.items() if fact]
    return "\n".join([*lines, *_problems(timing)])
