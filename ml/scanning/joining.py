"""Whole tracks from the parts of a stretch, a part at a time, so that memory stays flat."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ml.scanning.ground import at_edge, at_side, course
from ml.scanning.parts import Part
from ml.tracking.bytetrack import pairs_within
from ml.tracking.stitching import chains, joined, stitch
from ml.tracking.tracks import Track, heights, leaving, overlaps
from ml.video import FPS

_MAX_HIDDEN_SECONDS = 6.0
# The detector may find someone afresh before the tracker has let go of them.
_MAX_DOUBLED_SECONDS = 1.0
_HEADING_SECONDS = 3.0
# Someone who was last seen at the edge this long ago has gone out of the picture.
_LEFT_SECONDS = 0.7
_COST_LIMIT = 1.4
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


def batches(parts: Iterable[tuple[int, Part]], is_growing: bool = False) -> Iterator[Batch]:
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
        tracks = _rejoined(stitch(going + pieces, size[0]), size)
        horizon = len(drift) - _MAX_HIDDEN_SECONDS * FPS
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


def _rejoined(tracks: list[Track], size: tuple[int, int]) -> list[Track]:
    """Join what `stitch` could not: someone who was hidden for long while coming nearer."""
    if not tracks:
        return []
    tracks = sorted(tracks, key=lambda track: track.frames[0])
    first_seconds, last_seconds = np.array([track.seconds[[0, -1]] for track in tracks]).T
    cost = np.full((len(tracks), len(tracks)), np.inf)
    for row, track in enumerate(tracks):
        gaps = first_seconds - last_seconds[row]
        possible = (gaps > -_MAX_DOUBLED_SECONDS) & (gaps < _MAX_HIDDEN_SECONDS)
        possible &= (first_seconds > first_seconds[row]) & (last_seconds > last_seconds[row])
        for column in np.flatnonzero(possible):
            cost[row, column] = _join_cost(track, tracks[column], size)
    successors = dict(pairs_within(cost, _COST_LIMIT))
    return [
        joined(_without_overlap([tracks[link] for link in chain]))
        for chain in chains(successors, len(tracks))
    ]


def _join_cost(earlier: Track, later: Track, size: tuple[int, int]) -> float:
    """Each term is about 1 where it alone makes the join doubtful."""
    heading = course(earlier, size, earlier.seconds[-1], _HEADING_SECONDS)
    (x_before, x_after), _ = heading.in_picture(earlier.seconds[-1] + np.array([-0.2, 0]))
    if leaving(earlier.boxes[-1:], x_after - x_before, size[0])[0]:
        return np.inf
    first = later.seconds <= later.seconds[0] + 0.5
    x, height = heading.in_picture(later.seconds[first])
    boxes = later.boxes[first]
    if at_side(boxes, size).all():
        return np.inf
    gap_seconds = max(0, later.seconds[0] - earlier.seconds[-1])
    miss_heights = np.median(np.abs((boxes[:, 0] + boxes[:, 2]) / 2 - x) / heights(boxes))
    return float(
        miss_heights / (0.3 + 0.15 * gap_seconds)
        + abs(np.median(np.log(heights(boxes) / height))) / 0.4
        + (1 - earlier.colours @ later.colours) / 0.25
        + gap_seconds / (2 * _MAX_HIDDEN_SECONDS)
    )


def _without_overlap(pieces: list[Track]) -> list[Track]:
    stops = [piece.frames[0] for piece in pieces[1:]] + [pieces[-1].frames[-1] + 1]
    return [piece.cut(piece.frames[0], stop) for piece, stop in zip(pieces, stops, strict=True)]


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
