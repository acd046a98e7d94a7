from pathlib import Path

from django.conf import settings

from ml.encoders import recipe
from ml.progress import Progress
from ml.weights import Folders


def weight_folders() -> Folders:
    return Folders(settings.WEIGHTS_DOWNLOAD_DIR, settings.WEIGHTS_SUPPLIED_DIR)


def obtain_detector(weight_set: str | None, progress: Progress) -> Path:
    return recipe.obtain_detector(weight_folders(), weight_set, progress)
