"""Limiting each key's requests, without making a request write.

A web process counts in memory. Its upkeep adds the counts to the key's row, through which the
processes share one limit.
"""

import threading
from dataclasses import dataclass
from datetime import timedelta
from time import monotonic

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from webapp.keys.models import Key

_WINDOW_SECONDS = 60


@dataclass
class _Window:
    started_at: float
    count: int = 0
    unstored_count: int = 0


# By the key's hash.
_windows: dict[str, _Window] = {}
_lock = threading.Lock()


def _shared_seconds_left(key: Key) -> float:
    """A window that starts in the future is over too: the clock has been set back."""
    age_seconds = (timezone.now() - key.counted_since).total_seconds() if key.counted_since else -1
    return _WINDOW_SECONDS - age_seconds if 0 <= age_seconds < _WINDOW_SECONDS else 0


def admit(key: Key) -> float | None:
    """Counts a request of a key that was just read, or returns the seconds that it must wait."""
    limit, shared_seconds = settings.API_REQUESTS_PER_MINUTE, _shared_seconds_left(key)
    with _lock:
        now, own = monotonic(), _windows.get(key.sha256)
        if own is None or now - own.started_at >= _WINDOW_SECONDS:
            own = _windows[key.sha256] = _Window(now)
        if shared_seconds and key.request_count + own.unstored_count >= limit:
            return shared_seconds
        if own.count >= limit:
            return own.started_at + _WINDOW_SECONDS - now
        own.count += 1
        own.unstored_count += 1
    return None


def store_counts() -> None:
    """Also notes when each key was last used."""
    with _lock:
        counted = [(sha256, own) for sha256, own in _windows.items() if own.unstored_count]
    for sha256, own in counted:
        with _lock:
            count, own.unstored_count = own.unstored_count, 0
        now, row = timezone.now(), Key.objects.filter(sha256=sha256)
        current = row.filter(counted_since__range=(now - timedelta(seconds=_WINDOW_SECONDS), now))
        if not current.update(request_count=F("request_count") + count, used_at=now):
            row.update(counted_since=now, request_count=count, used_at=now)
