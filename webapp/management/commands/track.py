from pathlib import Path
from typing import Any

import numpy as np
from django.core.management.base import CommandParser

from ml import video
from ml.encoders.recipe import DETECTOR_FILES
from ml.tracking.detection import load_detector
from ml.tracking.people import motchallenge_rows
from webapp.base.commands import BaseCommand, output_path
from webapp.footage.weight_folders import obtain_detector


class Command(BaseCommand):
    help = "Write every person's track in a video as MOTChallenge text."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("video", type=Path)
        parser.add_argument("--out", type=output_path, required=True)
        parser.add_argument("--weights", choices=DETECTOR_FILES)

    def handle(self, *args: Any, **options: Any) -> None:
        info = video.probe(options["video"])
        detector_path = obtain_detector(options["weights"], self.show_progress)
        rows = motchallenge_rows(options["video"], info, load_detector(detector_path))
        np.savetxt(options["out"], rows, fmt="%d,%d,%.2f,%.2f,%.2f,%.2f,%.3f")
        people = len(np.unique(rows[:, 1]))
        self.stderr.write(f"{people} tracks by {detector_path.stem}.", style_func=str)
