"""Matching all of a camera's passages to visits at once, and saying which matches are sure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import NamedTuple

import numpy as np

from ml.bibs.reading import are_unlike, is_fragment
from ml.doubts import Doubt
from ml.matching.assignment import NOBODY, Options, chances
from ml.matching.clock import estimate_offset
from ml.matching.evidence import MOST_CLOTHES_ODDS, Seen, StartList, Timetable, Visit, Wardrobe
from ml.tracking.appearance import unit

SURE_CHANCE = 0.98
_MOST_OPTIONS = 20
# With neither a bib nor a time, every visit is on a shortlist, and keeping those would fill memory.
_LONGEST_KEPT = 500
_LEAST_LOG_ODDS = -5.0
_MOST_CANDIDATES = 4
# The share of passages that are nobody's visit: a first guess, and the least that is believed.
_FIRST_STRANGER_SHARE, _LEAST_STRANGER_SHARE = 0.1, 0.03
_UNKNOWN_SPREAD_SECONDS = 5.0
_LEAST_LAP_SECONDS = 20.0
_RIVAL_CONFIDENCE = 0.3
# Hardly any runner is taken for a cyclist, and most cyclists are.
_CYCLIST_LOG_ODDS = 6.0
# The doubts that find no fault with the bib that was read.
NOT_OF_THE_BIB = (Doubt.WEAK, Doubt.CLOSE_CALL, Doubt.WHICH_LAP)


@dataclass(frozen=True)
class Match:
    # Visits by index with their chances, the likeliest first.
    candidates: list[tuple[int, float]]
    doubt: Doubt | None = None

    @property
    def visit(self) -> int | None:
        """Only if it is sure."""
        return None if self.doubt else self.candidates[0][0]


class _Shortlist(NamedTuple):
    """Visits by index, with a passage's log odds by bib and time against a single stranger."""

    indices: np.ndarray
    odds: np.ndarray


def match(
    seen: Sequence[Seen], visits: Sequence[Visit], clothes: Mapping[int, np.ndarray]
) -> list[Match]:
    """`clothes` has the colours that other cameras saw, for some runners."""
    if not seen:
        return []
    start_list = StartList(visits)
    offset = estimate_offset([one for one in seen if one.clock_is_set], visits)
    filmed_seconds = max(np.ptp([one.seconds for one in seen]), 60.0)
    spread = offset.spread_seconds if offset else _UNKNOWN_SPREAD_SECONDS
    timetable = Timetable(visits, spread, filmed_seconds)
    taken = np.array([one.settled for one in seen if one.settled is not None], dtype=np.intp)

    kept: dict[int, _Shortlist] = {}

    def shortlist(index: int, one: Seen) -> _Shortlist:
        if index in kept:
            return kept[index]
        odds = start_list.reading_odds(one.confidences) + timetable.odds(one)
        odds += np.log(filmed_seconds) - _CYCLIST_LOG_ODDS * one.is_cyclist
        odds[taken if one.settled is None else slice(None)] = -np.inf
        own = _shortlist(odds, _LEAST_STRANGER_SHARE * len(seen))
        if len(own.indices) <= _LONGEST_KEPT:
            kept[index] = own
        return own

    # The first round shows how many strangers go by, and what runners wear on their other laps.
    strangers, matches = _FIRST_STRANGER_SHARE * len(seen), list[Match]()
    for _ in range(2):
        wardrobe = Wardrobe(_worn(seen, matches, visits, clothes))
        shortlists = starmap(shortlist, enumerate(seen))
        dressed = zip(shortlists, wardrobe.odds([one.colours for one in seen]), strict=True)
        rows = chances([_options(own, strangers, odds) for own, odds in dressed])
        matches = [_judged(*pair, visits, start_list) for pair in zip(seen, rows, strict=True)]
        matches = _with_laps_in_order(seen, matches, visits)
        on_foot = (row for one, row in zip(seen, rows, strict=True) if not one.is_cyclist)
        unmatched = sum(row[NOBODY] for row in on_foot) - len(taken)
        strangers = max(unmatched, _LEAST_STRANGER_SHARE * len(seen))
    return _with_repeats(seen, matches, start_list)


def _shortlist(odds: np.ndarray, least_strangers: float) -> _Shortlist:
    """Without the visits that no clothes and no count of strangers could make an option."""
    least = _LEAST_LOG_ODDS + np.log1p(least_strangers)
    if len(odds) > _MOST_OPTIONS:
        least = max(least, np.partition(odds, -_MOST_OPTIONS)[-_MOST_OPTIONS] - MOST_CLOTHES_ODDS)
    indices = np.flatnonzero(odds >= least - MOST_CLOTHES_ODDS)
    return _Shortlist(indices.astype(np.int32), odds[indices])


def _options(own: _Shortlist, strangers: float, clothes_odds: np.ndarray) -> Options:
    odds = own.odds + clothes_odds[own.indices] - np.log1p(strangers)
    best = np.argsort(-odds, kind="stable")[:_MOST_OPTIONS]
    best = best[odds[best] > _LEAST_LOG_ODDS]
    return dict(zip(own.indices[best].tolist(), odds[best].tolist(), strict=True))


