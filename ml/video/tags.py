"""What a camera's tags say about how its pictures are to be read."""

from contextlib import suppress
from itertools import islice, pairwise
from statistics import median

import av
import numpy as np
from av.sidedata.sidedata import Type

# Android tags ordinary video with its capture rate too, and in poor light delivers far fewer frames
# than that. Only a rate outside this range is slow motion or a time-lapse.
_ORDINARY_FPS = (12, 80)
_CAPTURE_FPS = (0.001, 10_000)
# The comment in every video that the simulator writes.
SIMULATED = "Simulated by Splitsight"


def slowdown(stream: av.VideoStream) -> float:
    """Seconds of playing for each second that was filmed: 8 for 240 fps that plays at 30."""
    capture_fps = 0.0
    with suppress(ValueError):
        capture_fps = float(stream.container.metadata.get("com.android.capture.fps", ""))
    is_ordinary = _ORDINARY_FPS[0] <= capture_fps <= _ORDINARY_FPS[1]
    if is_ordinary or not _CAPTURE_FPS[0] <= capture_fps <= _CAPTURE_FPS[1]:
        return 1
    stamps = [entry.timestamp for entry in islice(stream.index_entries, 1000)]
    gaps = [later - earlier for earlier, later in pairwise(stamps) if later > earlier]
    if not gaps or not stream.time_base:
        return 1
    playing_fps = 1 / float(median(gaps) * stream.time_base)
    # Some phones keep true timestamps, and leave the slowing to their own player.
    is_retimed = _ORDINARY_FPS[0] <= playing_fps <= _ORDINARY_FPS[1]
    return capture_fps / round(playing_fps) if is_retimed else 1


def is_mirrored(frame: av.VideoFrame) -> bool:
    """FFmpeg's rotation does not tell: for a left-right flip it is 180°."""
    side_data = frame.side_data.get(Type.DISPLAYMATRIX)
    if side_data is None:
        return False
    a, b, _, c, d = np.frombuffer(bytes(side_data), np.int32)[:5].tolist()
    return a * d - b * c < 0
