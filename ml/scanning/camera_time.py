"""When a camera believes that it filmed a file, and which files follow one another."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from ml import video
from ml.video.source import Source, opened

# Apple's own tag has the true start and its zone; its `creation_time` may be minutes later.
_TAGS = ("com.apple.quicktime.creationdate", "creation_time", "date")
# A camera whose clock was never set starts from a year such as 1904, 1970 or 2000.
_EARLIEST = datetime(2005, 1, 1, tzinfo=UTC)
# Stamps are whole seconds.
_JOIN_SECONDS = 1.5


def camera_time(path: Source, zone: tzinfo) -> datetime | None:
    """None if the file has no time of day, or one that cannot be true."""
    with opened(path) as (container, _):
        tags = {key.lower(): value for key, value in container.metadata.items()}
    for text in (tags.get(tag, "") for tag in _TAGS):
        try:
            stamp = datetime.fromisoformat(text)
        except ValueError:
            continue
        stamp = stamp if stamp.tzinfo else stamp.replace(tzinfo=zone)
        if re.search(r"[T ]\d\d:\d\d", text) and _EARLIEST < stamp < datetime.now(UTC) + timedelta(
            1
        ):
            return stamp
    return None


def follows(stamp_gap_seconds: float, first: video.VideoInfo, second: video.VideoInfo) -> bool:
    """Cameras stamp a file at its start or at its end, or give all parts of a take one stamp."""
    if (first.width, first.height) != (second.width, second.height):
        return False
    near = (abs(stamp_gap_seconds - info.seconds) <= _JOIN_SECONDS for info in (first, second))
    return stamp_gap_seconds == 0 or any(near)
