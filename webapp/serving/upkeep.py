"""What the web process does beside serving, since only it has the uploads and the API's counts."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.db import connection

from webapp.actions.stations import apply_all_inboxes
from webapp.actions.uploads import store_uploads
from webapp.footage.upkeep import clear_up
from webapp.jobs.transient_errors import outlasting_errors
from webapp.keys.rates import store_counts
from webapp.storage.sqlite_log import overwrite_if_wanted


class Chore(NamedTuple):
    name: str
    step: Callable[[], object]
    pause_seconds: float
    # Each failure in a row doubles the pause, up to this.
    longest_pause_seconds: float


_CHORES = [
    Chore("Applying the stations' entries", apply_all_inboxes, 3, 3),
    Chore("Storing uploads", store_uploads, 3, 60),
    Chore("Clearing up", clear_up, 3, 60),
    Chore("Storing the API's counts", store_counts, 1, 1),
    Chore("Emptying SQLite's log", overwrite_if_wanted, 3, 3),
]


def repeat(chore: Chore, ended: threading.Event) -> None:
    pause_seconds = 0.0
    while not ended.wait(pause_seconds):
        pause_seconds = min(2 * (pause_seconds or chore.pause_seconds), chore.longest_pause_seconds)
        with outlasting_errors(chore.name):
            chore.step()
            pause_seconds = chore.pause_seconds
    connection.close()


@contextmanager
def keeping_up() -> Iterator[None]:
    """A thread for each chore, so that storing a large file does not hold up a deletion."""
    ended = threading.Event()
    for chore in _CHORES:
        threading.Thread(target=repeat, args=[chore, ended], daemon=True).start()
    try:
        yield
    finally:
        ended.set()
