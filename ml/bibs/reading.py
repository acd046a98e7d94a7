"""One person's bib, from several frames of their track."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import permutations

import numpy as np

from ml.bibs.margins import may_be_fragment
from ml.bibs.ocr import Line
from ml.bibs.views import View
from ml.bibs.worn import inside, off_centre, read_worn, torso

_CROP_PX = 224
_ENOUGH_VOTES = 2.7
# Counted against every text, so that one reading is never as good as three.
_DOUBT_VOTES = 0.5
# Folds and straps pass for a single digit, though not in every view.
_ONE_DIGIT_SHARE = 0.25
_MOST_TEXTS = 3
_LEAST_CONFIDENCE = 0.6
# What was never seen whole is a hint for the start list, and no bib.
_MOST_FRAGMENT_CONFIDENCE = 0.5
_LEAST_VIEWS_OF_A_RIVAL = 2

# The seconds of the last view of one bib and of the first of another, and then that view's box.
BibChange = list[float]


@dataclass(frozen=True)
class Reading:
    # Each text that was read, the likeliest first. The confidences add up to less than 1.
    confidences: dict[str, float]
    # The bib at its clearest or, if none was read, the place where it should be.
    picture: np.ndarray
    change: BibChange | None = None

    @property
    def bib(self) -> str | None:
        return confident_bib(self.confidences)


def confident_bib(confidences: dict[str, float]) -> str | None:
    return next((text for text, share in confidences.items() if share >= _LEAST_CONFIDENCE), None)


def read_views(views: Iterable[tuple[View, np.ndarray]]) -> Reading:
    """`views` gives at least one view with its full-size frame. It stops once readings agree."""
    votes: dict[str, float] = defaultdict(float)
    pictures: dict[str, np.ndarray] = {}
    whole: set[str] = set()
    # Where nobody else is near, the bib is surely on the person in the box.
    alone: dict[str, list[View]] = defaultdict(list)
    for view, rgb in views:
        to_pixels = np.tile(rgb.shape[1::-1], 2)
        box = view.box * to_pixels
        pictures.setdefault("", _crop(rgb, torso(box)))
        own = [line for line in read_worn(rgb, box, _CROP_PX) if _is_own(line, view, to_pixels)]
        # A bib's number is the largest thing printed on it.
        if line := max(own, key=lambda line: line.letter_height_px, default=None):
            votes[line.text] += line.score**4 * (1 if len(line.text) > 1 else _ONE_DIGIT_SHARE)
            around = line.box + 1.2 * line.letter_height_px * np.array([-1, -1, 1, 1])
            pictures.setdefault(line.text, _crop(rgb, around))
            if not may_be_fragment(rgb, line):
                whole.add(line.text)
                alone[line.text] += [] if len(view.nearer) or len(view.farther) else [view]
            is_longest = len(line.text) == max(map(len, votes))
            is_settled = line.text in whole and not any(are_unlike(line.text, t) for t in whole)
            if votes[line.text] >= _ENOUGH_VOTES and is_longest and is_settled:
                break
    confidences = {
        text: share if text in whole else min(share, _MOST_FRAGMENT_CONFIDENCE)
        for text, share in combined(votes).items()
    }
    return Reading(confidences, pictures[next(iter(confidences), "")], _change(alone))


def _change(views: dict[str, list[View]]) -> BibChange | None:
    """Where one bib gives way to another for good."""
    texts = [text for text, own in views.items() if len(own) >= _LEAST_VIEWS_OF_A_RIVAL]
    for one, other in permutations(texts, 2):
        last = max(view.seconds for view in views[one])
        first = min(views[other], key=lambda view: view.seconds)
        if last < first.seconds and are_unlike(one, other):
            return [last, first.seconds, *first.box.tolist()]
    return None


def are_unlike(one: str, other: str) -> bool:
    """Too unlike to be one bib that was misread or half hidden."""
    if len(one) == len(other):
        return sum(a != b for a, b in zip(one, other, strict=True)) > 1
    is_part = is_fragment(one, other) or is_fragment(other, one)
    return not is_part and SequenceMatcher(a=one, b=other).ratio() < 0.6


def combined(votes: dict[str, float]) -> dict[str, float]:
    """Confidences from votes. An arm hides digits, so a fragment mostly backs its whole."""
    support = dict(votes)
    for fragment in sorted(votes, key=len):
        wholes = [text for text in votes if is_fragment(fragment, text)]
        if wholes:
            whole = max(wholes, key=votes.__getitem__)
            # A crease is sometimes read as one more digit, so the whole must earn the votes.
            moved = min(support[fragment], 2 * votes[whole] ** 2) * 0.8
            support[fragment] -= moved
            support[whole] += moved
    total = sum(support.values()) + _DOUBT_VOTES
    likeliest = sorted(support, key=support.__getitem__, reverse=True)[:_MOST_TEXTS]
    return {text: round(support[text] / total, 3) for text in likeliest}


def is_fragment(text: str, bib: str) -> bool:
    """Whether `text` is what is left of `bib` with some characters hidden."""
    characters = iter(bib)
    return len(text) < len(bib) and all(character in characters for character in text)


def _is_own(line: Line, view: View, to_pixels: np.ndarray) -> bool:
    centre = line.centre / to_pixels[:2]
    if any(inside(centre, box) and off_centre(centre, box) < 0.3 for box in view.nearer):
        return False
    neighbours = np.vstack([view.nearer, view.farther])
    return off_centre(centre, view.box) < 0.25 or not any(inside(centre, box) for box in neighbours)


def _crop(rgb: np.ndarray, box: np.ndarray) -> np.ndarray:
    limits = np.array(rgb.shape[1::-1])
    left, top = np.clip(box[:2], 0, limits - 1).astype(int)
    right, bottom = np.clip(box[2:], (left + 1, top + 1), limits).astype(int)
    return rgb[top:bottom, left:right].copy()
