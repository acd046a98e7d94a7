"""Joining the pieces of a track that an occlusion broke."""

from collections.abc import Iterator

import numpy as np

from ml.tracking import appearance
from ml.tracking.bytetrack import pairs_within
from ml.tracking.tracks import Track, heights, leaving

MAX_GAP_SECONDS = 3.0
# How much of each end says where the person was heading.
_END_SECONDS = 0.6
_COST_LIMIT = 1.5
_BLINK_SECONDS = 0.5


def _end_state(track: Track, end: int) -> np.ndarray:
    """Seconds, centre, velocity and height at a track's first (0) or last (-1) detection."""
    near = np.abs(track.seconds - track.seconds[end]) <= _END_SECONDS
    boxes, seconds = track.boxes[near], track.seconds[near] - track.seconds[end]
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    centre, velocity = np.linalg.lstsq(np.c_[np.ones_like(seconds), seconds], centres)[0]
    return np.r_[track.seconds[end], centre, velocity, np.median(heights(boxes))]


def joined(pieces: list[Track]) -> Track:
    frames, seconds, boxes, scores = (
        np.concatenate([getattr(piece, name) for piece in pieces])
        for name in ("frames", "seconds", "boxes", "scores")
    )
    colours = np.sum([piece.colours * len(piece.frames) for piece in pieces], axis=0)
    areas = [np.sum(heights(piece.boxes) ** 2) for piece in pieces]
    bicycle_score = float(np.average([piece.bicycle_score for piece in pieces], weights=areas))
    return Track(frames, seconds, boxes, scores, appearance.unit(colours), bicycle_score)


def stitch(tracks: list[Track], frame_width: int) -> list[Track]:
    """Join each track to one that starts soon after, where it was heading, in the same colours."""
    if not tracks:
        return []
    successors = dict(pairs_within(stitch_costs(tracks, frame_width), _COST_LIMIT))
    return [joined([tracks[link] for link in chain]) for chain in chains(successors, len(tracks))]


def stitch_costs(tracks: list[Track], frame_width: int) -> np.ndarray:
    """Of joining each row's end to each column's start."""
    ends = np.array([_end_state(track, -1) for track in tracks])[:, None]
    starts = np.array([_end_state(track, 0) for track in tracks])[None]
    gap_seconds = starts[..., 0] - ends[..., 0]
    velocity = (ends[..., 3:5] + starts[..., 3:5]) / 2
    miss = starts[..., 1:3] - ends[..., 1:3] - velocity * gap_seconds[..., None]
    miss_heights = np.linalg.norm(miss, axis=-1) * 2 / (ends[..., 5] + starts[..., 5])
    colours = np.array([track.colours for track in tracks])
    # Each term is about 1 where it alone makes the join doubtful.
    cost = (
        miss_heights / (0.5 + 0.7 * gap_seconds.clip(min=0))
        + np.abs(np.log(starts[..., 5] / ends[..., 5])) / 0.6
        + (1 - colours @ colours.T) / 0.2
    )
    # One bad box breaks a sprinter's track, just as their height and their background change.
    cost[(gap_seconds < _BLINK_SECONDS) & (miss_heights < 1)] *= 0.7
    cost[(gap_seconds <= 0) | (gap_seconds > MAX_GAP_SECONDS)] = np.inf
    # Whoever is seen next where someone left the picture is someone else.
    cost[leaving(np.array([t.boxes[-1] for t in tracks]), ends[:, 0, 3], frame_width)] = np.inf
    return cost


def chains(successors: dict[int, int], count: int) -> Iterator[list[int]]:
    for index in sorted(set(range(count)) - set(successors.values())):
        chain = [index]
        while chain[-1] in successors:
            chain.append(successors[chain[-1]])
        yield chain
