"""Finding, with hindsight, where the tracker went from one person to another.

While two people share one box it shows the clothes of both, so the tracker may follow either out of
it. A piece is cut where its clothes change or its box jumps, and linking then finds each half its
own person. Halves that were only in different light, and have nobody better, are joined again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ml.scanning.ground import HEAD_HEIGHTS, at_side, uncovers
from ml.tracking.appearance import unit
from ml.tracking.bytetrack import Detections
from ml.tracking.tracks import Track, heights, overlaps

# How many detections on either side of a cut say what is worn there.
_LOOKS, _LEAST_LOOKS = 8, 3
# One less the likeness of the two sides' colours. Less will do where someone else was just lost.
_LEAST_CHANGE, _LEAST_CHANGE_AT_A_LOSS = 0.15, 0.07
_LEAST_OVERLAP = 0.3
# From one look to the next.
_SUDDEN_CHANGE, _SUDDEN_SHRINKING_HEIGHTS = 0.4, 0.07


def untangled(pieces: list[Track], detections: Sequence[Detections]) -> list[Track]:
    """`detections` are those that the pieces were made from."""
    looks = {
        (seen.frame, *box[:4]): (colours, max(box[5:], default=0))
        for seen in detections
        for box, colours in zip(seen.boxes.tolist(), seen.colours, strict=True)
    }
    cut: list[Track] = []
    for piece in pieces:
        rows = zip(piece.frames.tolist(), piece.boxes.tolist(), strict=True)
        colours, bicycles = map(np.array, zip(*(looks[f, *box] for f, box in rows), strict=True))
        worn, areas = colours * piece.scores[:, None] ** 2, heights(piece.boxes) ** 2
        limits = np.where(_follows_a_loss(piece, pieces), _LEAST_CHANGE_AT_A_LOSS, _LEAST_CHANGE)
        jumps = 1 + np.flatnonzero(_jumps(piece, colours, detections[0].width))
        for stretch in np.split(np.arange(len(worn)), jumps):
            for own in _cut_at_changes(stretch, worn, limits):
                bicycle = float(np.average(bicycles[own], weights=areas[own]))
                clothes = unit(areas[own] @ worn[own])
                cut.append(replace(piece.where(own), colours=clothes, bicycle_score=bicycle))
    return sorted(cut, key=lambda piece: piece.frames[0])


def _jumps(piece: Track, worn: np.ndarray, width: int) -> np.ndarray:
    """At which steps the box may have gone to whoever was just behind, even in like clothes."""
    boxes, tall = piece.boxes, heights(piece.boxes)
    head_heights = np.abs(np.diff(boxes[:, 1])) / np.maximum(tall[1:], tall[:-1])
    change = 1 - (worn[1:] * worn[:-1]).sum(1)
    jumps = head_heights / HEAD_HEIGHTS + change / _SUDDEN_CHANGE > 1
    further_px = np.minimum(np.diff(boxes[:, 1]), -np.diff(boxes[:, 3]))
    jumps |= further_px > _SUDDEN_SHRINKING_HEIGHTS * tall[:-1]
    for step in np.flatnonzero(at_side(boxes[:-1], (width, 0))):
        jumps[step] |= uncovers(boxes[: step + 1], boxes[step + 1], (width, 0))
    return jumps


def _follows_a_loss(piece: Track, pieces: list[Track]) -> np.ndarray:
    """Which detections are the first after another piece has ended on top of this one."""
    follows = np.zeros(len(piece.frames), bool)
    for other in pieces:
        if piece.frames[0] <= other.frames[-1] < piece.frames[-1]:
            after = np.searchsorted(piece.frames, other.frames[-1], "right")
            overlap = overlaps(piece.boxes[[after]], other.boxes[-1:]).item()
            follows[after] |= overlap > _LEAST_OVERLAP
    return follows


def _cut_at_changes(rows: np.ndarray, worn: np.ndarray, limits: np.ndarray) -> Iterator[np.ndarray]:
    """Runs of the piece's `rows` in which the clothes stay the same."""
    totals = np.pad(worn[rows].cumsum(0), ((1, 0), (0, 0)))
    cuts = np.arange(_LEAST_LOOKS, len(rows) - _LEAST_LOOKS + 1)
    before = unit(totals[cuts] - totals[(cuts - _LOOKS).clip(min=0)])
    after = unit(totals[(cuts + _LOOKS).clip(max=len(rows))] - totals[cuts])
    excess = 1 - (before * after).sum(1) - limits[rows[cuts]]
    if not (excess > 0).any():
        yield rows
        return
    for half in np.split(rows, [cuts[excess.argmax()]]):
        yield from _cut_at_changes(half, worn, limits)
