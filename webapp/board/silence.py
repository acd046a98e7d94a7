"""Which stations have gone silent, and at which a missing time says nothing about the runner.

All times count from the gun. Arrays have a row per runner and a column per point.
"""

from dataclasses import dataclass

import numpy as np

from ml.forecast.field import QUIET_SECONDS
from ml.forecast.race import Floats, Mask
from webapp.board.snapshot import Snapshot

# Fewer missing than this are a matter of those runners, not of the station.
FEW_RUNNERS = 3
CROWD_RUNNERS = 20
# A station that missed a few of this many in a row is likely to miss the next as well.
RECENT_RUNNERS = 10


@dataclass(frozen=True)
class Silence:
    contact: Floats  # per point; -inf if it was never heard from
    silent: Mask  # per point
    unheard: Mask  # expected at a silent station since its last contact
    unrecorded: Mask  # the station is known to be at fault, if this runner is past due there


def judge_silence(
    snapshot: Snapshot,
    now: float,
    seen: Floats,
    expected: Floats,
    past_due: Mask,
    missing: Mask,
    page_contact: Floats,
    is_closed: Mask,
) -> Silence:
    """`missing` marks those of the `past_due` that are a runner's next point."""
    page_contact = np.where(page_contact <= now, page_contact, np.nan)
    contact = _last_contact(snapshot, seen, page_contact)
    passages = _proven_passages(seen, snapshot.arrays.start_offset_seconds)
    # Those expected before a station fell quiet would have been reported, had they come.
    since_contact = expected > contact
    missing_count = (missing & since_contact).sum(axis=0)
    proven = (
        (page_contact >= contact)  # an open page reports every few seconds
        | ((passages > contact).sum(axis=0) >= FEW_RUNNERS)
        | (missing_count >= CROWD_RUNNERS)
    )
    silent = (proven | (missing_count >= FEW_RUNNERS)) & (now - contact > QUIET_SECONDS)
    silent &= ~is_closed
    unheard = since_contact & silent
    unrecorded = unheard & proven
    for column, is_due in enumerate(past_due.T):
        if len(due := np.flatnonzero(is_due)):
            unrecorded[due, column] |= _was_likely_missed(
                seen[:, column], passages[:, column], expected[due, column], missing[due, column]
            )
    return Silence(contact, silent, unheard, unrecorded)


def _last_contact(snapshot: Snapshot, seen: Floats, page_contact: Floats) -> Floats:
    contact = np.fmax(np.nanmax(seen, axis=0, initial=-np.inf), page_contact)
    # On a loop, the same people staff every lap's point.
    places = np.array([point.place_id for point in snapshot.points])
    return np.where(places == places[:, None], contact, -np.inf).max(axis=1)


def _proven_passages(seen: Floats, start_seconds: Floats) -> Floats:
    """When runners passed each point that they were seen beyond; roughly, where it missed them."""
    passages, after, before = np.empty_like(seen), np.empty_like(seen), start_seconds
    after[:, -1] = np.nan
    # A column at a time, which is several times faster than `accumulate` along rows this short.
    for column in range(1, seen.shape[1]):
        np.fmin(after[:, -column], seen[:, -column], out=after[:, -column - 1])
    for own, later, passed in zip(seen.T, after.T, passages.T, strict=True):
        timed, whole = ~np.isnan(own + later), later - before
        # How far between its neighbours the point lies for the field: halfway, if it timed nobody.
        share = ((own - before)[timed].sum() + 1) / (np.abs(whole[timed]).sum() + 2)
        passed[:] = np.where(timed, own, before + share * whole)
        before = np.fmax(before, own)
    return passages


def _was_likely_missed(seen: Floats, passages: Floats, expected: Floats, missing: Mask) -> Mask:
    """At one station, which catches only some bibs or is back after a gap."""
    order = np.flatnonzero(~np.isnan(passages))
    order = order[np.argsort(passages[order])]
    missed_so_far = np.r_[0, np.cumsum(np.isnan(seen[order]))]
    ahead = np.searchsorted(passages[order], expected)
    missed_just_before = missed_so_far[ahead] - missed_so_far[np.maximum(ahead - RECENT_RUNNERS, 0)]

    # Until those from a gap reach the next station, only their number shows that there was one.
    times = np.sort(seen[~np.isnan(seen)])
    gap = np.searchsorted(times, expected)
    missing_in_gap = np.bincount(gap[missing], minlength=len(times) + 1)[gap]
    has_ended = gap < len(times)
    return (missed_just_before >= FEW_RUNNERS) | (has_ended & (missing_in_gap >= CROWD_RUNNERS))
