from pathlib import Path
from typing import Any

import numpy as np
from django.core.management.base import CommandParser

from ml import library
from ml.encoders.recipe import DETECTOR_FILES
from webapp.base.commands import BaseCommand, output_path
from webapp.footage.weight_folders import weight_folders


class Command(BaseCommand):
    help = "Write every person's track in a video as MOTChallenge text."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("video", type=Path)
        parser.add_argument("--out", type=output_path, required=True)
        parser.add_argument("--weights", choices=DETECTOR_FILES)

    def handle(self, *args: Any, **options: Any) -> None:
        networks = library.Networks(options["weights"], folders=weight_folders())
        rows = library.track(options["video"], networks=networks, progress=self.show_progress)
        np.savetxt(options["out"], rows, fmt="%d,%d,%.2f,%.2f,%.2f,%.2f,%.3f")
        self.note(f"{len(np.unique(rows[:, 1]))} tracks are in {options['out']}.")
