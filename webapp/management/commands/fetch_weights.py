from typing import Any

import cv2
import numpy as np
from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from ml import weights
from ml.bibs.ocr import read_lines
from ml.encoders.recipe import BACKBONES, DETECTOR_FILES, recipe_on_disk
from ml.errors import InputError
from webapp.base.commands import BaseCommand
from webapp.footage.weight_folders import weight_folders


def _backbones(weight_set: str) -> list[str]:
    """The default first."""
    return [name for name, spec in BACKBONES.items() if spec.weight_set == weight_set]


def _files(weight_set: str) -> list[str]:
    specs = [BACKBONES[name] for name in _backbones(weight_set)]
    names = [name for spec in specs for name in (spec.rgb_file, spec.flow_file)]
    return [DETECTOR_FILES[weight_set], *(name for name in names if name in weights.SOURCES)]


def _reads_a_bib() -> bool:
    """RapidOCR's package carries its models, and it fetches one that it finds damaged."""
    bib = np.full((96, 192, 3), 255, np.uint8)
    cv2.putText(bib, "248", (35, 68), cv2.FONT_HERSHEY_SIMPLEX, 2, (0, 0, 0), 4)
    lines = read_lines(bib, np.array([0, 0, 192, 96]), 192, lambda _: True)
    return [line.text for line in lines] == ["248"]


class Command(BaseCommand):
    help = "Download all weights, ahead of a day without internet."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--weights", choices=list(DETECTOR_FILES), help="only this set")

    def handle(self, *args: Any, **options: Any) -> None:
        asked = options["weights"]
        for weight_set in [asked] if asked else DETECTOR_FILES:
            for name in _files(weight_set):
                self.stdout.write(f"{weight_set}: {self._fetch(name)}")
        if not _reads_a_bib():
            raise CommandError("The models for reading bibs do not work; install rapidocr again.")
        self.stdout.write("bibs: the text models are installed with Splitsight, and work.")

        needed = asked or settings.NEW_RACE_WEIGHT_SET
        for weight_set in [needed] if needed else DETECTOR_FILES:
            if recipe := recipe_on_disk(_backbones(weight_set)[0], "dis", weight_folders()):
                self.stdout.write(f"Ready to work without internet, with {recipe.summary}")
                return
        which = f"the {needed} weights are not" if needed else "neither set of weights is"
        raise CommandError(f"Not ready to work without internet: {which} whole.")

    def _fetch(self, name: str) -> str:
        folders = weight_folders()
        weights.discard_if_damaged(name, folders.downloads)
        if found := weights.copies(name, folders):
            return f"{name} is already in {found[0].parent}."
        try:
            path = weights.download(name, folders.downloads, self.show_progress)
        except InputError as error:
            return str(error)
        return f"{name} was downloaded to {path.parent} ({path.stat().st_size / 1e6:.0f} MB)."
