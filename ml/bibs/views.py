"""The moments of a track at which its bib is likeliest to be legible."""

from dataclasses import dataclass

import numpy as np

from ml.tracking.tracks import Track, heights

_MOST_VIEWS = 8
# About half a step, so that an arm does not cover the same digit each time.
_APART_SECONDS = 0.2


@dataclass(frozen=True)
class View:
    """Boxes are shares of the frame's width and height."""

    seconds: float
    box: np.ndarray
    # Other people, whose bibs may show inside the box.
    nearer: np.ndarray
    farther: np.ndarray


def best_views(track: Track, everyone: list[Track], size: tuple[int, int]) -> list[View]:
    """The largest and clearest first. The earliest and the latest follow: their bibs may differ."""
    boxes, to_shares = track.boxes, np.tile(size, 2)
    others = [
        other
        for other in everyone
        if other is not track
        and other.frames[0] <= track.frames[-1]
        and track.frames[0] <= other.frames[-1]
    ]
    # (others, detections, 4), and not a number where that person is not in view.
    around = np.reshape([t.boxes_at(track.seconds, np.nan) for t in others], (-1, len(boxes), 4))
    widths = boxes[:, 2] - boxes[:, 0]
    shared = np.minimum(around[..., 2], boxes[:, 2]) - np.maximum(around[..., 0], boxes[:, 0])
    touching = (shared > 0) & (around[..., 1] < boxes[:, 3]) & (around[..., 3] > boxes[:, 1])
    nearer = touching & (around[..., 3] > boxes[:, 3])
    covered = np.where(nearer, shared / widths, 0).max(0, initial=0)
    cut_off = (boxes[:, 0] < 1) | (boxes[:, 2] > size[0] - 1)
    quality = heights(boxes) * (1 - 0.8 * covered) * np.where(cut_off, 0.5, 1) * track.scores
    views: list[View] = []
    for index in np.argsort(-quality):
        seconds, neighbours = float(track.seconds[index]), around[:, index] / to_shares
        if all(abs(seconds - view.seconds) >= _APART_SECONDS for view in views):
            front, back = nearer[:, index], touching[:, index] & ~nearer[:, index]
            views.append(
                View(seconds, boxes[index] / to_shares, neighbours[front], neighbours[back])
            )
        if len(views) == _MOST_VIEWS:
            break
    times = [view.seconds for view in views]
    return views[:1] + sorted(views[1:], key=lambda view: min(times) < view.seconds < max(times))
