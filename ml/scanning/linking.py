"""Which pieces of track are one person. The surest joins come first, and inform the rest."""

from collections.abc import Callable, Iterable

import numpy as np

from ml.scanning.ground import (
    HEAD_HEIGHTS,
    SWING_HEIGHTS,
    at_side,
    course,
    outward_heights,
    uncovers,
)
from ml.tracking import stitching
from ml.tracking.bytetrack import pairs_within
from ml.tracking.tracks import Track, heights, leaving, overlaps

MAX_HIDDEN_SECONDS = 6.0
# The detector may find someone afresh before the tracker has let go of them.
_MAX_DOUBLED_SECONDS = 1.0
_HEADING_SECONDS, _LATELY_SECONDS = 3.0, 1.5
_BLINK_SECONDS = 0.3
_BLINK_LIMIT, _GAP_LIMIT, _HIDDEN_LIMIT = 1.1, 1.4, 1.4
# For each second of a gap over the looks on its poorer side, and for each track that starts in it.
_GLIMPSE_COST, _RIVAL_COST = 1.0, 0.04
_FURTHER_HEIGHTS = 0.05
# One less the likeness of colours at which that alone makes a join doubtful.
_CHANGE, _LONE_CHANGE = 0.2, 0.6
_TOUCHING_IOU = 0.1

Size = tuple[int, int]


def linked(pieces: list[Track], size: Size) -> list[Track]:
    tracks = _joined(pieces, size, _blink_costs, _BLINK_LIMIT)
    tracks = _joined(tracks, size, _gap_costs, _GAP_LIMIT)
    return _joined(tracks, size, _hidden_costs, _HIDDEN_LIMIT)


def _joined(
    tracks: list[Track], size: Size, costs: Callable[[list[Track], Size], np.ndarray], limit: float
) -> list[Track]:
    if not tracks:
        return []
    tracks = sorted(tracks, key=lambda track: track.frames[0])
    successors = dict(pairs_within(costs(tracks, size), limit))
    return [
        stitching.joined(_without_overlap([tracks[link] for link in chain]))
        for chain in stitching.chains(successors, len(tracks))
    ]


def _without_overlap(pieces: list[Track]) -> list[Track]:
    stops = [piece.frames[0] for piece in pieces[1:]] + [pieces[-1].frames[-1] + 1]
    return [piece.cut(piece.frames[0], stop) for piece, stop in zip(pieces, stops, strict=True)]


def _gaps_seconds(tracks: list[Track]) -> np.ndarray:
    first, last = np.array([track.seconds[[0, -1]] for track in tracks]).T
    return first - last[:, None]


def _blink_costs(tracks: list[Track], size: Size) -> np.ndarray:
    """Someone close by changes so much between two looks that the tracker loses them."""
    gaps = _gaps_seconds(tracks)
    cost = np.full(gaps.shape, np.inf)
    for row, column in np.argwhere((gaps > 0) & (gaps < _BLINK_SECONDS)):
        earlier, later = tracks[row], tracks[column]
        last, first = earlier.boxes[-1:], later.boxes[:1]
        step = (last - earlier.boxes[-2:][:1]) / max(np.ptp(earlier.seconds[-2:]), 1e-3)
        onward = (last + step * gaps[row, column]).clip(0, np.tile(size, 2))
        overlap = overlaps(np.r_[last, onward], first).max()
        if not (uncovers(earlier.boxes, first[0], size) or _are_behind(first, _lately(earlier))[0]):
            others = (track for track in tracks if track is not earlier and track is not later)
            # With nobody else there to be taken for, a change of colours is a change of light.
            doubtful_change = _CHANGE if _is_anyone_at(earlier, others) else _LONE_CHANGE
            cost[row, column] = (
                (1 - overlap) / 0.8
                + (1 - earlier.colours @ later.colours) / doubtful_change
                + abs(first[0, 1] - last[0, 1]) / heights(last)[0] / HEAD_HEIGHTS
            )
    return cost


