from pathlib import Path

from django.conf import settings

from ml.encoders.recipe import DETECTOR_FILES, from_preferred_set
from ml.progress import Progress
from ml.weights import Folders, obtain


def weight_folders() -> Folders:
    return Folders(settings.WEIGHTS_DOWNLOAD_DIR, settings.WEIGHTS_SUPPLIED_DIR)


def obtain_detector(weight_set: str | None, progress: Progress) -> Path:
    return from_preferred_set(
        lambda name, folders: obtain(DETECTOR_FILES[name], folders, progress),
        weight_set,
        weight_folders(),
    )
