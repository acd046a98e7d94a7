import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ml import library
from ml.timing.time_cells import format_duration
from webapp.base.commands import BaseCommand
from webapp.management.label_options import add_arrays_option
from webapp.management.video_options import add_video_options, left_out, video_arguments


class Command(BaseCommand):
    help = "Estimate the race time of each video's runner, with a model file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("videos", nargs="+", metavar="VIDEO", help="or one FILE.npz of `embed`")
        parser.add_argument("--model", type=Path, required=True)
        parser.add_argument("--json", action="store_true")
        parser.add_argument(
            "--same-race",
            action="store_true",
            help="the model learnt from this very race, so intervals need not allow for weather",
        )
        add_arrays_option(parser)
        add_video_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        model = library.Model.load(options["model"])
        predictions = library.predict(
            model,
            options["videos"],
            same_race=options["same_race"],
            arrays=options["arrays"],
            progress=self.show_progress,
            say=self.note,
            **video_arguments(options),
        )
        if model.card.is_simulated:
            self.note("The model learnt from a simulated race, so it says nothing of real ones.")
        if options["json"]:
            self.stdout.write(json.dumps([row._asdict() for row in predictions.rows]))
        else:
            for row in predictions.rows:
                self.stdout.write(_line(row))
        if predictions.failures:
            outcome = "the rest are printed" if predictions.rows else "nothing was predicted"
            raise left_out(len(predictions.failures), len(predictions.rows), outcome)


def _line(row: library.Prediction) -> str:
    seconds = (row.crt_seconds, row.low_seconds, row.high_seconds)
    time, low, high = (format_duration(round(each)) for each in seconds)
    return f"{row.file}: {time} (80% interval {low} to {high}){', out of range' * row.out_of_range}"
