"""Setting an earlier edition beside this race: which point is which, and what has changed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from ml.forecast.course import FATIGUE_EXPONENT, START_LINE_SECONDS, median, typical_seconds
from ml.forecast.effort import effort_km
from ml.forecast.race import Floats, Ints, Mask, Race, after_start
from ml.timing.wording import phrase

# Names are alike if this share of the shorter one's letters are in the other, in order.
LEAST_LIKENESS = 0.85
LEAST_LETTERS = 4
# Points with other names are one if they lie this close, once the courses are lined up.
MOST_KM_APART = 0.5

# These are logarithms of this year's time for a stretch over the edition's.
# Weather and the field stay within this, so a larger shift means another course.
MOST_USUAL_SHIFT = 0.12
# One runner's scatter, by which the first few arrivals may mislead.
RUNNER_SD = 0.1
# How far this year may lie from the editions on a leg that has changed, even once it is rescaled.
CHANGED_LEG_SD = 0.2
# A course list tells a stretch's time only roughly, so only a shift beyond this is a change.
MOST_EFFORT_SHIFT = 0.55
# On a shorter stretch, one stop for a meal outweighs the ground.
LEAST_EFFORT_SECONDS = 2 * 3600.0
LEAST_ARRIVALS = 3
LEAST_COMPARED = 10


def match_points(
    our_names: Sequence[str], our_km: Floats, their_names: Sequence[str], their_km: Floats
) -> list[int | None]:
    """`match_names`, and then by distance from the nearest match before or after."""
    matches = match_names(our_names, their_names)
    named = [(our, its) for our, its in enumerate(matches) if its is not None]
    for our in [our for our, its in enumerate(matches) if its is None]:
        # A moved start, or a detour, shifts every later point by the same distance.
        before = [pair for pair in named if pair[0] < our][-1:]
        after = [pair for pair in named if pair[0] > our][:1]
        shifts = [our_km[mine] - their_km[its] for mine, its in before + after]
        shifts += [0.0] * (not before)
        lowest = max((its for its in matches[:our] if its is not None), default=-1) + 1
        apart = [
            (abs(our_km[our] - shift - their_km[its]), its)
            for its in range(lowest, after[0][1] if after else len(their_km))
            for shift in shifts
            if its not in matches
        ]
        if near := [pair for pair in apart if pair[0] <= MOST_KM_APART]:
            matches[our] = min(near)[1]
    return matches


def is_in_course_order(matches: Sequence[int | None]) -> bool:
    """A course that is run the other way round has the same names, and times that do not carry."""
    order = [each for each in matches if each is not None]
    return order == sorted(set(order))


def match_names(ours: Sequence[str], theirs: Sequence[str]) -> list[int | None]:
    """For each of our points, the index of the same point in an edition.

    Equal names match wherever they are. Names that are only alike, such as "La Balme" and "Balme",
    match if that keeps the order of both courses.
    """
    unused = dict(enumerate(theirs))
    matches: list[int | None] = [None] * len(ours)
    # As written first, since two of a race's own points may differ only in a sign.
    for key in (str, phrase):
        for our, name in enumerate(ours):
            same = [its for its, other in unused.items() if key(other) == key(name)]
            if same and matches[our] is None:
                matches[our] = same[0]
                del unused[same[0]]
    their_letters = [(its, text) for its, text in _telling_letters(theirs) if its in unused]
    alike = [
        (-_likeness(mine, other), abs(len(mine) - len(other)), our, its)
        for our, mine in _telling_letters(ours)
        if matches[our] is None
        for its, other in their_letters
    ]
    for unlikeness, _, our, its in sorted(alike):
        if -unlikeness >= LEAST_LIKENESS and matches[our] is None:
            tried = [*matches[:our], its, *matches[our + 1 :]]
            if is_in_course_order(tried):
                matches = tried
    return matches


def _telling_letters(names: Sequence[str]) -> list[tuple[int, str]]:
    """Without numbers, which shift between years. So "Point 3" is left with nothing of its own."""
    letters = [re.sub(r"\d", "", phrase(name)) for name in names]
    return [
        (index, text)
        for index, text in enumerate(letters)
        if len(text) >= LEAST_LETTERS and letters.count(text) == 1
    ]


def _likeness(one: str, other: str) -> float:
    blocks = SequenceMatcher(None, one, other).get_matching_blocks()
    return sum(block.size for block in blocks if block.size > 1) / min(len(one), len(other))


@dataclass(frozen=True)
class FittedEdition:
    """Arrays have an entry per point, which tells of the stretch that leads to it."""

    race: Race  # with each changed stretch taking as long as it does this year
    has_point: Mask
    changed: Mask
    shift_sd: Floats  # how far this year's pace may lie from it, beyond the usual


def fit_edition(edition: Race, known: Race) -> FittedEdition:
    """Compare each stretch between two of the edition's points with this year's.

    Those who have run it tell whether it has changed, and until then its length does. An edition
    that has been wrong so far is trusted less on the stretches that nobody has run.
    """
    ours, theirs = known.reached_seconds, edition.reached_seconds
    has_point = 2 * (theirs > START_LINE_SECONDS).sum(axis=0) > (~np.isnan(theirs)).sum(axis=0)
    changed, shift_sd = np.zeros_like(has_point), np.zeros(len(has_point))
    # Column 0 is the start, so the stretch to a point ends in column `point + 1`.
    ours, theirs = after_start(ours, 0), after_start(theirs, 0)
    listed_shifts = _listed_shifts(edition, known, np.flatnonzero(has_point))
    latest = np.fmax.accumulate(theirs, axis=1)
    added = np.zeros_like(theirs)
    measured: list[float] = []
    saved = np.zeros(len(theirs))
    for begin, end in pairwise([0, *(np.flatnonzero(has_point) + 1).tolist()]):
        point, so_far = end - 1, added[:, begin]
        shift, doubt = _shift(
            ours[:, begin], ours[:, end], theirs[:, begin] + so_far, theirs[:, end] + so_far
        )
        is_measured = not np.isnan(shift)
        taken = np.nan_to_num(theirs[:, end] - latest[:, begin])
        if not is_measured:
            shift = listed_shifts[point]
            if np.isnan(shift) and end - begin > 1 and taken.any():
                # Points that are new this year, after a changed stretch: the place between the two
                # has more likely moved along the course than the whole has changed its length.
                ran = taken > 0
                shift = _log_ratio(max(median(1 + saved[ran] / taken[ran]), 0.5), 1)
        changed[point] = abs(shift) > MOST_USUAL_SHIFT + doubt
        added[:, end] = so_far
        if changed[point]:
            added[:, end] += taken * np.expm1(shift)
            shift_sd[point] = CHANGED_LEG_SD
        elif not is_measured:
            shift_sd[point] = np.sqrt(np.sum(np.square(measured)) / (len(measured) + 1))
        saved = so_far - added[:, end] if is_measured and begin else np.zeros(len(theirs))
        if is_measured:
            measured.append(min(abs(shift), CHANGED_LEG_SD) if changed[point] else 0.0)
    race = replace(
        edition,
        in_seconds=edition.in_seconds + added[:, 1:],
        out_seconds=edition.out_seconds + added[:, 1:],
    )
    return FittedEdition(race, has_point, changed, shift_sd)


def _listed_shifts(edition: Race, known: Race, ends: Ints) -> Floats:
    """Per point: how much longer the course lists make the stretch to it, or else NaN."""

    def stretches(so_far: Floats) -> Floats:
        lengths = np.diff(so_far[ends], prepend=0)
        return np.log(np.where(lengths > 0, lengths, np.nan))

    by_km = stretches(known.km) - stretches(edition.km)
    # An organiser who lengthens a stretch allows more time for it. Else a distance is wrong.
    by_cutoff = stretches(known.course.cutoff_seconds) - stretches(edition.course.cutoff_seconds)
    by_km[np.abs(by_cutoff) < np.abs(by_km) / 4] = 0

    # Without the edition's own distances, its times are held against this year's ground.
    by_effort = stretches(effort_km(known.km, known.course) ** FATIGUE_EXPONENT)
    if (np.isnan(by_km) & ~np.isnan(by_effort)).any():
        taken = stretches(typical_seconds(edition.reached_seconds, edition.km, LEAST_ARRIVALS))
        by_effort -= taken
        told = ~np.isnan(by_effort)
        by_effort -= median(by_effort[told]) if told.any() else 0
        is_long = taken + np.maximum(by_effort, 0) > np.log(LEAST_EFFORT_SECONDS)
        by_effort[told & ~(is_long & (np.abs(by_effort) > MOST_EFFORT_SHIFT))] = 0
    shifts = np.full(len(known.km), np.nan)
    shifts[ends] = np.where(np.isnan(by_km), by_effort, by_km)
    return shifts


def _shift(
    our_began: Floats, our_ended: Floats, their_began: Floats, their_ended: Floats
) -> tuple[float, float]:
    """How much longer a stretch takes this year, and the doubt in that. NaN and 0 if unknown."""
    ours, theirs = our_ended > our_began, their_ended > their_began
    count = int(ours.sum())
    if count < LEAST_ARRIVALS or theirs.sum() < LEAST_ARRIVALS:
        return np.nan, 0.0
    doubt = 2 * RUNNER_SD / np.sqrt(min(count, theirs.sum()))
    if not our_began.any():
        # From the start, only their place in the field tells which runners are alike.
        alike = np.quantile(their_ended[theirs], count / len(ours) / 2)
        return _log_ratio(median(our_ended[ours]), alike), 2 * doubt
    began, ended = their_began[theirs], their_ended[theirs]
    # Those who have arrived are the front of the field, and so must those be who are compared.
    compared = round(len(ended) * count / max((our_began > 0).sum(), count))
    compared = min(max(compared, LEAST_COMPARED), len(ended))
    front = np.argpartition(ended, compared - 1)[:compared]
    their_share = median(ended[front] / np.maximum(began[front], 1)) - 1
    our_share = median(our_ended[ours] / np.maximum(our_began[ours], 1)) - 1
    return _log_ratio(our_share, their_share), doubt


def _log_ratio(ours: float, theirs: float) -> float:
    return float(np.log(ours / theirs)) if ours > 0 and theirs > 0 else np.nan
