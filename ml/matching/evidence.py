"""What speaks for a passage being a runner's visit, as log odds against its being a stranger."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ml.bibs.reading import confident_bib

# Of the people who pass, runners show a legible number three times as often as strangers do.
_LEGIBLE_ODDS = 3.0
_OTHER_DIGITS = 9
# What is left of a bib's odds if a text with all the votes could not have come from it.
_UNEXPLAINED_SHARE = 0.001
_FAINT_TO_LEGIBLE = (0.3, 0.6)
# A runner who is due while the camera runs is this much likelier to be seen than not.
_SEEN_ODDS = 20.0
# Some splits are typed in late, or belong to somebody else.
_STRAY_SHARE, _STRAY_SECONDS = 0.02, 120.0
# Someone's own clothes are about two deviations more alike than other people's.
_CLOTHES_DEVIATIONS = 2.0
MOST_CLOTHES_ODDS = 3.0
_LEAST_WARDROBES = 8
_PASSAGES_AT_ONCE = 128


@dataclass(frozen=True)
class Seen:
    """A passage."""

    seconds: float
    # Whether `seconds` is known to be on the same clock as the visits.
    clock_is_set: bool
    confidences: dict[str, float]
    colours: np.ndarray
    # The index of the visit that a person says it is.
    settled: int | None = None
    is_cyclist: bool = False

    @property
    def bib(self) -> str | None:
        return confident_bib(self.confidences)


@dataclass(frozen=True)
class Visit:
    """One time that a runner is due at the camera. A runner's visits are listed in course order."""

    runner: int
    bib: str
    # A split's time, or with a spread a forecast's; not a number when there is neither.
    seconds: float = np.nan
    spread_seconds: float = 0.0

    @property
    def is_split(self) -> bool:
        return not np.isnan(self.seconds) and not self.spread_seconds


def _with_one_unknown(text: str) -> list[str]:
    return [f"{text[:index]}?{text[index + 1 :]}" for index in range(len(text))]


def _fragments_of(bib: str) -> set[str]:
    shorter = range(max(1, len(bib) - 3), len(bib))
    return {"".join(kept) for n in shorter for kept in combinations(bib, n)}


def _as_it_is(bib: str) -> list[str]:
    return [bib]


def _indexed(bibs: Sequence[str], texts_of: Callable[[str], Iterable[str]]) -> dict[str, list[int]]:
    index_lists = defaultdict(list)
    for index, bib in enumerate(bibs):
        for text in texts_of(bib):
            index_lists[text].append(index)
    return index_lists


class StartList:
    """The visits, indexed by every way in which their bibs may be misread."""

    def __init__(self, visits: Sequence[Visit]) -> None:
        self._bibs = tuple(visit.bib.upper() for visit in visits)
        self._count, self.exact = len(visits), _indexed(self._bibs, _as_it_is)

    @cached_property
    def _fragments(self) -> dict[str, list[int]]:
        return _indexed(self._bibs, _fragments_of)

    @cached_property
    def _blurred(self) -> dict[str, list[int]]:
        return _indexed(self._bibs, _with_one_unknown)

    def reading_odds(self, confidences: dict[str, float]) -> np.ndarray:
        clearest = max(confidences.values(), default=0)
        misread = (1 - clearest) ** 2
        # What was read may be a neighbour's bib, or a logo, and say nothing of this runner.
        unrelated = max(misread, 0.03)
        ratios, agreement = np.zeros(self._count), np.ones(self._count)
        for text, confidence in confidences.items():
            chances = np.zeros(self._count)
            for pattern in _with_one_unknown(text):
                near = self._blurred.get(pattern, []) + self.exact.get(pattern.replace("?", ""), [])
                chances[near] = misread / (_OTHER_DIGITS * max(len(text), 2))
            chances[self._fragments.get(text, [])] = 0.02 + misread / 4
            chances[self.exact.get(text, [])] = 1 - misread
            # The longer a text, the less a stranger would show it by chance.
            texts_as_long = 10 ** min(len(text), 4)
            ratios += confidence / sum(confidences.values()) * chances * texts_as_long
            # A crease or an arm spoils each view differently, and the true bib explains them all.
            agreement[chances == 0] *= _UNEXPLAINED_SHARE**confidence
        ratios = unrelated + ratios * agreement / agreement.max(initial=_UNEXPLAINED_SHARE)
        # A faint reading is a fold or a strap, and no sign that the person wears a bib at all.
        legible = np.interp(clearest, _FAINT_TO_LEGIBLE, (-1, 1))
        return np.log(_LEGIBLE_ODDS**legible * ratios)


class Timetable:
    def __init__(self, visits: Sequence[Visit], split_spread: float, filmed_seconds: float) -> None:
        self._due = np.array([visit.seconds for visit in visits])
        self._spreads = np.array([visit.spread_seconds or split_spread for visit in visits])
        # Someone of whom nothing is known is no likelier to pass now than one who is due now.
        forecast = [visit.spread_seconds for visit in visits if visit.spread_seconds > 0]
        self._any_time = 1 / max(filmed_seconds, float(np.median(forecast or [0])) / 0.375)

    def odds(self, seen: Seen) -> np.ndarray:
        """Against one stranger a second."""
        late = seen.seconds - self._due if seen.clock_is_set else self._due * np.nan
        # Student's t with four degrees of freedom, and Cauchy's density.
        fall = 1 + (late / self._spreads) ** 2 / 4
        on_time = 0.375 / (self._spreads * fall**2 * np.sqrt(fall))
        stray = _STRAY_SECONDS / np.pi / (_STRAY_SECONDS**2 + late**2)
        density = (1 - _STRAY_SHARE) * on_time + _STRAY_SHARE * stray
        density[np.isnan(late)] = self._any_time
        return np.log(_SEEN_ODDS * density)


class Wardrobe:
    """What the runner of each visit wore at other times."""

    def __init__(self, worn: Sequence[np.ndarray | None]) -> None:
        self._count = len(worn)
        self._known = [index for index, colours in enumerate(worn) if colours is not None]
        self._colours = np.array([worn[index] for index in self._known], np.float32)

    def odds(self, colours: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """For each passage's colours."""
        for first in range(0, len(colours), _PASSAGES_AT_ONCE):
            some = np.array(colours[first : first + _PASSAGES_AT_ONCE], np.float32)
            odds = np.zeros((len(some), self._count))
            if len(self._known) >= _LEAST_WARDROBES:
                # Light differs from point to point, so likeness counts only against the field's.
                likeness = some @ self._colours.T
                spreads = likeness.std(1, keepdims=True).clip(min=0.01)
                deviations = (likeness - likeness.mean(1, keepdims=True)) / spreads
                odds[:, self._known] = _CLOTHES_DEVIATIONS * (deviations - _CLOTHES_DEVIATIONS / 2)
            yield from odds.clip(-MOST_CLOTHES_ODDS, MOST_CLOTHES_ODDS)
