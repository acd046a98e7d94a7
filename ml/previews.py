"""What people look at: small videos that any browser plays, and stills. None carries metadata."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import av
import cv2
import numpy as np

from ml import video
from ml.tracking.passages import Passage

LONG_SIDE = 854
_HIGHLIGHT_RGB = (255, 196, 0)


def with_box(rgb: np.ndarray, box_shares: np.ndarray) -> np.ndarray:
    left, top, right, bottom = np.round(box_shares * np.tile(rgb.shape[1::-1], 2)).astype(int)
    thickness = max(2, max(rgb.shape) // 300)
    return cv2.rectangle(rgb.copy(), (left, top), (right, bottom), _HIGHLIGHT_RGB, thickness)


def _spotlight_jpeg(rgb: np.ndarray, box_shares: np.ndarray) -> bytes:
    """A still with everything dimmed but one person."""
    left, top, right, bottom = np.round(box_shares * np.tile(rgb.shape[1::-1], 2)).astype(int)
    dimmed = rgb // 2
    dimmed[top:bottom, left:right] = rgb[top:bottom, left:right]
    return cv2.imencode(".jpg", with_box(dimmed, box_shares)[..., ::-1])[1].tobytes()


def stills(path: Path, info: video.VideoInfo, passages: Sequence[Passage]) -> list[bytes]:
    """For each passage, a JPEG of the middle of it with that person picked out."""
    if not passages:
        return []
    middles = [passage.start_frame + len(passage.boxes) // 2 for passage in passages]
    jpegs = [b""] * len(passages)
    frames = video.frames(path, info, info.scaled(LONG_SIDE), min(middles), max(middles) + 1)
    for number, rgb in enumerate(frames, start=min(middles)):
        for index, passage in enumerate(passages):
            if middles[index] == number:
                jpegs[index] = _spotlight_jpeg(rgb, passage.boxes[number - passage.start_frame])
    return jpegs


def write_video(frames: Iterable[np.ndarray], size: tuple[int, int], path: Path) -> None:
    """H.264 at 25 fps. Both sides of `size` must be even."""
    with av.open(path, "w", format="mp4", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("libx264", video.FPS, {"preset": "superfast", "crf": "26"})
        stream.width, stream.height = size
        stream.pix_fmt = "yuv420p"
        # PyAV converts by BT.601, and browsers assume otherwise unless the file says so.
        stream.codec_context.colorspace = av.video.reformatter.Colorspace.ITU601
        for rgb in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode())
