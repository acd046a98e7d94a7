"""Finding, with hindsight, where the tracker went from one person to another.

While two people share one box it shows the clothes of both, so the tracker may follow either out of
it. A piece is cut where its clothes change, and joining then finds each half its own person. Halves
that were only in different light, and have nobody better, are joined again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ml.tracking.appearance import unit
from ml.tracking.bytetrack import Detections
from ml.tracking.tracks import Track, overlaps

# How many detections on either side of a cut say what is worn there.
_LOOKS, _LEAST_LOOKS = 8, 3
# One less the likeness of the two sides' colours. Less will do where someone else was just lost.
_LEAST_CHANGE, _LEAST_CHANGE_AT_A_LOSS = 0.15, 0.07
_LEAST_OVERLAP = 0.3


def untangled(pieces: list[Track], detections: Sequence[Detections]) -> list[Track]:
    """`detections` are those that the pieces were made from."""
    colours = {
        (seen.frame, *box): own
        for seen in detections
        for box, own in zip(seen.boxes[:, :4].tolist(), seen.colours, strict=True)
    }
    cut: list[Track] = []
    for piece in pieces:
        rows = zip(piece.frames.tolist(), piece.boxes.tolist(), strict=True)
        worn = np.array([colours[frame, *box] for frame, box in rows]) * piece.scores[:, None] ** 2
        limits = np.where(_follows_a_loss(piece, pieces), _LEAST_CHANGE_AT_A_LOSS, _LEAST_CHANGE)
        cut += _cut_at_changes(piece, worn, limits)
    return sorted(cut, key=lambda piece: piece.frames[0])


def _follows_a_loss(piece: Track, pieces: list[Track]) -> np.ndarray:
    """Which detections are the first after another piece has ended on top of this one."""
    follows = np.zeros(len(piece.frames), bool)
    for other in pieces:
        if piece.frames[0] <= other.frames[-1] < piece.frames[-1]:
            after = np.searchsorted(piece.frames, other.frames[-1], "right")
            overlap = overlaps(piece.boxes[[after]], other.boxes[-1:]).item()
            follows[after] |= overlap > _LEAST_OVERLAP
    return follows


def _cut_at_changes(piece: Track, worn: np.ndarray, limits: np.ndarray) -> Iterator[Track]:
    totals = np.pad(worn.cumsum(0), ((1, 0), (0, 0)))
    cuts = np.arange(_LEAST_LOOKS, len(worn) - _LEAST_LOOKS + 1)
    before = unit(totals[cuts] - totals[(cuts - _LOOKS).clip(min=0)])
    after = unit(totals[(cuts + _LOOKS).clip(max=len(worn))] - totals[cuts])
    excess = 1 - (before * after).sum(1) - limits[cuts]
    if not (excess > 0).any():
        yield replace(piece, colours=unit(totals[-1]))
        return
    is_before = np.arange(len(worn)) < cuts[excess.argmax()]
    for half in (is_before, ~is_before):
        yield from _cut_at_changes(piece.where(half), worn[half], limits[half])
