"""What people look at: small videos that any browser plays, and stills. None carries metadata."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np

from ml import video
from ml.encoders.masking import SIDE, framed, mask
from ml.tracking.passages import Passage
from ml.tracking.tracks import heights
from ml.tracking.trails import Trail, covered
from ml.video import h264
from ml.video.source import Source, opened

LONG_SIDE = 854
_PORTRAIT_PX = 240
_HIGHLIGHT_RGB = (255, 196, 0)


class Cut(NamedTuple):
    # A JPEG of the person at their nearest.
    still: bytes
    # MP4s: with the track drawn on the picture, and as the backbone sees it.
    video: bytes
    masked_video: bytes


def shown_frames(
    source: Source, info: video.VideoInfo, start: int, stop: int, hidden: Sequence[Trail]
) -> Iterator[np.ndarray]:
    """At the previews' size, with the people in `hidden` painted over."""
    frames = video.frames(source, info, info.scaled(LONG_SIDE), start, stop, quickly=True)
    return (covered(rgb, number / video.FPS, hidden) for number, rgb in enumerate(frames, start))


def with_box(rgb: np.ndarray, box_shares: np.ndarray) -> np.ndarray:
    left, top, right, bottom = np.round(box_shares * np.tile(rgb.shape[1::-1], 2)).astype(int)
    thickness = max(2, max(rgb.shape) // 300)
    return cv2.rectangle(rgb.copy(), (left, top), (right, bottom), _HIGHLIGHT_RGB, thickness)


def jpeg(rgb: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", rgb[..., ::-1])[1].tobytes()


def _portrait_jpeg(rgb: np.ndarray, box_shares: np.ndarray) -> bytes:
    """One person in their box, with just enough around them to know them by."""
    limits = np.array(rgb.shape[1::-1])
    box = box_shares * np.tile(limits, 2)
    width, height = box[2:] - box[:2]
    sides = np.minimum(max(1.25 * height, 1.5 * width, 32) * np.array([0.75, 1]), limits)
    left, top = np.clip((box[:2] + box[2:] - sides) / 2, 0, limits - sides).astype(int)
    crop = rgb[top : top + int(sides[1]), left : left + int(sides[0])]
    scale = _PORTRAIT_PX / len(crop)
    within = (box - (left, top, left, top)) / np.tile(crop.shape[1::-1], 2)
    return jpeg(with_box(cv2.resize(crop, None, fx=scale, fy=scale), within))


def _clearest(box_shares: np.ndarray) -> int:
    """Where the person is largest while wholly in the picture. The middle may be an occlusion."""
    is_whole = (box_shares[:, :2] > 0.02).all(1) & (box_shares[:, 2:] < 0.98).all(1)
    return int(np.argmax(heights(box_shares) + is_whole))


def stills(
    path: Source, info: video.VideoInfo, passages: Sequence[Passage], hidden: Sequence[Trail] = ()
) -> list[bytes]:
    """For each passage, a JPEG of its clearest moment with that person picked out."""
    if not passages:
        return []
    moments = [passage.start_frame + _clearest(passage.boxes) for passage in passages]
    jpegs = [b""] * len(passages)
    frames = shown_frames(path, info, min(moments), max(moments) + 1, hidden)
    for number, rgb in enumerate(frames, start=min(moments)):
        for index, passage in enumerate(passages):
            if moments[index] == number:
                jpegs[index] = _portrait_jpeg(rgb, passage.boxes[number - passage.start_frame])
    return jpegs


def mp4(frames: Iterable[np.ndarray], size: tuple[int, int], quality: int = 26) -> bytes:
    """At 25 fps. Both sides of `size` must be even. `quality` is x264's, where less is better."""
    # FFmpeg needs a real file in order to move the index to its front.
    with TemporaryDirectory() as folder:
        path = Path(folder, "preview.mp4")
        h264.write(frames, size, path, {"preset": "superfast", "crf": str(quality), "g": "50"})
        return path.read_bytes()


def poster(source: Source) -> bytes:
    """A JPEG from about the middle of one of these videos."""
    with opened(source) as (container, stream):
        container.seek((container.duration or 0) * 2 // 3)
        return jpeg(next(container.decode(stream)).to_ndarray(format="rgb24"))


def cut(
    source: Source, info: video.VideoInfo, passage: Passage, hidden: Sequence[Trail] = ()
) -> Cut:
    """All of a passage's previews, from one decoding of it."""
    size, nearest, portrait = info.scaled(LONG_SIDE), _clearest(passage.boxes), b""
    small_size, small = info.scaled(LONG_SIDE // 2, SIDE), []

    def boxed() -> Iterator[np.ndarray]:
        nonlocal portrait
        frames = shown_frames(source, info, passage.start_frame, passage.stop_frame, hidden)
        for index, (rgb, box) in enumerate(zip(frames, passage.boxes, strict=True)):
            if index == nearest:
                portrait = _portrait_jpeg(rgb, box)
            small.append(cv2.resize(rgb, small_size))
            yield with_box(rgb, box)

    with_track = mp4(boxed(), size)
    masked = mask(*framed(small, passage.boxes, small_size), "sb")
    return Cut(portrait, with_track, mp4(masked.frames, (SIDE, SIDE)))
