"""Whole tracks from the parts of a stretch, a part at a time, so that memory stays flat."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ml.bibs.reading import BibChange
from ml.scanning.bib_changes import parted
from ml.scanning.ground import at_edge
from ml.scanning.linking import MAX_HIDDEN_SECONDS, linked
from ml.scanning.parts import Part
from ml.tracking.tracks import Track, overlaps
from ml.video import FPS

# Someone who was last seen at the edge this long ago has gone out of the picture.
_LEFT_SECONDS = 0.7
# A marshal's track would grow all day.
_KEPT_FRAMES = 300 * FPS


@dataclass(frozen=True)
class Batch:
    """Tracks that have ended. Frames count from `origin_frame` of the stretch."""

    origin_frame: int
    size: tuple[int, int]
    ended: list[Track]
    # Everyone who was in view with them, themselves included.
    everyone: list[Track]
    drift: np.ndarray


def batches(
    parts: Iterable[tuple[int, Part]],
    is_growing: bool = False,
    bib_changes: Sequence[BibChange] = (),
) -> Iterator[Batch]:
    """`parts` gives each part in order, with the frame of the stretch at which its file starts.

    While the stretch `is_growing`, someone who may still be in view has not ended.
    """
    going: list[Track] = []
    gone: list[Track] = []
    origin, drift, size = 0, np.array([[0.0, 0.0, 1.0]]), (0, 0)
    for file_frame, part in parts:
        size, start = part.size, file_frame + part.start_frame
        drop = max(0, min(start - origin - _KEPT_FRAMES, len(drift) - 1))
        origin, drift = origin + drop, drift[drop:]
        drift = _continued(drift, start - origin, part.drift)
        going, gone = (_from_frame(tracks, drop) for tracks in (going, gone))
        pieces = [piece.shifted(file_frame - origin) for piece in part.pieces]
        tracks = parted(linked(going + pieces, size), bib_changes, origin / FPS, size)
        horizon = len(drift) - MAX_HIDDEN_SECONDS * FPS
        ended = [track for track in tracks if track.frames[-1] < horizon]
        going = [track for track in tracks if track.frames[-1] >= horizon]
        yield Batch(origin, size, ended, gone + tracks, drift)
        gone = ended
    ended = [track for track in going if not is_growing or _has_left(track, len(drift), size)]
    yield Batch(origin, size, ended, gone + going, drift)


def _has_left(track: Track, frame_count: int, size: tuple[int, int]) -> bool:
    is_unseen = track.frames[-1] < frame_count - _LEFT_SECONDS * FPS
    return bool(is_unseen and at_edge(track.boxes[-1], size))


def _continued(drift: np.ndarray, at_frame: int, more: np.ndarray) -> np.ndarray:
    before = np.pad(drift, ((0, max(0, at_frame - len(drift))), (0, 0)), "edge")[:at_frame]
    x, y, zoom = drift[-1]
    return np.vstack([before, zoom * more + (x, y, 0)])


def _from_frame(tracks: list[Track], frame: int) -> list[Track]:
    kept = (track.cut(frame, track.frames[-1] + 1) for track in tracks)
    return [track.shifted(-frame) for track in kept if len(track.frames) > 1]


def is_echo(track: Track, everyone: list[Track]) -> bool:
    """Whether a track is only a second box on someone who has a longer one."""
    for other in everyone:
        spans = other.frames[0] <= track.frames[0] and track.frames[-1] <= other.frames[-1]
        if spans and len(other.frames) > len(track.frames) and other.colours @ track.colours > 0.8:
            _, own, theirs = np.intersect1d(track.frames, other.frames, return_indices=True)
            pairs = zip(track.boxes[own, None], other.boxes[theirs, None], strict=True)
            if sum(overlaps(*pair).item() > 0.35 for pair in pairs) > len(track.frames) / 2:
                return True
    return False
