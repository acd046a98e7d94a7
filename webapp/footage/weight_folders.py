from django.conf import settings

from ml.weights import Folders


def weight_folders() -> Folders:
    return Folders(settings.WEIGHTS_DOWNLOAD_DIR, settings.WEIGHTS_SUPPLIED_DIR)
