"""The archive as a file: a zip whose manifest gives the size and hash of every other member."""

import hashlib
import io
import json
import stat
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, Annotated, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from django.utils import timezone
from pydantic import BaseModel, Field, StrictInt, StrictStr, ValidationError
from pydantic_core import from_json

from ml.errors import InputError
from ml.progress import Progress

FORMAT, MANIFEST = "splitsight-race", "manifest.json"
# docs/reference/backups.md says when to raise this.
VERSION = 3
OLDEST_VERSION = 2

MAX_MEMBERS = 500_000
MAX_ROWS = 20_000_000
MAX_LINE_BYTES = 16 * 1024**2
MAX_BINARY_BYTES = 500 * 1024**2
MAX_NESTING = 20
# Tables shrink to about a twentieth, and footage not at all.
MAX_EXPANSION = 200
_FREE_EXPANSION_BYTES = 64 * 1024**2
_INDEX_BYTES_A_MEMBER, _MANIFEST_BYTES_A_MEMBER = 100, 200
CHUNK_BYTES = 1024**2

# What `zipfile` raises for a damaged file. The RuntimeError is for an encrypted member.
_ZIP_FAULTS = (BadZipFile, EOFError, OSError, OverflowError, RuntimeError, ValueError)


class Refused(InputError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"Nothing was imported: {cause}.")


class Damaged(Refused):
    def __init__(self, cause: str) -> None:
        super().__init__(f"the archive is damaged ({cause}); copy or export it again")


class Content(BaseModel):
    bytes: StrictInt
    sha256: StrictStr


class Manifest(BaseModel):
    version: StrictInt
    rows: dict[str, Annotated[StrictInt, Field(ge=0)]]
    members: dict[str, Content]


def rows_member(table: str) -> str:
    return f"tables/{table}.jsonl"


def binary_member(table: str) -> str:
    return f"tables/{table}.bin"


def file_member(number: int) -> str:
    return f"files/{number}"


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, CHUNK_BYTES), b"")


def quoted(text: object) -> str:
    """A stranger's text, short and safe to print."""
    return ascii(text)[:100]


class Member(NamedTuple):
    name: str
    chunks: Iterable[bytes]


class _Pipe(io.RawIOBase):
    """It cannot seek, so `zipfile` writes from front to back."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, chunk: Any) -> int:
        self._chunks.append(bytes(chunk))
        return len(chunk)

    def drain(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)


def zipped(members: Iterable[Member], rows: dict[str, int]) -> Iterator[bytes]:
    """The manifest and the zip's index come last, so that half an archive never opens."""
    pipe, contents, now = _Pipe(), {}, timezone.now()

    def entry(name: str) -> IO[bytes]:
        info = ZipInfo(name, now.timetuple()[:6])
        info.compress_type = ZIP_STORED if name.startswith("files/") else ZIP_DEFLATED
        return archive.open(info, "w", force_zip64=True)

    with ZipFile(pipe, "w") as archive:
        for name, chunks in members:
            digest, size_bytes = hashlib.sha256(), 0
            with entry(name) as target:
                for chunk in chunks:
                    digest.update(chunk)
                    size_bytes += target.write(chunk)
                    yield pipe.drain()
            contents[name] = {"bytes": size_bytes, "sha256": digest.hexdigest()}
        about = {"format": FORMAT, "version": VERSION, "exported_at": now.isoformat()}
        with entry(MANIFEST) as target:
            target.write(json.dumps(about | {"rows": rows, "members": contents}).encode())
    yield pipe.drain()


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*_ZIP_FAULTS, struct.error, zlib.error) as error:
        raise Damaged(f"{what} cannot be read") from error


def _too_many_members() -> Refused:
    return Refused(f"the archive holds more than {MAX_MEMBERS:,} files")


class _Guarded(io.BufferedReader):
    """`zipfile` reads the whole index in one call, before its entries can be counted."""

    has_index = False

    def read(self, size: int | None = -1) -> bytes:
        if not self.has_index and (size or 0) > MAX_MEMBERS * _INDEX_BYTES_A_MEMBER:
            raise _too_many_members()
        return super().read(size)


