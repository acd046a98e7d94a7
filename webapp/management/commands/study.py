import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ml.errors import InputError
from ml.regression.fitting import REGRESSORS
from ml.regression.protocols import PROTOCOLS
from ml.study import tables
from ml.study.dataset import read_dataset
from ml.study.exports import study_files
from ml.study.plan import Settings, plan_study
from ml.study.summary import Study, summarise
from ml.study.work import pieces, work
from webapp.base.commands import BaseCommand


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
            help="columns file, bib, point and crt_seconds",
        )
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
        parser.add_argument("--out", type=Path, metavar="FOLDER", help="save tables and figures")
        parser.add_argument(
            "--published", action="store_true", help="show the paper's figures alongside"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["repeats"] < 1 or options["seed"] < 0:
            raise InputError("--repeats must be 1 or more, and --seed 0 or more.")
        plan = plan_study(
            read_dataset(options["embeddings"], options["labels"]),
            Settings(**{name: options[name] for name in vars(Settings())}),
            read_dataset(*options["other_race"]) if options["other_race"] else None,
            [read_dataset(path, options["labels"]) for path in options["backbones"]],
        )
        if options["out"]:
            _make_folder(options["out"])
        for note in plan.notes:
            self.stderr.write(note, style_func=str)
        predictions, count = {}, len(pieces(plan))
        for name, predicted in work(plan):
            predictions[name] = predicted
            self.show_progress("Study", len(predictions) / count)
        study = summarise(plan, predictions)
        if options["out"]:
            for name, text in study_files(study, options["published"]).items():
                (options["out"] / name).write_text(text, "utf-8", newline="")
        if options["json"]:
            self.stdout.write(json.dumps(study, allow_nan=False))
        else:
            self.stdout.write(_in_words(study, options["published"]))


def _make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {path} cannot be made: {error.strerror}.") from error


def _in_words(study: Study, paper: bool) -> str:
    parts = []
    for verdict in study["verdicts"]:
        protocol = verdict["protocol"]
        model = f"{verdict['config']}, {verdict['regressor']}"
        parts.append(f"{PROTOCOLS[protocol]} ({model}): {verdict['text']}")
        parts += map(tables.as_plain_text, tables.all_tables(study, protocol, paper))
    return "\n\n".join([*parts, *study["notes"], tables.provenance_line(study)])
