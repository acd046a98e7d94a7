"""Reading and writing video."""

from ml.video.decoding import (
    FPS,
    Frame,
    VideoInfo,
    decoded,
    frames,
    probe,
    source_frame_seconds,
    source_frames,
)

__all__ = [
    "FPS",
    "Frame",
    "VideoInfo",
    "decoded",
    "frames",
    "probe",
    "source_frame_seconds",
    "source_frames",
]
