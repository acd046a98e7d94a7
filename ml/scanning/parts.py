"""Scanning one part of a recording. Parts depend on nothing but the file, so any worker can."""

import io
import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ml import video
from ml.language import gettext
from ml.progress import Progress, no_progress
from ml.scanning.close_ups import ZOOM, CloseUps, detect_closely, small_movements
from ml.scanning.motion import Motion, Spots
from ml.scanning.untangling import untangled
from ml.threads import core_count
from ml.tracking.bytetrack import ByteTracker, Detections
from ml.tracking.camera import CameraPath
from ml.tracking.detection import Detector, Yolox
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
# Against an older picture, a runner would show as two movements.
_FRESH_SECONDS = 0.5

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
    scanner = PartScanner(info, index, detector)
    for share_done in scanner.scanning(path, info):
        progress(gettext("Scanning"), share_done)
    return scanner.part()


@dataclass
class _Look:
    rgb: np.ndarray | None
    seen: Future[Detections]


class PartScanner:
    """Runs the detector while people move, and dozes while they do not.

    It can be given the same file again once that has grown, and goes on from where it was.
    """

    def __init__(self, info: video.VideoInfo, index: int, detector: Detector) -> None:
        self.motion = Motion()
        self._size, self._detector = working_size(info, detector), detector
        self._start = self._stop = index * PART_SECONDS * video.FPS
        self._camera, self._spots, self._awake = CameraPath(), Spots(), True
        self._moved_seconds = self._looked_seconds = self._sound_seconds = self._start / video.FPS
        self._read_seconds, self._sampled_seconds = self._start / video.FPS, -math.inf
        self._held: deque[video.Frame] = deque(maxlen=_HELD_SAMPLES)
        # While awake, no look depends on the one before, so they run side by side.
        self._looks: deque[_Look] = deque()
        self._detections: list[Detections] = []
        self._tracker = ByteTracker(detector.confident_score)
        self._lost: list[Span] = []
        self._looks_closely = isinstance(detector, Yolox) and info.width >= ZOOM * self._size[0]
        self._full_size = info.width, info.height
        self._last_picture = -math.inf, np.empty(0)

    def scanning(self, path: Source, info: video.VideoInfo) -> Iterator[float]:
        """To the end of the part or of the file. Yields the share done, and may be paused there."""
        self._stop = min(self._start + PART_SECONDS * video.FPS, info.frame_count)
        with ThreadPoolExecutor(core_count()) as pool:
            for frame in self._samples(path, info):
                yield (frame.seconds * video.FPS - self._start) / (self._stop - self._start)
                self._consider(frame, pool)
        for look in self._looks:
            self._follow(look)
        # A little late, so that rounding does not send the next seek a whole keyframe back.
        self._read_seconds = info.seconds + 0.002

    def part(self) -> Part:
        pieces = untangled(self._tracker.tracks(), self._detections)
        drift = self._camera.drift(pieces, self._stop, self._start)
        lost = self._lost + _gap(self._sound_seconds, self._stop / video.FPS)
        return Part(self._start, self._size, pieces, drift, lost)

    def _consider(self, frame: video.Frame, pool: Executor) -> None:
        self.motion.add(frame.raw)
        while self._looks and not self._is_awake_at(frame):
            self._note_movement(self._looks[0])
            self._follow(self._looks.popleft())
        self._awake, waited = self._is_awake_at(frame), frame.seconds - self._looked_seconds
        if self._awake:
            self._looks.append(self._look(frame, pool))
        elif (waited >= _UNUSUAL_LOOK_SECONDS and self.motion.unusual) or (
            waited >= _USUAL_LOOK_SECONDS and self.motion.any
        ):
            look = self._look(frame, pool)
            if self._note_movement(look):
                for earlier in [self._look(each, pool) for each in self._held]:
                    self._follow(earlier)
            else:
                self.motion.dismiss(frame.seconds)
            self._follow(look)
        else:
            self._held.append(frame)
            return
        self._looked_seconds = frame.seconds
        self._held.clear()

    def _is_awake_at(self, frame: video.Frame) -> bool:
        return frame.seconds - self._moved_seconds < _AWAKE_SECONDS

    def _look(self, frame: video.Frame, pool: Executor) -> _Look:
        rgb, number = frame.rgb(self._size), round(frame.seconds * video.FPS)
        given = number, frame.seconds, rgb, self._detector
        if self._looks_closely and (close_ups := self._close_ups(frame, rgb)):
            return _Look(rgb, pool.submit(detect_closely, *given, close_ups))
        return _Look(rgb, pool.submit(detect, *given))

    def _close_ups(self, frame: video.Frame, rgb: np.ndarray) -> CloseUps | None:
        (seconds, other), self._last_picture = self._last_picture, (frame.seconds, rgb)
        if abs(frame.seconds - seconds) > _FRESH_SECONDS:
            other = self._held[-1].rgb(self._size) if self._held else rgb
        areas = small_movements(rgb, other)
        # Converting the whole frame as it is takes a seventh of the time that scaling it takes.
        return CloseUps(areas, frame.rgb(self._full_size)) if len(areas) else None

    def _note_movement(self, look: _Look) -> bool:
        seen = look.seen.result()
        if moved := self._spots.anyone_moved(seen.boxes, self._detector.confident_score):
            self._moved_seconds = seen.seconds
        return moved

    def _follow(self, look: _Look) -> None:
        """Once for each look, which then has no more use for its picture."""
        if look.rgb is not None:
            self._detections.append(seen := look.seen.result())
            self._tracker.add(seen)
            self._camera.add(seen.frame, look.rgb)
            look.rgb = None

    def _samples(self, path: Source, info: video.VideoInfo) -> Iterator[video.Frame]:
        """The part's sound frames at the detector's rate, noting where there are none."""
        # A little short, so that 30 fps gives every third frame and 10 fps every one.
        step_seconds = 0.8 * self._detector.frame_step / video.FPS
        # Kept on `self`, the decoder would be in a cycle, and hold its frames into later jobs.
        for frame in video.decoded(path, info, self._read_seconds, lambda: not self._awake):
            number = round(frame.seconds * video.FPS)
            if frame.damaged or number < self._start:
                continue
            if number >= self._stop:
                break
            self._lost += _gap(self._sound_seconds, frame.seconds)
            self._sound_seconds = max(self._sound_seconds, frame.seconds)
            if frame.seconds - self._sampled_seconds >= step_seconds:
                self._sampled_seconds = frame.seconds
                yield frame


def _gap(from_seconds: float, to_seconds: float) -> list[Span]:
    return [(from_seconds, to_seconds)] if to_seconds - from_seconds >= _LEAST_LOST_SECONDS else []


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
        bicycles=[piece.bicycle_score for piece in part.pieces],
        drift=part.drift,
        lost=part.lost,
    )
    return file.getvalue()


def part_from_bytes(content: bytes) -> Part:
    arrays = np.load(io.BytesIO(content))
    start_frame, width, height = arrays["header"].tolist()
    blocks = np.split(arrays["rows"], arrays["lengths"].cumsum())
    # Earlier versions did not look for bicycles.
    bicycles = arrays.get("bicycles", np.zeros(len(blocks))).tolist()
    pieces = [
        Track(rows[:, 0].astype(int), rows[:, 1], rows[:, 2:6], rows[:, 6], colours, bicycle)
        for rows, colours, bicycle in zip(blocks, arrays["colours"], bicycles, strict=False)
    ]
    lost = [(start, end) for start, end in arrays["lost"].tolist()]
    return Part(start_frame, (width, height), pieces, arrays["drift"], lost)
