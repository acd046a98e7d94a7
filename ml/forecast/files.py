"""Timing files and course lists as races, for the commands that replay them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ml.errors import InputError
from ml.forecast.editions import match_names, match_points
from ml.forecast.race import Course, Floats, Ints, Race
from ml.timing import Answers, Layout, Runner, Status, TimeKind, TimingFile, read_timing


@dataclass(frozen=True)
class NamedRace:
    point_names: list[str]
    bibs: list[str]
    race: Race


def race_of(timing: TimingFile) -> NamedRace:
    """Without those who did not start."""
    names = [point.name for point in timing.points]
    runners = [each for each in timing.runners if each.status != Status.DNS or each.splits]
    columns = {name: column for column, name in enumerate(names)}
    in_seconds, out_seconds = np.full((2, len(runners), len(names)), np.nan)
    for row, runner in enumerate(runners):
        for split in runner.splits:
            in_seconds[row, columns[split.point]] = split.in_seconds
            out_seconds[row, columns[split.point]] = split.out_seconds
    km, climb_m, altitude_m, cutoffs = (
        np.array([getattr(point, field) for point in timing.points], dtype=float)
        for field in ("km", "climb_m", "altitude_m", "cutoff_seconds")
    )
    course = Course(climb_m, altitude_m, cutoffs, np.zeros(len(names), dtype=bool))
    race = Race.of(in_seconds, out_seconds, km, _start_offset_seconds(runners), course=course)
    return NamedRace(names, [runner.bib for runner in runners], race)


def _start_offset_seconds(runners: list[Runner]) -> Floats:
    gun = min((runner.start_at for runner in runners if runner.start_at), default=None)
    return np.array(
        [
            runner.start_at.timestamp() - gun.timestamp()
            if runner.start_at and gun
            else runner.start_offset_seconds or 0.0
            for runner in runners
        ]
    )


def starting_at(named: NamedRace, hour: float) -> NamedRace:
    course = replace(named.race.course, start_hour=hour)
    return replace(named, race=replace(named.race, given_course=course))


def as_history(edition: NamedRace, named: NamedRace) -> Race:
    """An edition's times at a race's points, and at no others."""
    matches = match_points(named.point_names, named.race.km, edition.point_names, edition.race.km)
    return edition.race.at_points(_columns(matches))


def _columns(matches: Sequence[int | None]) -> Ints:
    return np.array([-1 if its is None else its for its in matches], dtype=np.intp)


def with_course(named: NamedRace, data: bytes, answers: Answers) -> tuple[NamedRace, list[str]]:
    """The race with what a course list says of its points, and what was left out of that list."""
    timing = read_timing(data, answers)
    if timing.layout != Layout.COURSE:
        raise InputError(
            "This is not a course list; give a row for each point, with its name and its km."
        )
    if any(question.field == "time_kind" for question in timing.questions):
        # Cut-offs that could be either count from the gun, and are not times of day.
        timing = read_timing(data, replace(answers, time_kind=TimeKind.ELAPSED))
    if timing.questions:
        raise InputError(timing.questions[0].sentence)
    listed = race_of(timing)
    columns = _columns(match_names(named.point_names, listed.point_names))
    if (columns < 0).all():
        raise InputError("It names no point of this race; spell them as the timing file does.")
    notes = [str(problem) for problem in timing.problems]
    if absent := [name for name, its in zip(named.point_names, columns, strict=True) if its < 0]:
        notes.append(f"It does not list {', '.join(absent)}.")

    ours, its = named.race, listed.race.at_points(columns)
    has_cutoff = ~np.isnan(its.course.cutoff_seconds)
    course = replace(
        its.course,
        cutoff_seconds=np.where(has_cutoff, its.course.cutoff_seconds, ours.course.cutoff_seconds),
        cutoff_is_from_gun=has_cutoff,
        start_hour=ours.course.start_hour,
    )
    km = np.where(np.isnan(its.km), ours.km, its.km)
    return replace(named, race=replace(ours, km=km, given_course=course)), notes
