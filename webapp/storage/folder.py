"""Files in a folder, each of which appears whole and on disk, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from webapp.storage.disk import SPARE_BYTES, make_folder, sync, usage
from webapp.storage.errors import StorageUnavailable, disk_full, is_disk_full


class FinishedFile(File):
    """One that is never written to again, so that a folder may link to it and copy nothing."""


@contextmanager
def _reaching_the_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_disk_full(error):
            raise
        raise StorageUnavailable from error


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.name}.draft")


def _write(path: Path, content: File) -> None:
    if isinstance(content, FinishedFile):
        # Not across disks, nor on exFAT.
        with suppress(OSError):
            return os.link(str(content.name), path)
        if content.size + SPARE_BYTES > usage(path.parent)[0]:
            raise disk_full()
    with path.open("xb") as file:
        file.writelines(content.chunks(1024**2))


class FolderStorage(FileSystemStorage):
    def _open(self, name: str, mode: str = "rb") -> File:
        path = Path(self.path(name))
        with _reaching_the_folder():
            try:
                return File(path.open(mode))
            except FileNotFoundError as error:
                # Without even its folder, the volume is not mounted here.
                path.parent.stat()
                missing = error
        raise missing

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        with _reaching_the_folder():
            make_folder(path.parent)
            self.delete_unfinished(name)
            try:
                _write(_draft(path), content)
                _draft(path).chmod(0o600)
                sync(_draft(path))
                _draft(path).rename(path)
            finally:
                self.delete_unfinished(name)
            sync(path.parent)
        return name

    def delete(self, name: str) -> None:
        with _reaching_the_folder():
            super().delete(name)

    def delete_unfinished(self, name: str) -> None:
        """What a killed `save` left."""
        with _reaching_the_folder():
            _draft(Path(self.path(name))).unlink(missing_ok=True)

    def check(self) -> None:
        with _reaching_the_folder():
            folder = make_folder(Path(self.location))
        if not os.access(folder, os.R_OK | os.W_OK):
            raise StorageUnavailable
