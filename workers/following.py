"""Keeping up with a camera: one thread reads its stream, and another stores what has come."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

import av
from django.db import connection

from ml.errors import InputError
from ml.live import rtsp, takes
from ml.live.rtsp import StreamError, Trouble
from webapp.actions.core import Gone
from webapp.actions.live import add_piece, report_trouble
from webapp.jobs.transient_errors import outlasting_errors
from webapp.live.models import LiveCamera
from webapp.live.state import trouble_sentence
from webapp.races.models import Race

News = takes.Piece | Trouble
# Ten minutes of footage wait in memory while the database or the storage is away.
_MOST_WAITING = 600 // takes.PIECE_SECONDS
_AGAIN_SECONDS = 1
# Some cameras lock an account after a few wrong passwords in quick succession.
_AFTER_REFUSAL_SECONDS = 60
_LAST_WAIT_SECONDS = 10


def news_from(address: str) -> Iterator[News]:
    """For ever, over one connection after another."""
    while True:
        try:
            yield from takes.pieces(rtsp.packets(address))
        except StreamError as error:
            yield error.trouble
            is_refused = error.trouble == Trouble.PASSWORD
            time.sleep(_AFTER_REFUSAL_SECONDS if is_refused else _AGAIN_SECONDS)
        except av.FFmpegError:
            # The muxer has refused it, as it does a stream whose size is not known yet.
            yield Trouble.NO_VIDEO
            time.sleep(_AGAIN_SECONDS)


def follow(race: Race, live: LiveCamera, news: Iterable[News], say: Callable[[str], None]) -> None:
    """Until the news ends, or Ctrl-C. Raises InputError if the race or the camera is deleted."""
    said = ""
    with _storing(race, live) as store:
        for each in news:
            store(each)
            line = trouble_sentence(each) if isinstance(each, Trouble) else "Footage is coming."
            if line != said:
                say(said := line)


@contextmanager
def _storing(race: Race, live: LiveCamera) -> Iterator[Callable[[News], None]]:
    waiting: queue.Queue[News] = queue.Queue(_MOST_WAITING)
    thread = threading.Thread(target=_store_all, args=(race, live, waiting), daemon=True)

    def store(news: News) -> None:
        while thread.is_alive():
            with suppress(queue.Full):
                return waiting.put(news, timeout=_AGAIN_SECONDS)
        raise InputError("The race or the camera's place has been deleted.")

    thread.start()
    try:
        yield store
    finally:
        with suppress(queue.Full):
            waiting.put_nowait(Trouble.SWITCHED_OFF)
        thread.join(_LAST_WAIT_SECONDS)


def _store_all(race: Race, live: LiveCamera, waiting: queue.Queue[News]) -> None:
    with suppress(Gone):
        while True:
            news = waiting.get()
            while not _stored(race, live, news):
                time.sleep(_AGAIN_SECONDS)
            if news == Trouble.SWITCHED_OFF:
                break
    connection.close()


def _stored(race: Race, live: LiveCamera, news: News) -> bool:
    """False if it is worth another try."""
    refusal = None
    with outlasting_errors("Storing live footage"):
        try:
            if isinstance(news, Trouble):
                report_trouble(live, news)
            else:
                add_piece(race, live, news)
            return True
        except InputError as error:
            refusal = error
    if isinstance(refusal, Gone):
        raise refusal
    return refusal is not None