def _is_anyone_at(track: Track, others: Iterable[Track]) -> bool:
    """Whether another is seen on the spot where a track ends, at about that time."""
    end = track.seconds[-1]
    near = (
        other.boxes[np.abs(other.seconds - end) < _BLINK_SECONDS]
        for other in others
        if other.seconds[0] - _BLINK_SECONDS < end < other.seconds[-1] + _BLINK_SECONDS
    )
    return any((overlaps(track.boxes[-1:], boxes) > _TOUCHING_IOU).any() for boxes in near)


def _surcharges(tracks: list[Track], size: Size) -> np.ndarray:
    """A glimpse or a crowd makes a long gap doubtful, and someone who has left stays gone."""
    looks = np.array([len(track.frames) for track in tracks])
    extra = _GLIMPSE_COST * _gaps_seconds(tracks).clip(min=0) / np.minimum.outer(looks, looks)
    first, last = np.array([track.seconds[[0, -1]] for track in tracks]).T
    arrivals = np.searchsorted(first, first) - np.searchsorted(first, last[:, None], "right")
    extra += _RIVAL_COST * arrivals.clip(min=0)
    starts = np.array([np.median(track.boxes[:3], axis=0) for track in tracks])
    for row, track in enumerate(tracks):
        lately = _lately(track)
        has_left = at_side(lately[-1], size) and outward_heights(lately, size) > SWING_HEIGHTS
        extra[row, has_left | _are_behind(starts, lately)] = np.inf
    return extra


def _lately(track: Track) -> np.ndarray:
    return track.boxes[track.seconds > track.seconds[-1] - _LATELY_SECONDS]


def _are_behind(boxes: np.ndarray, lately: np.ndarray) -> np.ndarray:
    """Which boxes are further away than someone who was coming nearer, as the next in a file is."""
    _, top, _, bottom = np.median(lately[-3:], axis=0)
    was_nearing = bottom - top > np.median(heights(lately))
    # Someone who is half hidden has a shorter box too, but their head stays where it was.
    further_px = np.minimum(boxes[:, 1] - top, bottom - boxes[:, 3])
    return np.asarray(was_nearing & (further_px > _FURTHER_HEIGHTS * (bottom - top)))


def _gap_costs(tracks: list[Track], size: Size) -> np.ndarray:
    return stitching.stitch_costs(tracks, size[0]) + _surcharges(tracks, size)


def _hidden_costs(tracks: list[Track], size: Size) -> np.ndarray:
    """Someone who was hidden for long while coming nearer keeps a straight line on the ground."""
    gaps, cost = _gaps_seconds(tracks), _surcharges(tracks, size)
    first, last = np.array([track.seconds[[0, -1]] for track in tracks]).T
    possible = (gaps > -_MAX_DOUBLED_SECONDS) & (gaps < MAX_HIDDEN_SECONDS) & np.isfinite(cost)
    possible &= (first > first[:, None]) & (last > last[:, None])
    cost[~possible] = np.inf
    for row in np.flatnonzero(possible.any(1)):
        laters = [tracks[column] for column in np.flatnonzero(possible[row])]
        cost[row, possible[row]] += _course_costs(tracks[row], laters, size)
    return cost


def _course_costs(earlier: Track, laters: list[Track], size: Size) -> np.ndarray:
    """Each term is about 1 where it alone makes the join doubtful."""
    heading = course(earlier, size, earlier.seconds[-1], _HEADING_SECONDS)
    (x_before, x_after), _ = heading.in_picture(earlier.seconds[-1] + np.array([-0.2, 0]))
    costs = np.full(len(laters), np.inf)
    if leaving(earlier.boxes[-1:], x_after - x_before, size[0])[0]:
        return costs
    for index, later in enumerate(laters):
        first = later.seconds <= later.seconds[0] + 0.5
        x, height = heading.in_picture(later.seconds[first])
        boxes = later.boxes[first]
        if at_side(boxes, size).all():
            continue
        gap_seconds = max(0, later.seconds[0] - earlier.seconds[-1])
        miss_heights = np.median(np.abs((boxes[:, 0] + boxes[:, 2]) / 2 - x) / heights(boxes))
        costs[index] = (
            miss_heights / (0.3 + 0.15 * gap_seconds)
            + abs(np.median(np.log(heights(boxes) / height))) / 0.4
            + (1 - earlier.colours @ later.colours) / 0.25
            + gap_seconds / (2 * MAX_HIDDEN_SECONDS)
        )
    return costs
