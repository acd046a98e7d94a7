"""A key's requests are counted in its row, so that all web processes share one limit."""

import threading
from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from webapp.keys.models import Key

_MINUTE = timedelta(minutes=1)
# Counting each at once would make every read a write. A process holds back this share of the
# limit at most, which is how far each further process can let a key overshoot.
_SHARE_HELD_BACK = 0.02

_held_back: Counter[str] = Counter()
_lock = threading.Lock()


def admit(key: Key) -> float | None:
    """Counts a request of a key that was just read, or returns the seconds that it must wait."""
    now, limit = timezone.now(), settings.API_REQUESTS_PER_MINUTE
    left = key.counted_since + _MINUTE - now if key.counted_since else timedelta()
    with _lock:
        if left > timedelta() and key.request_count + _held_back[key.sha256] >= limit:
            return left.total_seconds()
        _held_back[key.sha256] += 1
        if _held_back[key.sha256] < limit * _SHARE_HELD_BACK:
            return None
        count = _held_back.pop(key.sha256)
    own = Key.objects.filter(pk=key.pk)
    if not own.filter(counted_since__gt=now - _MINUTE).update(
        request_count=F("request_count") + count
    ):
        own.update(counted_since=now, request_count=count)
    return None
