from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.core.management.base import CommandParser

from ml.errors import InputError
from ml.study.dataset import doubts_about_units
from ml.study.training import each_left_out, fit_races
from webapp.base.commands import BaseCommand, output_path
from webapp.management.label_options import LABELS_HELP, add_timing_options, dataset_of
from webapp.management.timing_options import start_seconds


class Command(BaseCommand):
    help = "Fit the site's estimate on one race or several, and save it as a model file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("embeddings", nargs="+", type=Path, metavar="FILE.npz")
        parser.add_argument(
            "--labels",
            nargs="+",
            type=Path,
            required=True,
            metavar="FILE.csv",
            help=f"one for each race, in the same order: {LABELS_HELP}",
        )
        parser.add_argument("--out", type=output_path, required=True, metavar="MODEL")
        parser.add_argument(
            "--arrays",
            nargs="+",
            action="append",
            type=Path,
            default=[],
            metavar="FILE.npz",
            help="your own named arrays: one file for each race, in the same order",
        )
        parser.add_argument(
            "--config",
            metavar="NAME+NAME",
            help="the arrays to read; default: scene, gait and all of your own",
        )
        add_timing_options(parser, for_each_file=["start"])

    def handle(self, *args: Any, **options: Any) -> None:
        paths, columns = options["embeddings"], [options["labels"], *options["arrays"]]
        if any(len(column) != len(paths) for column in columns):
            raise InputError(
                f"--labels, and --arrays if it is given, need one file for each of the "
                f"{len(paths)} files of embeddings, in the same order."
            )
        out = options["out"]
        inputs = {path.resolve() for each in (paths, *columns) for path in each}
        if out.resolve() in inputs or _holds_embeddings(out):
            raise InputError(f"--out would replace {out}; give the model another name.")
        starts = options["start"] or [None]
        if len(starts) not in (1, len(paths)):
            raise InputError(f"Give --start once, or once for each of the {len(paths)} races.")
        answers = [options | {"start": start} for start in islice(cycle(starts), len(paths))]
        races = [
            dataset_of(path, labels, own, arrays)
            for path, own, labels, *arrays in zip(paths, answers, *columns, strict=True)
        ]
        for path, race in zip(paths, races, strict=True):
            for note in (*race.notes, *doubts_about_units(race)):
                self.note(f"{path}: {note}")
        known = [seconds for own in answers for seconds in start_seconds(own)]
        model = fit_races(races, options["config"], known, self.show_progress)
        model.save(out)
        card = model.card
        self.stdout.write(card.verdict)
        self.stdout.write(
            f"It reads {', '.join(model.estimator.reads)}, and was tested in folds by runner on "
            f"{card.clips} clips of {card.runners} runners."
        )
        for test in each_left_out(races, model):
            self.stdout.write(
                f"Trained without {paths[test.race]}, it is off by {test.mae_minutes:.0f} minutes "
                f"there, with {test.in_interval:.0%} of the times in their intervals and "
                f"{test.out_of_range:.0%} of the clips out of range."
            )
        if card.is_simulated:
            self.stdout.write("It learnt from a simulated race, so it says nothing of real ones.")
        self.note(f"The model is in {out}.")


def _holds_embeddings(path: Path) -> bool:
    with suppress(OSError, BadZipFile), ZipFile(path) as archive:
        return "files.npy" in archive.namelist()
    return False
