"""When a camera believes that it filmed a file, and which files follow one another."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

import av

from ml import video
from ml.video.decoding import MAX_HOURS
from ml.video.source import Source, opened
from ml.video.tags import slowdown

# Apple's own tag has the true start and its zone; its `creation_time` may be minutes later.
_TAGS = ("com.apple.quicktime.creationdate", "creation_time", "date")
# A camera whose clock was never set starts from a year such as 1904, 1970 or 2000.
_EARLIEST = datetime(2005, 1, 1, tzinfo=UTC)
# Stamps are whole seconds.
_JOIN_SECONDS = 1.5


def camera_time(path: Source, zone: tzinfo) -> datetime | None:
    """Of the first frame. None if the file has no time of day, or one that cannot be true."""
    stamp, lateness = _stamp(path, zone)
    return stamp and stamp - lateness


def corrected(path: Source, zone: tzinfo, stored: datetime) -> datetime:
    """A stored start, put right if it is the file's closing stamp. Any other time is left alone."""
    stamp, lateness = _stamp(path, zone)
    return stored - lateness if stored == stamp else stored


def _stamp(path: Source, zone: tzinfo) -> tuple[datetime | None, timedelta]:
    """The time in the file's tags, and how long after the first frame the camera wrote it."""
    with opened(path) as (container, stream):
        tags = {key.lower(): value for key, value in container.metadata.items()}
        # Android stamps a file as it closes it. The header has the length even of a cut copy.
        is_closing = "com.android.version" in tags
        seconds = (container.duration or 0) / av.time_base / slowdown(stream) if is_closing else 0
    stamps = (_parsed(tags.get(tag, ""), zone) for tag in _TAGS)
    # Whole seconds, as the stamp has, and as a page's field for this time sends back.
    lateness = timedelta(seconds=round(min(max(seconds, 0), MAX_HOURS * 3600)))
    return next(filter(None, stamps), None), lateness


def _parsed(text: str, zone: tzinfo) -> datetime | None:
    try:
        stamp = datetime.fromisoformat(text)
    except ValueError:
        return None
    stamp = stamp if stamp.tzinfo else stamp.replace(tzinfo=zone)
    is_possible = _EARLIEST < stamp < datetime.now(UTC) + timedelta(days=1)
    return stamp if is_possible and re.search(r"[T ]\d\d:\d\d", text) else None


def follows(stamp_gap_seconds: float, first: video.VideoInfo, second: video.VideoInfo) -> bool:
    """Cameras stamp a file at its start or at its end, or give all parts of a take one stamp."""
    if (first.width, first.height) != (second.width, second.height):
        return False
    near = (abs(stamp_gap_seconds - info.seconds) <= _JOIN_SECONDS for info in (first, second))
    return stamp_gap_seconds == 0 or any(near)
