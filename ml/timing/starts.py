"""When each runner started: from their own cell, their wave or race, or the gun."""

from collections import Counter, defaultdict
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from ml.language import gettext
from ml.timing.answers import Answers, Findings
from ml.timing.clock import Clock, first_after, on_weekday
from ml.timing.column_values import most
from ml.timing.model import Layout, Runner
from ml.timing.table import ReadTime, Table
from ml.timing.time_cells import DAY, HOUR, Form, Time

_MOST_STRAY_STARTS = 50  # more are a wave


class Start(NamedTuple):
    wall_seconds: float
    true_seconds: float
    is_dated: bool = True
    is_on_its_weekday: bool = True


def own_starts(
    table: Table, read: ReadTime, clock: Clock, answers: Answers, findings: Findings
) -> dict[int, Start]:
    """The starts that are given for a runner or their wave, which are also set on the runners."""
    gun, stations = _gun(clock, answers), filter(None, (table.start_point, table.own_starts))
    times = {
        position: time
        for position in sorted({each for at in stations for each in (*at.ins, *at.outs)})
        if (cell := table.start_cell(position)) and (time := read(cell.text))
    }
    usual = Counter(time.seconds for time in times.values()).most_common(1)
    starts = {}
    for position, runner in enumerate(table.runners):
        told = answers.wave_starts.get(runner.wave) or answers.wave_starts.get(runner.race)
        if time := times.get(position):
            if time.form is Form.DATED:
                starts[position] = Start(*clock.dated_moment(time))
            elif first := _first_dated_time(table, position, read):
                wall_seconds = first_after(time.seconds, first.seconds - DAY + 1)
                starts[position] = Start(*clock.dated_moment(first._replace(seconds=wall_seconds)))
            else:
                near = gun.wall_seconds if gun else usual[0][0]
                wall_seconds = on_weekday(first_after(time.seconds, near - DAY / 2), time.weekdays)
                if gun:
                    starts[position] = Start(
                        wall_seconds, clock.true_seconds(wall_seconds, None)[0]
                    )
                else:
                    has_weekday = len(set(time.weekdays)) == 1
                    starts[position] = Start(wall_seconds, wall_seconds, False, has_weekday)
        elif told:
            starts[position] = Start(*clock.moment(told))
    if gun and table.start_point and _are_check_ins(list(starts.values()), gun):
        sentence = gettext(
            "Most times at {point} are just before the gun, so those count from the gun."
        )
        findings.report(None, None, sentence.format(point=table.start_point.name), "start")
        starts = {
            each: max(start, gun, key=attrgetter("true_seconds")) for each, start in starts.items()
        }
    earliest = min(
        (start.true_seconds for start in starts.values() if not start.is_dated), default=0
    )
    for position, start in starts.items():
        if start.is_dated:
            table.runners[position].start_at = clock.instant(start.true_seconds)
        else:
            table.runners[position].start_offset_seconds = start.true_seconds - earliest
    return starts


def drop_impossible_starts(table: Table, read: ReadTime, findings: Findings) -> None:
    """A mistyped start would move all of a runner's times. In a mass start, it stands out."""
    station = table.start_point or table.own_starts
    starts = {
        runner: time.seconds for runner, cell in station.ins.items() if (time := read(cell.text))
    }
    for usual, count in Counter(starts.values()).most_common(1):
        strays = [runner for runner, seconds in starts.items() if seconds != usual]
        for runner in strays if len(strays) <= min(count / 3, _MOST_STRAY_STARTS) else ():
            first = next((each for each in table.stations if runner in each.ins), None)
            if not first or not (time := read(first.ins[runner].text)):
                continue
            usual_leg = median(
                [(each.seconds - usual) % DAY for each in table.times(first, read).values()] or [0]
            )
            as_given, with_the_rest = (
                usual_leg / 2 < (time.seconds - start) % DAY < usual_leg * 2
                for start in (starts[runner], usual)
            )
            if with_the_rest and not (as_given and abs(starts[runner] - usual) < DAY):
                cell = station.ins.pop(runner)
                sentence = gettext(
                    '"{text}" does not fit the runner\'s other times as their start.'
                )
                findings.report(cell.row, cell.column, sentence.format(text=cell.text))


def _are_check_ins(starts: list[Start], gun: Start) -> bool:
    """Runners are scanned one by one into the pen, whereas an early start is one moment."""
    early = [gun.true_seconds - start.true_seconds for start in starts]
    return most(0 < each <= 2 * HOUR for each in early) and len(set(early)) > min(5, len(early) / 2)


def _gun(clock: Clock, answers: Answers) -> Start | None:
    return Start(*clock.moment(answers.start)) if answers.start else None


def _first_dated_time(table: Table, runner: int, read: ReadTime) -> Time | None:
    cells = (station.first_cell(runner) for station in table.stations)
    time = next((read(cell.text) for cell in cells if cell), None)
    return time if time and time.form is Form.DATED else None


def fill_missing_starts(
    table: Table, starts: dict[int, Start], clock: Clock, answers: Answers, findings: Findings
) -> None:
    """Clock times need a start for everyone who has any. Asks where none can be found."""
    missing = [
        (position, runner)
        for position, runner in enumerate(table.runners)
        if position not in starts and any(each.first_cell(position) for each in table.stations)
    ]
    companions: dict[tuple[str, str], Counter[Start]] = defaultdict(Counter)
    for position, start in starts.items():
        companions[_group(table.runners[position])][start] += 1
    waves = {runner.wave for runner in table.runners} - {""}
    has_races = len({runner.race for runner in table.runners}) > 1
    gun = _gun(clock, answers)
    unknown: dict[str, None] = {}
    for position, runner in missing:
        offset = runner.start_offset_seconds
        group = runner.wave if len(waves) > 1 else runner.race if has_races else ""
        if offset is None and companions[_group(runner)]:
            starts[position] = companions[_group(runner)].most_common(1)[0][0]
            sentence = gettext("Bib {bib} has no start time, so the commonest one is used.").format(
                bib=runner.bib
            )
            findings.report(runner.row, None, sentence)
        elif offset is None and group:
            unknown[group] = None
        elif gun:
            delay = offset or 0.0
            starts[position] = Start(gun.wall_seconds + delay, gun.true_seconds + delay)
        elif table.layout is Layout.COURSE:
            findings.ask(
                "start", gettext("The cut-offs are times of day: when does the race start?")
            )
        else:
            findings.ask("start", gettext("The file gives times of day: when did the race start?"))
    if unknown:
        sentence = gettext("The file gives times of day: when did each of {unknown} start?").format(
            unknown=", ".join(unknown)
        )
        findings.ask("wave_starts", sentence, tuple(unknown))


def _group(runner: Runner) -> tuple[str, str]:
    return runner.race, runner.wave
