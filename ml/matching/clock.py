"""How wrong a camera's clock is, from passages whose runner has a split."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.matching.evidence import Seen, StartList, Visit

# How closely splits agree with video: from a mat, typed, or written to the minute.
_TOLERANCES_SECONDS = (2.0, 15.0, 60.0)
_LEAST_SHARE = 0.6
_LEAST_SPREAD_SECONDS = 0.4


@dataclass(frozen=True)
class Offset:
    # Added to the camera's clock to give the splits' time.
    seconds: float
    spread_seconds: float
    runners: int


def estimate_offset(seen: Sequence[Seen], visits: Sequence[Visit]) -> Offset | None:
    """The offset that most known runners agree on. On a loop, only the right laps agree."""
    start_list = StartList(visits)
    known = []
    for one in seen:
        indices = start_list.exact.get(one.bib or "?", []) if one.settled is None else [one.settled]
        if own := [visits[i].seconds - one.seconds for i in indices if visits[i].is_split]:
            known.append(own)
    gaps = np.sort([gap for own in known for gap in own])
    for least, tolerance in enumerate(_TOLERANCES_SECONDS, start=2):
        counts = np.searchsorted(gaps, gaps + 2 * tolerance, "right") - np.arange(len(gaps))
        if len(gaps) and counts.max() >= max(least, _LEAST_SHARE * len(known)):
            centre = np.median(gaps[counts.argmax() :][: counts.max()])
            agreeing = gaps[np.abs(gaps - centre) <= 2 * tolerance]
            # A few runners may agree closely by luck, so the tolerance counts as one of them.
            squares = np.sum((agreeing - centre) ** 2) + (tolerance / 2) ** 2
            spread = max(np.sqrt(squares / len(agreeing)), _LEAST_SPREAD_SECONDS)
            return Offset(float(np.median(agreeing)), float(spread), len(agreeing))
    return None