def _worn(
    seen: Sequence[Seen],
    matches: list[Match],
    visits: Sequence[Visit],
    clothes: Mapping[int, np.ndarray],
) -> list[np.ndarray | None]:
    """A visit's own passage is left out, or a match would vouch for itself."""
    by_runner = defaultdict(dict, {runner: {NOBODY: own} for runner, own in clothes.items()})
    for one, found in zip(seen, matches, strict=False):
        if found.visit is not None:
            by_runner[visits[found.visit].runner][found.visit] = one.colours
    others = (
        [colours for source, colours in by_runner[visit.runner].items() if source != index]
        for index, visit in enumerate(visits)
    )
    return [unit(np.sum(own, axis=0)) if own else None for own in others]


def _judged(seen: Seen, row: Options, visits: Sequence[Visit], start_list: StartList) -> Match:
    if seen.settled is not None:
        return Match([(seen.settled, 1.0)])
    # Rounded, so that the assignment's own choice stays ahead of one that ties with it.
    ranked = sorted(row.items(), key=lambda option: -round(option[1], 3))
    candidates = [option for option in ranked if option[0] != NOBODY][:_MOST_CANDIDATES]
    best = visits[candidates[0][0]] if candidates else Visit(NOBODY, "")
    bib = best.bib.upper()
    if seen.is_cyclist:
        return Match(candidates, Doubt.CYCLIST)
    if seen.bib and seen.bib not in start_list.exact and not is_fragment(seen.bib, bib):
        return Match(candidates, Doubt.NOT_LISTED)
    if _shows_two_bibs(seen, start_list):
        return Match(candidates, Doubt.TWO_BIBS)
    # A forecast, or being the only runner left, never names a passage by itself.
    if not candidates or not (bib in seen.confidences or _fits_in_time(seen, best)):
        return Match(candidates, Doubt.WEAK if seen.confidences else Doubt.NO_EVIDENCE)
    if candidates[0][1] >= SURE_CHANCE:
        return Match(candidates)
    on_any_lap = sum(p for i, p in ranked if i != NOBODY and visits[i].runner == best.runner)
    if on_any_lap >= SURE_CHANCE:
        return Match(candidates, Doubt.WHICH_LAP)
    is_close_call = 1 - on_any_lap - row[NOBODY] > row[NOBODY]
    return Match(candidates, Doubt.CLOSE_CALL if is_close_call else Doubt.WEAK)


def _fits_in_time(seen: Seen, visit: Visit) -> bool:
    """A split may name a passage alone, and a forecast may complete most of a bib."""
    bib = visit.bib.upper()
    is_half_read = any(is_fragment(t, bib) and 2 * len(t) > len(bib) for t in seen.confidences)
    return seen.clock_is_set and (visit.is_split or (is_half_read and visit.spread_seconds > 0))


def _shows_two_bibs(seen: Seen, start_list: StartList) -> bool:
    """Two texts on the start list, too unlike to be one bib that was misread."""
    read = [text for text, share in seen.confidences.items() if share >= _RIVAL_CONFIDENCE]
    listed = [text for text in read if text in start_list.exact]
    return len(listed) > 1 and are_unlike(listed[0], listed[1])


def _with_laps_in_order(
    seen: Sequence[Seen], matches: list[Match], visits: Sequence[Visit]
) -> list[Match]:
    """Where times do not tell laps apart, a runner seen once for each lap still settles them."""
    laps, passages = defaultdict(list), defaultdict(list)
    for index, visit in enumerate(visits):
        laps[visit.runner].append(index)
    for index in sorted(range(len(seen)), key=lambda index: seen[index].seconds):
        if matches[index].doubt in (None, Doubt.WHICH_LAP):
            passages[visits[matches[index].candidates[0][0]].runner].append(index)
    ordered = list(matches)
    for runner, own in passages.items():
        apart = (np.diff([seen[index].seconds for index in own]) >= _LEAST_LAP_SECONDS).all()
        pairs = list(zip(own, laps[runner], strict=False))
        in_order = all(matches[index].visit in (None, lap) for index, lap in pairs)
        if apart and in_order and len(own) == len(laps[runner]):
            for index, lap in pairs:
                if matches[index].doubt:
                    ordered[index] = Match([(lap, SURE_CHANCE)])
        elif not apart:
            # The same runner twice within moments is one person found twice, not two laps.
            for index in own:
                if seen[index].settled is None:
                    ordered[index] = replace(matches[index], doubt=Doubt.WHICH_LAP)
    return ordered


def _with_repeats(seen: Sequence[Seen], matches: list[Match], start_list: StartList) -> list[Match]:
    """A clearly read bib whose every visit is taken is mostly a runner who has walked by again."""
    taken = {each.visit for each in matches}

    def is_repeat(one: Seen, found: Match) -> bool:
        own = start_list.exact.get(one.bib, []) if one.bib else []
        return found.doubt in NOT_OF_THE_BIB and bool(own) and taken.issuperset(own)

    return [
        replace(found, doubt=Doubt.REPEAT) if is_repeat(one, found) else found
        for one, found in zip(seen, matches, strict=True)
    ]