class Reader:
    """An archive whose index and manifest agree. No name in it is ever used as a path."""

    def __init__(self, archive: ZipFile, size_bytes: int) -> None:
        self._archive = archive
        entries = self._entries(size_bytes)
        self.manifest = self._manifest(entries)
        for name, content in self.manifest.members.items():
            if name not in entries:
                raise Damaged(f"{quoted(name)} is missing")
            if entries.pop(name).file_size != content.bytes:
                raise Damaged(f"{quoted(name)} has the wrong size")
        if entries:
            raise Damaged(f"its manifest does not list {quoted(min(entries))}")
        if sum(self.manifest.rows.values()) > MAX_ROWS:
            raise Refused(f"the archive holds more than {MAX_ROWS:,} rows")

    def _entries(self, size_bytes: int) -> dict[str, ZipInfo]:
        entries: dict[str, ZipInfo] = {}
        if len(self._archive.infolist()) > MAX_MEMBERS:
            raise _too_many_members()
        for info in self._archive.infolist():
            # It knows both kinds of slash, and drives.
            name, path = info.orig_filename, PureWindowsPath(info.orig_filename)
            if path.anchor or ".." in path.parts or stat.S_ISLNK(info.external_attr >> 16):
                raise Refused(f"the archive holds a path outside itself, {quoted(name)}")
            if name in entries or name != info.filename:
                raise Damaged(f"{quoted(name)} is there twice, or has a broken name")
            if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise Damaged(f"{quoted(name)} is packed in an unknown way")
            if not name.endswith("/"):
                entries[name] = info
        allowed_bytes = max(_FREE_EXPANSION_BYTES, MAX_EXPANSION * size_bytes)
        if sum(info.file_size for info in entries.values()) > allowed_bytes:
            raise Refused(f"the archive unpacks to more than {MAX_EXPANSION} times its size")
        return entries

    def _manifest(self, entries: dict[str, ZipInfo]) -> Manifest:
        info = entries.pop(MANIFEST, None)
        if info is None:
            raise Refused(f"the file has no {MANIFEST}, so it is damaged or no race's archive")
        if info.file_size > CHUNK_BYTES + _MANIFEST_BYTES_A_MEMBER * len(entries):
            raise Damaged("its manifest is too long")
        with _reading("its manifest"):
            fields = from_json(self._archive.read(info))
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise Refused("the file is not an archive that export_race wrote")
        version = fields.get("version")
        if type(version) is not int or version < 1:
            raise Damaged("its manifest gives no version")
        if version > VERSION:
            raise Refused(
                f"the archive is from a newer version of Splitsight (format {quoted(version)},"
                f" where this one reads up to {VERSION}); upgrade Splitsight first"
            )
        if version < OLDEST_VERSION:
            raise Refused(
                f"the archive is in format {version}, from before the first release of Splitsight;"
                " upgrade the site that wrote it, and export the race again"
            )
        try:
            return Manifest.model_validate(fields)
        except ValidationError as error:
            raise Damaged("its manifest is malformed") from error

    def open(self, name: str) -> IO[bytes]:
        if name not in self.manifest.members:
            raise Damaged(f"{name} is missing")
        return self._archive.open(name)

    def check_hashes(self, progress: Progress) -> None:
        members, done_bytes = self.manifest.members, 0
        total_bytes = sum(content.bytes for content in members.values()) or 1
        for name, content in members.items():
            digest, end_bytes = hashlib.sha256(), done_bytes + content.bytes
            with _reading(quoted(name)), self.open(name) as file:
                for chunk in chunks_of(file):
                    digest.update(chunk)
                    done_bytes += len(chunk)
                    progress("Checking the archive", done_bytes / total_bytes)
            if digest.hexdigest() != content.sha256 or done_bytes != end_bytes:
                raise Damaged(f"{quoted(name)} does not have the hash that its manifest gives")


@contextmanager
def opened(path: Path) -> Iterator[Reader]:
    if not path.is_file():
        raise Refused(f"there is no file {path}")
    try:
        file = _Guarded(io.FileIO(path))
    except OSError as error:
        raise Refused(f"{path} cannot be opened ({error.strerror})") from error
    with file:
        with _reading("it is cut short or no zip file, and its index"):
            archive = ZipFile(file)
        file.has_index = True
        with archive:
            yield Reader(archive, path.stat().st_size)
