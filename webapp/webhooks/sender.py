"""The threads that send webhooks. In a job queue, an alarm could wait behind a model's training."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from django.db import connection

from webapp.jobs.transient_errors import outlasting_errors
from webapp.webhooks import outbox
from webapp.webhooks.overdue import announce_overdue

_POLL_SECONDS = 1
_SWEEP_SECONDS = 60
_MOST_SENDERS = 16


def _run(step: Callable[[], object]) -> None:
    with outlasting_errors("A webhook step"):
        step()


def _deliver(webhook_id: int) -> None:
    _run(partial(outbox.deliver_due, webhook_id))
    connection.close()


def _start_senders(senders: dict[int, threading.Thread]) -> None:
    """One for each webhook, so that a receiver which hangs holds up only its own messages."""
    for webhook_id in [pk for pk, thread in senders.items() if not thread.is_alive()]:
        del senders[webhook_id]
    for webhook_id in list(outbox.webhooks_due() - senders.keys())[: _MOST_SENDERS - len(senders)]:
        senders[webhook_id] = threading.Thread(target=_deliver, args=[webhook_id], daemon=True)
        senders[webhook_id].start()


def _keep_delivering(stopping: threading.Event) -> None:
    senders: dict[int, threading.Thread] = {}
    next_sweep = 0.0
    while not stopping.wait(_POLL_SECONDS):
        if time.monotonic() >= next_sweep:
            next_sweep = time.monotonic() + _SWEEP_SECONDS
            _run(announce_overdue)
            _run(outbox.forget_old)
        _run(partial(_start_senders, senders))
    connection.close()


@contextmanager
def delivering() -> Iterator[None]:
    """For the web process alone: a worker's machine may have no way to reach the receivers."""
    stopping = threading.Event()
    threading.Thread(target=_keep_delivering, args=[stopping], daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
