"""Everyone's track in a stream of frames."""

from collections.abc import Iterable

import numpy as np

from ml import video
from ml.encoders.masking import SIDE
from ml.threads import mapped_ahead
from ml.tracking import appearance
from ml.tracking.bytetrack import Detections, bytetrack
from ml.tracking.detection import Detector
from ml.tracking.stitching import stitch
from ml.tracking.tracks import Track
from ml.video.source import Source


def working_size(info: video.VideoInfo, detector: Detector) -> tuple[int, int]:
    """The smallest frame that serves both the detector and the backbone: one decode feeds both."""
    return info.scaled(detector.long_side, SIDE)


def detect(number: int, seconds: float, rgb: np.ndarray, detector: Detector) -> Detections:
    boxes = detector(rgb)
    boxes = boxes[(boxes[:, 2:4] - boxes[:, :2] >= 1).all(axis=1)]
    return Detections(number, seconds, rgb.shape[1], boxes, appearance.colours(rgb, boxes))


def track_people(
    frames: Iterable[tuple[int, float, np.ndarray]], size: tuple[int, int], detector: Detector
) -> list[Track]:
    """`frames` gives each frame's number, seconds and pixels."""
    detections = mapped_ahead(lambda frame: detect(*frame, detector), frames)
    return stitch(bytetrack(detections, detector.confident_score), size[0])


def motchallenge_rows(path: Source, info: video.VideoInfo, detector: Detector) -> np.ndarray:
    """Frame, id, left, top, width, height and score, in the upright source's frames and pixels."""
    size = working_size(info, detector)
    numbered = enumerate(video.source_frames(path, info, size), start=1)
    tracks = track_people(
        ((number, seconds, rgb) for number, (seconds, rgb) in numbered), size, detector
    )
    to_source = np.tile(np.divide((info.source_width, info.source_height), size), 2)
    blocks = [np.empty((0, 7))]
    for identity, track in enumerate(tracks, start=1):
        boxes = track.filled_boxes() * to_source
        scores = np.interp(track.span, track.frames, track.scores)
        identities = np.full(len(boxes), identity)
        blocks.append(
            np.c_[track.span, identities, boxes[:, :2], boxes[:, 2:] - boxes[:, :2], scores]
        )
    rows = np.vstack(blocks)
    return rows[np.argsort(rows[:, 0], kind="stable")]
