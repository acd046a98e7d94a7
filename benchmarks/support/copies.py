"""Copies of a video that differ from it in ways that must not matter."""

from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av

from ml import video


class Change(NamedTuple):
    dropped_frames: int = 0
    cropped_px: tuple[int, int] = (0, 0)
    crf: int = 18
    speed: float = 1.0


CHANGES = {
    "trimmed": Change(dropped_frames=2),
    "cropped": Change(cropped_px=(4, 2)),
    "encoded again": Change(crf=28),
    "a tenth faster": Change(speed=1.1),
}
_TICKS_PER_SECOND = 90_000


def write_copy(source: Path, change: Change, path: Path) -> None:
    """Every frame that is kept keeps its own timestamp, divided by the speed."""
    info = video.probe(source)
    left, top = change.cropped_px
    frames = enumerate(video.source_frames(source, info, (info.width, info.height)))
    with av.open(path, "w", format="mp4") as container:
        options = {"preset": "superfast", "crf": str(change.crf), "threads": "1"}
        stream = container.add_stream("libx264", options=options)
        stream.width, stream.height = info.width - left, info.height - top
        stream.codec_context.time_base = Fraction(1, _TICKS_PER_SECOND)
        for number, (seconds, rgb) in frames:
            if number <= change.dropped_frames:
                first_seconds = seconds
            if number >= change.dropped_frames:
                frame = av.VideoFrame.from_ndarray(rgb[top:, left:], "rgb24")
                frame.pts = round((seconds - first_seconds) / change.speed * _TICKS_PER_SECOND)
                frame.time_base = Fraction(1, _TICKS_PER_SECOND)
                container.mux(stream.encode(frame))
        container.mux(stream.encode())
