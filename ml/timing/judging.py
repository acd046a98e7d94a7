"""Judges a whole reading by what is true of any race.

Runners go forward, at a human pace, within reach of the cut-offs, and end at their total time.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from itertools import compress
from typing import NamedTuple

from ml.language import gettext
from ml.timing import wording
from ml.timing.answers import Answers, Findings
from ml.timing.model import Point, Runner
from ml.timing.time_cells import DAY, format_duration
from ml.timing.times import seconds_of

# From a racing wheelchair to a walk with sleep. The range is narrower than the 60 between units.
FASTEST_SECONDS_PER_KM, SLOWEST_SECONDS_PER_KM = 80, 45 * 60
_LATE_START_SECONDS = 30 * 60
_LONGEST_WAIT_SECONDS = 14 * DAY  # for the next time, even in one station's file of a long race
# No field passes a point in less than the first share of its cut-off, or more than the second.
_SHARES_OF_CUTOFF = (1 / 20, 1.5)
# A total may count from the mat where splits count from the gun, and may include penalties.
_TOTAL_TOLERANCE_SHARE, _TOTAL_TOLERANCE_SECONDS = 0.15, 60

Row = dict[int, float]  # a runner's seconds since the start, by position on the course


class Fault(Enum):
    BACKWARDS = auto()
    PACE = auto()
    WAIT = auto()
    CUTOFF = auto()
    TOTAL = auto()


class Doubt(NamedTuple):
    """A fault that most runners at one point have."""

    fault: Fault
    point: str
    sentence: str


def with_stored_course(points: list[Point], answers: Answers) -> list[Point]:
    """Fills in the distances and cut-offs that the race has and the file lacks."""

    def stored(facts: Mapping[str, float]) -> list[float | None]:
        folded = {wording.fold(name): fact for name, fact in facts.items()}
        return [facts.get(each.name) or folded.get(wording.fold(each.name)) for each in points]

    facts = zip(points, stored(answers.point_km), stored(answers.point_cutoff_seconds), strict=True)
    return [
        Point(own.name, own.km or km, own.cutoff_seconds or cutoff) for own, km, cutoff in facts
    ]


def is_human_pace(seconds: float, km: float) -> bool:
    slowest = km * SLOWEST_SECONDS_PER_KM + _LATE_START_SECONDS
    return km * FASTEST_SECONDS_PER_KM <= seconds <= slowest


def faults(
    row: Row, total: float | None, course: list[Point], finish: int | None
) -> Iterator[tuple[Fault, int]]:
    """What is impossible in one runner's times, and where. `finish` is that point's position."""
    before = 0.0
    for position, seconds in row.items():
        point = course[position]
        if seconds < before:
            yield Fault.BACKWARDS, position
        if seconds > before + _LONGEST_WAIT_SECONDS:
            yield Fault.WAIT, position
        if point.km and not is_human_pace(seconds, point.km):
            yield Fault.PACE, position
        if point.cutoff_seconds and not (
            _SHARES_OF_CUTOFF[0] <= seconds / point.cutoff_seconds <= _SHARES_OF_CUTOFF[1]
        ):
            yield Fault.CUTOFF, position
        if total:
            excess = abs(seconds - total) if position == finish else seconds - total
            if excess > _TOTAL_TOLERANCE_SHARE * total + _TOTAL_TOLERANCE_SECONDS:
                yield Fault.TOTAL, position
        before = seconds


def finish_of(course: list[Point]) -> int | None:
    return len(course) - 1 if course and wording.is_finish(course[-1].name) else None


def doubt_about(runners: list[Runner], course: list[Point]) -> Doubt | None:
    """None if the reading could be a race's. One runner's mistake is never enough."""
    positions = {point.name: position for position, point in enumerate(course)}
    finish = finish_of(course)
    timed: Counter[int] = Counter()
    judged: Counter[int] = Counter()  # of those, the runners with a total
    found: dict[tuple[Fault, int], list[tuple[Runner, Row]]] = {}
    for runner in runners:
        row = {
            positions[split.point]: seconds
            for split in runner.splits
            if (seconds := split.in_seconds or split.out_seconds) and split.point in positions
        }
        timed.update(row.keys())
        judged.update(row.keys() if runner.total_seconds else ())
        for case in faults(row, runner.total_seconds, course, finish):
            found.setdefault(case, []).append((runner, row))
    enough = 3 if len(runners) > 3 else 2
    # With the wrong column for the points, runners go backwards each at another one.
    lost = {id(row) for key in found if key[0] is Fault.BACKWARDS for _, row in found[key]}
    for (fault, position), cases in sorted(found.items(), key=lambda each: -len(each[1])):
        among = (judged if fault is Fault.TOTAL else timed)[position]
        is_general = fault is Fault.BACKWARDS and enough <= len(lost) > len(runners) / 2
        if is_general or enough <= len(cases) > among / 2:
            runner, row = cases[0]
            sentence = _SENTENCES[fault]().format(
                point=course[position].name,
                bib=runner.bib or runner.name,
                time=format_duration(row[position]),
                km=f"{course[position].km or 0:.1f}",
                cutoff=format_duration(course[position].cutoff_seconds or 0),
                total=format_duration(runner.total_seconds or 0),
            )
            return Doubt(fault, course[position].name, sentence)
    return None


_SENTENCES = {
    Fault.BACKWARDS: lambda: gettext(
        "Most runners would go back in time, such as runner {bib} at {point} with {time}."
    ),
    Fault.PACE: lambda: gettext(
        "Most paces to {point} would be impossible, such as {km} km in {time} for runner {bib}."
    ),
    Fault.WAIT: lambda: gettext(
        "Most runners would take weeks to reach {point}, such as {time}: check the start's date."
    ),
    Fault.CUTOFF: lambda: gettext(
        "Most times at {point} would be far from its cut-off of {cutoff}, such as {time}."
    ),
    Fault.TOTAL: lambda: gettext(
        "Most times at {point} would contradict the totals, such as {time} with a total of {total}."
    ),
}


def report_too_fast(runners: list[Runner], course: list[Point], findings: Findings) -> None:
    """Single times that nobody could run are kept, for the review, and named here."""
    kms = {point.name: point.km for point in course if point.km}
    least = {name: km * FASTEST_SECONDS_PER_KM for name, km in kms.items()}
    if not least:
        return
    are_too_fast = seconds_of(runners, list(least)).arrived < list(least.values())
    for runner in compress(runners, are_too_fast.sum(axis=1).tolist()):
        for point, seconds, _, cell, _ in runner.splits:
            if seconds and cell and seconds < least.get(point, 0):
                sentence = gettext(
                    '"{text}" at {point} is too fast to be true for {km} km.'
                ).format(text=cell.text, point=point, km=f"{kms[point]:.1f}")
                findings.report(cell.row, cell.column, sentence)
