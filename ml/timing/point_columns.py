"""Groups the columns of times into points, each with an in and perhaps an out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ml.timing import vocabulary, wording
from ml.timing.model import Meaning

SIDES = (Meaning.TIME_IN, Meaning.TIME_OUT)


@dataclass
class Draft:
    """A column whose meaning is still being worked out. None is no meaning so far."""

    number: int
    header: str
    meaning: Meaning | None
    point: str = ""
    is_own: bool = False  # has the header of our own exports
    is_told: bool = False  # the user gave its meaning
    cells: Sequence[str] = ()
    usual_seconds: float = 0.0

    @cached_property
    def variety(self) -> int:
        """How many different cells it has."""
        return len(set(self.cells) - {""})

    @property
    def is_time(self) -> bool:
        return self.meaning in (*SIDES, Meaning.TOTAL)


def name_points(drafts: list[Draft], has_a_row_per_passage: bool) -> None:
    """Sets each time column's side and point. Where cells name the point, it stays empty."""
    if any(draft.is_own for draft in drafts):
        return
    labels = [draft for draft in drafts if draft.meaning is Meaning.POINT]
    if len(labels) > 1 and sum(draft.meaning in SIDES for draft in drafts) >= len(labels):
        return
    is_long = bool(labels) or any(draft.meaning is Meaning.LAP for draft in drafts)
    times = [draft for draft in drafts if draft.is_time]
    is_told = any(draft.is_told for draft in labels)
    if has_a_row_per_passage or is_told or (is_long and all(map(_names_no_point, times))):
        _choose_passage_times(times)
        return
    _drop_other_readings([draft for draft in times if draft.meaning in SIDES])
    _pair_sides([draft for draft in times if draft.meaning in SIDES])
    for draft in drafts:
        # In a wide file, such a column says where the runner was last seen.
        if draft.meaning in (Meaning.POINT, Meaning.LAP) and not draft.is_told:
            draft.meaning = Meaning.IGNORED


def _names_no_point(draft: Draft) -> bool:
    known = vocabulary.FILLER_WORDS | vocabulary.IN_WORDS | vocabulary.OUT_WORDS
    known |= vocabulary.LEG_WORDS | vocabulary.ELAPSED_WORDS | vocabulary.STATION_WORDS
    known = known.union(*vocabulary.NUMBER_UNITS.values())
    known |= {"date", "fecha", "datum", "data", "at", "recorded", "seen", "passed", "crt", "race"}
    known |= {"durchgangszeit", "passaggio", "local", "utc", "absolute", "military", "entered"}
    return draft.meaning is Meaning.TOTAL or known.issuperset(wording.words(draft.header))


def _qualifier_cost(draft: Draft) -> int:
    """Of several readings of one passage, the elapsed time needs the fewest assumptions."""
    if draft.is_told:
        return -2
    if wording.mentions(draft.header, vocabulary.ELAPSED_WORDS):
        return -1
    if wording.mentions(draft.header, vocabulary.LEG_WORDS | {"split"}):
        return 2
    return int(wording.mentions(draft.header, vocabulary.CLOCK_WORDS | vocabulary.GUN_WORDS))


def _choose_passage_times(times: list[Draft]) -> None:
    for draft in times:
        if not draft.is_told:
            draft.meaning = wording.split_side(draft.header)[1] or Meaning.TIME_IN
    # An in and its out count from the same moment, which another reading of the in may not.
    has_outs = any(each.meaning is Meaning.TIME_OUT for each in times)
    for side in SIDES:
        readings = [each for each in times if each.meaning is side]
        # A runner's total, or the leader's time at the point, is the same on many rows. A
        # leg is less than the time so far.
        enough = 0.6 * max((each.variety for each in readings), default=0)
        readings.sort(
            key=lambda each: (
                not each.is_told and each.variety < enough,
                has_outs and not (each.is_told or wording.split_side(each.header)[1]),
                _qualifier_cost(each),
                -each.usual_seconds,
            )
        )
        for draft in readings[1:]:
            draft.meaning = Meaning.IGNORED


def _drop_other_readings(times: list[Draft]) -> None:
    """Of "Hut", "Hut leg" and "Hut clock", keeps "Hut"."""
    qualifiers = vocabulary.FILLER_WORDS | vocabulary.ELAPSED_WORDS | {"split", "leg", "section"}
    qualifiers |= vocabulary.NET_WORDS | vocabulary.GUN_WORDS
    readings: dict[tuple[str, ...], list[Draft]] = {}
    for draft in times:
        stem = tuple(word for word in wording.words(draft.header) if word not in qualifiers)
        readings.setdefault(stem, []).append(draft)
    for group in readings.values():
        best = min(group, key=lambda draft: (_qualifier_cost(draft), len(draft.header)))
        for draft in group:
            if wording.phrase(draft.header) != wording.phrase(best.header) and not draft.is_told:
                draft.meaning = Meaning.IGNORED


def _pair_sides(times: list[Draft]) -> None:
    """In and Out make one point only side by side: far apart, they mean inbound and outbound."""
    parts = {draft.number: wording.split_side(draft.header) for draft in times}
    for draft in times:
        if draft.is_told and draft.meaning is Meaning.TIME_OUT:
            parts[draft.number] = (parts[draft.number][0], Meaning.TIME_OUT)
    paired: dict[int, tuple[str, Meaning]] = {}
    for left, right in pairwise(times):
        (point, side), (other_point, other_side) = parts[left.number], parts[right.number]
        is_whole_race = wording.is_start(left.header) and wording.is_finish(right.header)
        if left.number in paired or is_whole_race:
            continue
        is_same_point = wording.fold(point) == wording.fold(other_point)
        if other_side is Meaning.TIME_OUT and side is not other_side:
            is_pair = is_same_point or right.is_told
        else:
            is_pair = is_same_point and side is Meaning.TIME_OUT and other_side is Meaning.TIME_IN
        if is_pair and (point or len(times) == 2):
            paired[left.number] = (point, side or Meaning.TIME_IN)
            paired[right.number] = (point, other_side or Meaning.TIME_OUT)
    uses = Counter(wording.fold(point) for point, _ in parts.values())
    for draft in times:
        point, side = parts[draft.number]
        is_plain = wording.mentions(draft.header, frozenset({"in", "out"})) or draft.is_told
        if draft.number in paired:
            draft.point, draft.meaning = paired[draft.number]
        elif side and is_plain and uses[wording.fold(point)] == 1 and (point or len(times) == 1):
            draft.point, draft.meaning = point, side
        else:
            draft.point = "" if len(times) == 1 and _is_bare_clock(draft) else draft.header


def _is_bare_clock(draft: Draft) -> bool:
    return not wording.telling_words(draft.header)
