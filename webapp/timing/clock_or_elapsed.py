"""A second look at times that were taken for times of day only because the start is known.

"10:00:00" after a start at 06:00 is four hours of running, or ten. The reader sees only the file,
while the race's distances often rule one of them out.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import time
from statistics import median

from ml.timing import Answers, Problem, Question, TimeKind, TimingFile

# No field's middle runner is quicker than 3:30 a km, or slower than 30 minutes.
_SECONDS_PER_KM = (210, 1800)


def checked(
    timing: TimingFile,
    answers: Answers,
    read: Callable[[Answers], TimingFile],
    km_by_point: Mapping[str, float | None],
) -> TimingFile:
    """The same reading, the elapsed one, or the same with a question."""
    if timing.time_kind is not TimeKind.CLOCK or answers.time_kind or not answers.start:
        return timing
    if answers.start.time() == time.min:  # after a start at midnight, both mean the same
        return timing
    blind = read(replace(answers, start=None, wave_starts={}))
    if blind.time_kind is TimeKind.CLOCK:
        return timing
    elapsed = read(replace(answers, time_kind=TimeKind.ELAPSED))
    possible = [each for each in (timing, elapsed) if _pace_is_possible(each, km_by_point)]
    if len(possible) == 1:
        words = "times of day" if possible[0] is timing else "times since the start"
        sentence = f"The times are read as {words}, since only that fits the course's distances."
        problems = [*possible[0].problems, Problem(None, None, sentence, "time_kind")]
        return replace(possible[0], problems=problems)
    question = Question("Are these times of day, or times since the start?", "time_kind")
    return replace(timing, questions=[*timing.questions, question])


def _pace_is_possible(timing: TimingFile, km_by_point: Mapping[str, float | None]) -> bool:
    """Judged at the first point with a distance, where the two readings differ most."""
    for point in timing.points:
        if not (km := point.km or km_by_point.get(point.name)):
            continue
        seconds = [
            split.in_seconds
            for runner in timing.runners
            for split in runner.splits
            if split.point == point.name and split.in_seconds
        ]
        if seconds:
            return _SECONDS_PER_KM[0] <= median(seconds) / km <= _SECONDS_PER_KM[1]
    return True
