"""Scanning one part of a recording. Parts depend on nothing but the file, so any worker can."""

import io
import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ml import video
from ml.language import gettext
from ml.progress import Progress, no_progress
from ml.scanning.motion import Motion, Spots
from ml.scanning.untangling import untangled
from ml.threads import core_count
from ml.tracking.bytetrack import Detections, bytetrack
from ml.tracking.camera import CameraPath
from ml.tracking.detection import Detector
from ml.tracking.people import detect, working_size
from ml.tracking.tracks import Track
from ml.video.source import Source

PART_SECONDS = 120
# The detector runs on every sample until this long after anyone last moved.
_AWAKE_SECONDS = 1.5
# In between it looks at unusual motion at once, and at the scene's usual motion now and then.
_UNUSUAL_LOOK_SECONDS = 0.3
_USUAL_LOOK_SECONDS = 3.0
# Samples held back, so that a track starts before the look that noticed it.
_HELD_SAMPLES = 4
_LEAST_LOST_SECONDS = 1.5

Span = tuple[float, float]


@dataclass(frozen=True)
class Part:
    """What was seen. Times and frames count from the file's start, boxes are in working pixels."""

    start_frame: int
    size: tuple[int, int]
    # Not yet stitched: the rest of a piece may lie in another part.
    pieces: list[Track]
    # See `CameraPath.drift`; one row for each of the part's frames.
    drift: np.ndarray
    lost: list[Span]


def part_count(info: video.VideoInfo) -> int:
    return math.ceil(info.frame_count / (PART_SECONDS * video.FPS))


def scan_part(
    path: Source,
    info: video.VideoInfo,
    index: int,
    detector: Detector,
    progress: Progress = no_progress,
) -> Part:
    start = index * PART_SECONDS * video.FPS
    numbers = range(start, min(start + PART_SECONDS * video.FPS, info.frame_count))
    lookout = _Lookout(path, info, numbers, detector, progress)
    with ThreadPoolExecutor(core_count()) as pool:
        detections = list(lookout.detections(pool))
    pieces = untangled(bytetrack(detections, detector.confident_score), detections)
    drift = lookout.camera.drift(pieces, numbers.stop, numbers.start)
    return Part(start, lookout.size, pieces, drift, lookout.lost)


class _Look(NamedTuple):
    rgb: np.ndarray
    seen: Future[Detections]


class _Lookout:
    """Runs the detector while people move, and dozes while they do not."""

    def __init__(
        self,
        path: Source,
        info: video.VideoInfo,
        numbers: range,
        detector: Detector,
        progress: Progress,
    ) -> None:
        self.size = working_size(info, detector)
        self.camera = CameraPath()
        self.lost: list[Span] = []
        self._numbers, self._detector, self._progress = numbers, detector, progress
        self._spots, self._awake, self._moved_seconds = Spots(), True, numbers.start / video.FPS
        self._decoded = partial(video.decoded, path, info, numbers.start / video.FPS)

    def detections(self, pool: Executor) -> Iterator[Detections]:
        motion = Motion()
        held: deque[video.Frame] = deque(maxlen=_HELD_SAMPLES)
        looked_seconds = self._moved_seconds
        # While awake, no look depends on the one before, so they run side by side.
        looks: deque[_Look] = deque()
        for frame in self._samples():
            motion.add(frame.raw)
            while looks and not self._is_awake_at(frame):
                self._note_movement(looks[0])
                yield self._followed(looks.popleft())
            self._awake, waited = self._is_awake_at(frame), frame.seconds - looked_seconds
            if self._awake:
                looks.append(self._look(frame, pool))
            elif (waited >= _UNUSUAL_LOOK_SECONDS and motion.unusual) or (
                waited >= _USUAL_LOOK_SECONDS and motion.any
            ):
                look = self._look(frame, pool)
                if self._note_movement(look):
                    yield from map(self._followed, [self._look(each, pool) for each in held])
                else:
                    motion.dismiss(frame.seconds)
                yield self._followed(look)
            else:
                held.append(frame)
                continue
            looked_seconds = frame.seconds
            held.clear()
        yield from map(self._followed, looks)

    def _is_awake_at(self, frame: video.Frame) -> bool:
        return frame.seconds - self._moved_seconds < _AWAKE_SECONDS

    def _look(self, frame: video.Frame, pool: Executor) -> _Look:
        rgb, number = frame.rgb(self.size), round(frame.seconds * video.FPS)
        return _Look(rgb, pool.submit(detect, number, frame.seconds, rgb, self._detector))

    def _note_movement(self, look: _Look) -> bool:
        seen = look.seen.result()
        if moved := self._spots.anyone_moved(seen.boxes, self._detector.confident_score):
            self._moved_seconds = seen.seconds
        return moved

    def _followed(self, look: _Look) -> Detections:
        seen = look.seen.result()
        self.camera.add(seen.frame, look.rgb)
        return seen

    def _samples(self) -> Iterator[video.Frame]:
        """The part's sound frames at the detector's rate, noting where there are none."""
        # A little short, so that 30 fps gives every third frame and 10 fps every one.
        step_seconds = 0.8 * self._detector.frame_step / video.FPS
        sound_seconds, sampled_seconds = self._numbers.start / video.FPS, -math.inf
        # Kept on `self`, the decoder would be in a cycle, and hold its frames into later jobs.
        for frame in self._decoded(lambda: not self._awake):
            number = round(frame.seconds * video.FPS)
            if frame.damaged or number < self._numbers.start:
                continue
            if number >= self._numbers.stop:
                break
            self._note_gap(sound_seconds, frame.seconds)
            sound_seconds = max(sound_seconds, frame.seconds)
            if frame.seconds - sampled_seconds >= step_seconds:
                sampled_seconds = frame.seconds
                self._progress(
                    gettext("Scanning"), (number - self._numbers.start) / len(self._numbers)
                )
                yield frame
        self._note_gap(sound_seconds, self._numbers.stop / video.FPS)

    def _note_gap(self, from_seconds: float, to_seconds: float) -> None:
        if to_seconds - from_seconds >= _LEAST_LOST_SECONDS:
            self.lost.append((from_seconds, to_seconds))


def lost_spans(spans: list[Span]) -> list[Span]:
    """The parts' lost spans in order, with those that meet at a part's end made one."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start = merged.pop()[0]
        merged.append((start, end))
    return merged


def part_bytes(part: Part) -> bytes:
    """A part as plain arrays."""
    rows = [np.c_[t.frames, t.seconds, t.boxes, t.scores] for t in part.pieces]
    file = io.BytesIO()
    np.savez_compressed(
        file,
        header=[part.start_frame, *part.size],
        rows=np.vstack([np.empty((0, 7)), *rows]),
        lengths=np.array([len(piece) for piece in rows], int),
        colours=[piece.colours for piece in part.pieces],
        drift=part.drift,
        lost=part.lost,
    )
    return file.getvalue()


def part_from_bytes(content: bytes) -> Part:
    arrays = np.load(io.BytesIO(content))
    start_frame, width, height = arrays["header"].tolist()
    blocks = np.split(arrays["rows"], arrays["lengths"].cumsum())
    pieces = [
        Track(rows[:, 0].astype(int), rows[:, 1], rows[:, 2:6], rows[:, 6], colours)
        for rows, colours in zip(blocks, arrays["colours"], strict=False)
    ]
    lost = [(start, end) for start, end in arrays["lost"].tolist()]
    return Part(start_frame, (width, height), pieces, arrays["drift"], lost)
