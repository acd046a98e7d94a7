import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ml.errors import InputError
from ml.regression.fitting import REGRESSORS
from ml.regression.protocols import PROTOCOLS
from ml.study.outcome import carry_out
from ml.study.plan import Settings, plan_study
from webapp.base.commands import BaseCommand
from webapp.management.label_options import (
    LABELS_HELP,
    add_arrays_option,
    add_timing_options,
    dataset_of,
)


class Command(BaseCommand):
    help = "The paper's tables for these embeddings, with baselines and a verdict."

    def add_arguments(self, parser: CommandParser) -> None:
        usual = Settings()
        parser.add_argument("embeddings", type=Path, metavar="FILE.npz")
        parser.add_argument(
            "--labels",
            type=Path,
            required=True,
            metavar="FILE.csv",
            help=LABELS_HELP,
        )
        add_arrays_option(parser)
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--repeats", type=int, default=usual.repeats)
        parser.add_argument("--seed", type=int, default=usual.seed)
        parser.add_argument(
            "--configs", nargs="+", default=[], metavar="NAME", help="default: all that FILE has"
        )
        parser.add_argument("--regressors", nargs="+", choices=REGRESSORS, default=usual.regressors)
        parser.add_argument("--protocols", nargs="+", choices=PROTOCOLS, default=usual.protocols)
        parser.add_argument(
            "--other-race",
            nargs=2,
            type=Path,
            metavar=("FILE.npz", "FILE.csv"),
            help="also train on the first race and test on this one",
        )
        parser.add_argument(
            "--backbones",
            nargs="+",
            type=Path,
            default=[],
            metavar="FILE.npz",
            help="the same clips embedded by other backbones, for Table II",
        )
        parser.add_argument(
            "--out",
            type=Path,
            metavar="FOLDER",
            help="save tables, figures and each clip's predictions",
        )
        parser.add_argument(
            "--published", action="store_true", help="show the paper's figures alongside"
        )
        add_timing_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        labels, other = options["labels"], options["other_race"]
        plan = plan_study(
            dataset_of(options["embeddings"], labels, options, options["arrays"]),
            Settings(**{name: options[name] for name in vars(Settings())}),
            dataset_of(other[0], other[1], options) if other else None,
            [dataset_of(path, labels, options) for path in options["backbones"]],
        )
        if options["out"]:
            _make_folder(options["out"])
        for note in plan.notes:
            self.note(note)
        outcome = carry_out(plan, self.show_progress)
        if options["out"]:
            outcome.save(options["out"], options["published"])
        if options["json"]:
            self.stdout.write(json.dumps(outcome.summary, allow_nan=False))
        else:
            self.stdout.write(outcome.text(options["published"]))


def _make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {path} cannot be made: {error.strerror}.") from error
