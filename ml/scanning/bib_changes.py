"""Cutting a track on which one bib was read and then another, since it changed person between."""

from collections.abc import Sequence

import numpy as np

from ml.bibs.reading import BibChange
from ml.tracking.tracks import Track, overlaps

_SAME_BOX_IOU = 0.7
# Stored times are rounded.
_SLACK_SECONDS = 0.01


def parted(
    tracks: list[Track], changes: Sequence[BibChange], origin_seconds: float, size: tuple[int, int]
) -> list[Track]:
    """The tracks' times count from `origin_seconds` of the changes' times."""
    for start, stop, *shares in changes:
        seconds = np.array([start, stop]) - origin_seconds
        box = np.array([shares]) * np.tile(size, 2)
        tracks = [half for track in tracks for half in _halves(track, seconds, box)]
    return tracks


def _halves(track: Track, seconds: np.ndarray, box: np.ndarray) -> list[Track]:
    start, stop = seconds + np.array([-_SLACK_SECONDS, _SLACK_SECONDS])
    between = np.flatnonzero((track.seconds >= start) & (track.seconds <= stop))
    if len(between) < 2 or track.seconds[between[0]] > seconds[0] + _SLACK_SECONDS:
        return [track]
    boxes = track.boxes[between]
    if overlaps(boxes[-1:], box).item() < _SAME_BOX_IOU:
        return [track]
    # The change is likeliest where the box moves most.
    is_before = np.arange(len(track.frames)) <= between[overlaps(boxes, boxes).diagonal(1).argmin()]
    return [track.where(is_before), track.where(~is_before)]
