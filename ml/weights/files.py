"""Finding a weights file on disk, or fetching and checking it."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import httpx2
from filelock import AcquireReturnProxy, FileLock, Timeout

from ml.errors import InputError
from ml.language import gettext
from ml.progress import DOWNLOADING, Progress, no_progress
from ml.weights.sources import SOURCES, Source

_FAILURE_MARK = ".download-failed"
_FAILURE_REMEMBERED_SECONDS = 600
RETRY_SECONDS = (1, 4)
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Folders:
    downloads: Path
    # A folder that the user chose: its files are fingerprinted, not held to the pinned hashes.
    supplied: Path | None = None
    may_download: bool = True


def copies(name: str, folders: Folders) -> list[Path]:
    """The copies of a weights file that are on disk, the user's own first."""
    paths = [folder / name for folder in (folders.supplied, folders.downloads) if folder]
    return [path for path in paths if path.is_file()]


def obtain(name: str, folders: Folders, progress: Progress = no_progress) -> Path:
    found = copies(name, folders)
    if not found and not folders.may_download:
        raise InputError(f"{name} is not on disk.")
    return found[0] if found else download(name, folders.downloads, progress)


def obtain_exact(
    name: str, expected_sha256: str, folders: Folders, progress: Progress = no_progress
) -> Path:
    """The very file that a recipe was made with, never another of the same name."""
    for path in copies(name, folders):
        if sha256(path) == expected_sha256:
            return path
    path = download(name, folders.downloads, progress)
    if sha256(path) != expected_sha256:
        raise InputError(
            gettext(
                "The copy of {name} that this race started with is gone; put it back in "
                "the SPLITSIGHT_MODELS folder, or switch the race's weights in its "
                "settings."
            ).format(name=name)
        )
    return path


def sha256(path: Path) -> str:
    status = path.stat()
    return _sha256(path, status.st_size, status.st_mtime_ns)


@cache
def _sha256(path: Path, size: int, modified_ns: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download(name: str, folder: Path, progress: Progress = no_progress) -> Path:
    """Fetch a file once. It takes its name only when it is whole and has the pinned hash."""
    source, path = SOURCES[name], folder / name
    partial = folder / f"{name}.partial"
    folder.mkdir(parents=True, exist_ok=True)
    stage = gettext(DOWNLOADING).format(name=name)
    with _own_turn(folder, stage, progress):
        if path.exists():
            return path
        try:
            _fetch_with_retries(source.url, partial, lambda share: progress(stage, share))
            if _digest(source, partial) == source.digest:
                return partial.replace(path)
            failure, cause = gettext("The download of {name} has the wrong hash; {sentence}."), None
        except (httpx2.HTTPError, OSError) as error:
            failure, cause = gettext("{name} could not be downloaded; {sentence}."), error
        finally:
            partial.unlink(missing_ok=True)
    with suppress(OSError):
        (folder / _FAILURE_MARK).touch()
    advice = gettext("save {url} as {name} in a folder and set SPLITSIGHT_MODELS to that folder")
    sentence = advice.format(url=source.url, name=name)
    raise InputError(failure.format(name=name, sentence=sentence)) from cause


def _own_turn(folder: Path, stage: str, progress: Progress) -> AcquireReturnProxy:
    """A job that waits for another's download reports progress, or it would count as stalled."""
    lock = FileLock(folder / ".lock")
    while True:
        try:
            return lock.acquire(timeout=1)
        except Timeout:
            progress(stage, 0)


def download_failed_lately(folders: Folders) -> bool:
    mark = folders.downloads / _FAILURE_MARK
    return mark.exists() and 0 <= time.time() - mark.stat().st_mtime < _FAILURE_REMEMBERED_SECONDS


def discard_if_damaged(name: str, downloads: Path) -> None:
    path = downloads / name
    if path.is_file() and _digest(SOURCES[name], path) != SOURCES[name].digest:
        path.unlink()


def _fetch_with_retries(url: str, path: Path, report: Callable[[float], None]) -> None:
    for seconds in RETRY_SECONDS:
        try:
            return _fetch(url, path, report)
        except httpx2.HTTPStatusError as error:
            if error.response.status_code not in _TRANSIENT_STATUSES:
                raise
        # A timeout is left out: it has been waited for already.
        except (httpx2.NetworkError, httpx2.RemoteProtocolError):
            pass
        report(0)
        time.sleep(seconds)
    _fetch(url, path, report)


def _client() -> httpx2.Client:
    try:
        return httpx2.Client(follow_redirects=True, timeout=httpx2.Timeout(120, connect=10))
    except (ValueError, httpx2.InvalidURL) as error:
        raise InputError(
            gettext(
                "Weights cannot be downloaded through the proxy that ALL_PROXY, HTTPS_PROXY or "
                "HTTP_PROXY names; begin its address with http://, https:// or socks5://."
            )
        ) from error


def _fetch(url: str, path: Path, report: Callable[[float], None]) -> None:
    with _client() as client, client.stream("GET", url) as response:
        response.raise_for_status()
        total_bytes = int(response.headers.get("Content-Length", 0))
        with path.open("wb") as file:
            for chunk in response.iter_bytes(1 << 20):
                file.write(chunk)
                report(response.num_bytes_downloaded / total_bytes if total_bytes else 0)
            # Or a power cut could leave half a file under the final name.
            file.flush()
            os.fsync(file.fileno())


def _digest(source: Source, path: Path) -> str:
    content = path.read_bytes()
    if source.is_git_blob:
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
    return hashlib.sha256(content).hexdigest()
