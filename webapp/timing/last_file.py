"""The readings of the latest file, so that importing it does not repeat its preview's."""

import hashlib
import threading
from collections.abc import Callable, Hashable

from ml.timing import TimingFile

# A file has names and phone numbers, and so is not held in memory beyond its preview.
_KEPT_SECONDS = 300
_MOST_READINGS = 4

_lock = threading.Lock()
_digest = b""
_readings: dict[Hashable, TimingFile] = {}
_expiry: threading.Timer | None = None


def kept_reading(content: bytes, key: Hashable, read: Callable[[], TimingFile]) -> TimingFile:
    """`key` names all else that the reading depends on. Nobody may change what is returned."""
    global _digest, _expiry
    digest = hashlib.sha256(content).digest()
    with _lock:
        if digest == _digest and key in _readings:
            return _readings[key]
    reading = read()
    with _lock:
        if digest != _digest or len(_readings) >= _MOST_READINGS:
            _readings.clear()
        if _expiry:
            _expiry.cancel()
        _digest, _readings[key], _expiry = digest, reading, threading.Timer(_KEPT_SECONDS, forget)
        _expiry.daemon = True
        _expiry.start()
    return reading


def forget() -> None:
    with _lock:
        _readings.clear()
        if _expiry:
            _expiry.cancel()
