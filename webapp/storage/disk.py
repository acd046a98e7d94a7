"""This machine's disk: how much room it has, and making what was written outlast a power cut."""

import os
import shutil
from pathlib import Path

from django.conf import settings

# Uploads stop here, since the database and the previews of what is already in need room too.
SPARE_BYTES = 200 * 1024**2


def sync(path: Path) -> None:
    """For a file its content, and for a folder the names in it."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(folder: Path) -> Path:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync(folder.parent)
    return folder


def usage(folder: Path) -> tuple[int, int]:
    """The free and the total bytes of the disk that holds a folder, or will."""
    found = shutil.disk_usage(next(each for each in (folder, *folder.parents) if each.exists()))
    return found.free, found.total


def free_bytes() -> int:
    """On the fullest of the disks that hold the data folder, its uploads and its files."""
    folders = (settings.HOME_DIR, settings.UPLOADS_DIR, settings.MEDIA_ROOT)
    return min(usage(Path(folder))[0] for folder in folders)
