"""ByteTrack (Zhang et al., 2022): confident detections are matched first, then faint ones.

It differs from the published tracker in three ways, since it sees only some frames of people who
run. Time steps come from timestamps. A new track, which has no velocity yet, looks for its
second box as far away as a sprinter could have gone. Clothing colours count in the match.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from ml.tracking import appearance
from ml.tracking.kalman import BoxFilter
from ml.tracking.tracks import Track, heights, leaving, overlaps
from ml.video import FPS

# A lost track's prediction soon drifts onto someone else. Stitching bridges longer gaps, since
# it knows both ends.
LOST_SECONDS = 0.6
SPRINT_HEIGHTS_PER_SECOND = 6
_START_MARGIN = 0.1
# Limits on a match's cost, which is 1 - overlap, 1 - likeness of colours and change of height.
_CONFIDENT_LIMIT = 1.1
_FAINT_LIMIT = 0.8
_EDGE_LIMIT = 0.4
# A box's height changes by this share from frame to frame for no reason.
_JITTER = 0.15


@dataclass(frozen=True)
class Detections:
    frame: int
    seconds: float
    width: int
    # Rows of left, top, right, bottom and score, and perhaps a bicycle's score; see `Detector`.
    boxes: np.ndarray
    colours: np.ndarray


@dataclass(eq=False)
class _Tracklet:
    filter: BoxFilter
    colours: np.ndarray
    # Frame, seconds, the four edges and the score of each match.
    rows: list[tuple[float, ...]] = field(default_factory=list)
    lost: bool = False

    def record(self, seen: Detections, index: int) -> None:
        self.rows.append((seen.frame, seen.seconds, *seen.boxes[index, :5]))
        self.colours = self.colours + seen.colours[index] * seen.boxes[index, 4] ** 2

    def finished(self) -> Track:
        rows = np.array(self.rows)
        colours = appearance.unit(self.colours)
        return Track(rows[:, 0].astype(int), rows[:, 1], rows[:, 2:6], rows[:, 6], colours)


def pairs_within(cost: np.ndarray, limit: float) -> list[tuple[int, int]]:
    """The cheapest one-to-one pairing, where leaving a pair unmatched costs `limit`."""
    rows, columns = linear_sum_assignment(np.minimum(cost, limit))
    return [(row, col) for row, col in zip(rows, columns, strict=True) if cost[row, col] < limit]


def _match(
    tracklets: list[_Tracklet],
    seen: Detections,
    indices: list[int],
    limit: float,
    reach_heights: float = 0,
) -> tuple[list[_Tracklet], list[int]]:
    """Extend the tracklets that match a detection, and return what is left of both."""
    if not tracklets or not indices:
        return tracklets, indices
    predicted = np.array([tracklet.filter.box for tracklet in tracklets])
    overlap = overlaps(*(_widened(b, reach_heights) for b in (predicted, seen.boxes[indices])))
    likeness = appearance.unit(np.array([t.colours for t in tracklets])) @ seen.colours[indices].T
    last = np.array([tracklet.rows[-1][2:6] for tracklet in tracklets])
    growth = np.abs(np.log(heights(seen.boxes[indices]) / heights(last)[:, None]))
    cost = np.where(overlap > 0.1, 2 - overlap - likeness + (growth - _JITTER).clip(min=0), np.inf)
    # Someone who runs out of the picture uncovers whoever was behind, in nearly the same box.
    speeds = np.array([tracklet.filter.velocity[0] for tracklet in tracklets])
    cost[leaving(last, speeds, seen.width)[:, None] & (1 - likeness + growth > _EDGE_LIMIT)] = (
        np.inf
    )
    pairs = dict(pairs_within(cost, limit))
    for row, column in pairs.items():
        tracklets[row].filter.update(seen.boxes[indices[column]])
        tracklets[row].record(seen, indices[column])
        tracklets[row].lost = False
    return (
        [tracklet for row, tracklet in enumerate(tracklets) if row not in pairs],
        [index for column, index in enumerate(indices) if column not in pairs.values()],
    )


def _widened(boxes: np.ndarray, by_heights: float) -> np.ndarray:
    return boxes[:, :4] + np.outer(heights(boxes), [-by_heights, 0, by_heights, 0])


class ByteTracker:
    """It can be asked for its tracks at any time, and then go on."""

    def __init__(self, confident_score: float) -> None:
        self._confident_score, self._seconds = confident_score, 0.0
        self._live: list[_Tracklet] = []
        self._ended: list[Track] = []

    def add(self, seen: Detections) -> None:
        step_seconds, self._seconds = max(0, seen.seconds - self._seconds), seen.seconds
        for tracklet in self._live:
            if tracklet.lost:
                tracklet.filter.velocity[3] = 0
            tracklet.filter.predict(step_seconds * FPS)
        confirmed = [tracklet for tracklet in self._live if len(tracklet.rows) > 1]
        new = [tracklet for tracklet in self._live if len(tracklet.rows) == 1]
        is_confident = seen.boxes[:, 4] > self._confident_score
        confident, faint = (np.flatnonzero(mask).tolist() for mask in (is_confident, ~is_confident))

        unmatched, confident = _match(confirmed, seen, confident, _CONFIDENT_LIMIT)
        unmatched, _ = _match([t for t in unmatched if not t.lost], seen, faint, _FAINT_LIMIT)
        for tracklet in unmatched:
            tracklet.lost = True
        reach_heights = SPRINT_HEIGHTS_PER_SECOND * step_seconds / 2
        unconfirmed, confident = _match(new, seen, confident, _CONFIDENT_LIMIT, reach_heights)

        expired = [t for t in confirmed if seen.seconds - t.rows[-1][1] > LOST_SECONDS]
        self._ended += [tracklet.finished() for tracklet in expired]
        self._live = [t for t in self._live if t not in expired and t not in unconfirmed]
        for index in confident:
            if seen.boxes[index, 4] > self._confident_score + _START_MARGIN:
                box, colours = seen.boxes[index], seen.colours[index]
                self._live.append(_Tracklet(BoxFilter(box), np.zeros_like(colours)))
                self._live[-1].record(seen, index)

    def tracks(self) -> list[Track]:
        going = [tracklet.finished() for tracklet in self._live if len(tracklet.rows) > 1]
        return sorted(self._ended + going, key=lambda track: track.frames[0])


def bytetrack(detections: Iterable[Detections], confident_score: float) -> list[Track]:
    tracker = ByteTracker(confident_score)
    for seen in detections:
        tracker.add(seen)
    return tracker.tracks()
