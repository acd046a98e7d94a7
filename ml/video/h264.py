"""Writing H.264 in an MP4 that any browser plays."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import av
import numpy as np

from ml.video import FPS


def write(
    frames: Iterable[np.ndarray | av.VideoFrame],
    size: tuple[int, int],
    path: Path,
    options: Mapping[str, str],
    tags: Mapping[str, str] | None = None,
    fps: int = FPS,
) -> None:
    """Arrays are RGB, `options` are x264's, and both sides of `size` must be even."""
    with av.open(path, "w", format="mp4", options={"movflags": "faststart"}) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream("libx264", fps, dict(options))
        stream.width, stream.height = size
        stream.pix_fmt = "yuv420p"
        # PyAV and OpenCV convert by BT.601, and browsers assume otherwise unless the file says so.
        stream.codec_context.colorspace = av.video.reformatter.Colorspace.ITU601
        for frame in frames:
            if isinstance(frame, np.ndarray):
                frame = av.VideoFrame.from_ndarray(frame, "rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
