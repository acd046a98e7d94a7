"""Entries that a phone has been told are safe, and that are not in the database yet.

Each request's entries are one file in the data folder. Writing it needs no database lock, so a
long import or an erasure never keeps a station waiting.
"""

import logging
import secrets
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from pydantic import TypeAdapter, ValidationError

from ml.timing.passings import Passing
from webapp.storage.disk import make_folder, sync

logger = logging.getLogger(__name__)

_HELD_UP_SECONDS = 10
_ABANDONED_SECONDS = 60


# What an entry's `side` may be, beside "in" and "out".
DROP, ANSWER, CLOSE, REOPEN = "drop", "answer", "close", "reopen"


@dataclass(frozen=True)
class Typed:
    key: str
    bib: str
    side: str
    at: datetime  # by the server's clock
    taken_back: bool = False
    race_id: int | None = None  # where the volunteer chose between two runners with this bib
    reason: str = ""  # of a drop
    answer: str = ""  # to a check
    note: str = ""  # with either
    point_ids: tuple[int, ...] = ()  # to close or reopen; none stands for all at the place


@dataclass(frozen=True)
class Batch:
    race_id: int
    place_id: int
    entries: list[Typed]
    user_id: int | None
    caller: Any  # for the audit trail
    contact_at: datetime | None  # set if the page that sent it is open at this place
    # What a timing feed sent. Such a batch has no race, place or entries.
    feed_id: str = ""
    passings: tuple[Passing, ...] = ()
    refusal: Any = ""


_JSON = TypeAdapter(Batch)


def _folder() -> Path:
    return settings.HOME_DIR / "inbox"


def put(event_id: int, batch: Batch) -> None:
    """When this returns, the batch outlasts a power cut."""
    sender = f"{batch.race_id}.{batch.place_id}.{zlib.crc32(repr(batch.caller).encode()):x}"
    part = (
        make_folder(_folder()) / f"{event_id}-{sender}-{time.time_ns()}{secrets.token_hex(4)}.part"
    )
    try:
        part.write_bytes(_JSON.dump_json(batch))
        sync(part)
        part.rename(part.with_suffix(".json"))
    finally:
        part.unlink(missing_ok=True)
    sync(_folder())


def waiting(event_id: int) -> list[list[Path]]:
    """The event's files: a list for each sender, oldest first."""
    by_sender: dict[str, list[Path]] = {}
    for path in sorted(_folder().glob(f"{event_id}-*.json")):
        by_sender.setdefault(path.name.split("-")[1], []).append(path)
    return list(by_sender.values())


def waiting_event_ids() -> set[int]:
    return {int(path.name.partition("-")[0]) for path in _folder().glob("[0-9]*-*.json")}


def is_held_up(event_id: int) -> bool:
    """Whether something has waited for longer than storing it takes."""
    paths = _folder().glob(f"{event_id}-*.json")
    return any(_age_seconds(path) > _HELD_UP_SECONDS for path in paths)


def _age_seconds(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return 0


def read(paths: list[Path]) -> list[Batch]:
    """Without those that another thread has stored and removed meanwhile, or that are damaged."""
    batches = []
    for path in paths:
        with suppress(FileNotFoundError):
            try:
                batches.append(_JSON.validate_json(path.read_bytes()))
            except ValidationError:
                # Left in place, it would hold up its sender's later entries for ever.
                kept = path.rename(path.with_suffix(".damaged"))
                logger.error("A station's entries could not be read, and are kept in %s", kept)
    return batches


def remove(paths: list[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)


def remove_abandoned() -> None:
    """Those that a killed process had half written. No phone was told that they were safe."""
    remove([path for path in _folder().glob("*.part") if _age_seconds(path) > _ABANDONED_SECONDS])
