"""Takes a table of cells to runners with splits."""

from collections import Counter
from dataclasses import replace
from datetime import UTC

import numpy as np

from ml.errors import InputError
from ml.language import gettext
from ml.timing import notation, short_times, starts, wording
from ml.timing.answers import Answers, Findings
from ml.timing.cells import Cells
from ml.timing.clock import Clock
from ml.timing.clock_or_elapsed import starts_are_offsets
from ml.timing.column_values import many, most
from ml.timing.elapsed import Resolver
from ml.timing.entrants import set_status
from ml.timing.evidence import Evidence
from ml.timing.model import Layout, Point, Runner, Status, TimeKind
from ml.timing.table import ReadTime, Station, Table
from ml.timing.time_cells import DAY, Form, format_duration
from ml.timing.time_kind import ends_with_total, settle_kind
from ml.timing.times import PointTimes, Splits, Times

# A total within this of the last split is that split again, perhaps from the gun and not the mat.
_SAME_FINISH_SECONDS = 60


def read_splits(
    table: Table, parse: ReadTime, answers: Answers, findings: Findings
) -> TimeKind | None:
    """Gives the table's runners their splits and starts, and leaves its stations in order."""
    short_unit = answers.short_times or (
        "h:mm" if table.is_own_export else short_times.short_unit(table, parse, answers)
    )
    read = notation.time_reader(table, parse, short_unit == "mm:ss", answers, findings)
    for station in (*table.stations, table.total):
        _drop_what_is_no_time(table, station, read, findings)
    read_start = notation.start_reader(parse, read)
    _drop_what_is_no_time(table, table.own_starts, read_start, findings)
    clock = _clock(table, read, answers, findings)
    if not any(table.cells()):
        if table.layout is not Layout.ENTRANTS and not table.is_own_export:
            raise InputError(gettext("The file has no readable time; write times like 1:23:45."))
        starts.own_starts(table, read_start, clock, answers, findings)
        return None
    is_finish_list = not any(station.ins or station.outs for station in table.stations)
    if is_finish_list:
        table.stations.append(table.total)
        table.total = Station("")
    evidence = Evidence(table, read)
    # Beside names or starts, a lone "Time" is a result. Beside bibs alone, it may be a log.
    is_results = any(runner.name for runner in table.runners) or bool(table.own_starts.ins)
    if is_finish_list and is_results and not (answers.time_kind or evidence.is_marked_as_clock):
        answers = replace(answers, time_kind=TimeKind.ELAPSED)
    kind = settle_kind(evidence, answers, findings)
    if kind is not TimeKind.CLOCK and not table.is_own_export:
        _drop_zeros(table, read)
        if not short_unit:
            short_times.ask_about_short_times(table, parse, findings)
    for position, text in table.total.ins.texts.items():
        if (time := read(text)) and time.form is Form.DURATION:
            table.runners[position].total_seconds = time.seconds or None

    lacks_am_and_pm = kind is TimeKind.CLOCK and evidence.fits_a_twelve_hour_dial
    if lacks_am_and_pm:
        findings.report(
            None, None, gettext("The times are read as a 12-hour clock's."), "time_kind"
        )
    resolver = Resolver(table, read, findings, DAY // 2 if lacks_am_and_pm else DAY)
    has_offsets = kind is not TimeKind.CLOCK and starts_are_offsets(evidence)
    if (has_offsets or kind is TimeKind.CLOCK) and not table.is_own_export:
        starts.drop_impossible_starts(table, read_start, findings)
    known = {} if has_offsets else starts.own_starts(table, read_start, clock, answers, findings)
    if kind is TimeKind.CLOCK:
        starts.fill_missing_starts(table, known, clock, answers, findings)
        resolver.as_clock(known, clock, answers)
    elif kind is TimeKind.LEG and table.stations:
        resolver.as_legs(ends_with_total(evidence))
    else:
        delays = _late_starts(table, read, answers, findings) if has_offsets else {}
        resolver.as_elapsed(delays, wraps=evidence.wraps and not table.is_own_export)
    _give_names(table, answers)
    times = _set_splits(table, resolver, read, kind)
    _use_totals(table, times, is_finish_list, answers, findings)
    return kind


def _clock(table: Table, read: ReadTime, answers: Answers, findings: Findings) -> Clock:
    """Times that carry their own offsets need no zone, unless they meet times that do not."""
    if answers.zone:
        return Clock(answers.zone)
    stations = (*table.stations, table.own_starts)
    times = [time for each in stations for time in table.times(each, read).values()]
    have_offsets = [
        each.utc_offset_seconds is not None for each in times if each.form is Form.DATED
    ]
    if not many(have_offsets) or not (
        table.is_own_export or many(each.form is Form.DATED for each in times)
    ):
        return Clock(None)
    if not all(have_offsets) or answers.start or answers.wave_starts:
        sentence = gettext(
            "Some times have an offset from UTC and others do not: what zone is the race in?"
        )
        findings.ask("time_zone", sentence)
    return Clock(UTC)


def _drop_what_is_no_time(
    table: Table, station: Station, read: ReadTime, findings: Findings
) -> None:
    keeps_zero = table.is_own_export or wording.is_start(station.name)
    for cells in (station.ins, station.outs):
        timeless = [
            (runner, cells[runner])
            for runner, text in cells.others()
            if not read(text) or (text == "0" and not keeps_zero)
        ]
        for runner, cell in timeless:
            del cells[runner]
            if status := wording.status_in(cell.text):
                set_status(table.runners[runner], status)
            elif cell.text != "0" and not wording.is_placeholder(cell.text):
                station.unreadable.add(runner)
                sentence = (
                    gettext('"{text}" at {point} is not a time.')
                    if station.name
                    else gettext('"{text}" is not a time.')
                )
                findings.report(
                    cell.row, cell.column, sentence.format(text=cell.text[:60], point=station.name)
                )


def _drop_zeros(table: Table, read: ReadTime) -> None:
    """Timers write 0:00:00 for a point that was not reached."""
    for station in table.stations:
        for cells in (station.ins, station.outs):
            runners, seconds = cells.plain()
            zeros = runners[seconds == 0].tolist()
            zeros += [each for each, text in cells.others() if (t := read(text)) and not t.seconds]
            for runner in zeros:
                del cells[runner]


def _late_starts(
    table: Table, read: ReadTime, answers: Answers, findings: Findings
) -> dict[int, float]:
    """What to subtract from the elapsed times of runners whose Start is not zero."""
    delays = {}
    for position, runner in enumerate(table.runners):
        if (cell := table.start_cell(position)) and (time := read(cell.text)) and time.seconds:
            delays[position] = runner.start_offset_seconds = time.seconds
    if delays and not answers.elapsed_from:
        sentence = gettext("Some runners start late; their times are taken to count from the gun.")
        findings.report(None, None, sentence, "elapsed_from")
    return {} if answers.elapsed_from == "own_start" else delays


def _give_names(table: Table, answers: Answers) -> None:
    visits: Counter[str] = Counter()
    for station in ([table.start_point] if table.start_point else []) + table.stations:
        place = answers.point_names.get(station.name, station.name)
        while True:
            visits[place] += 1
            name = wording.visit_name(place, visits[place])
            if name == place or not visits[name]:
                break
        visits[name] = visits[name] or 1
        station.name = name


def _set_splits(table: Table, resolver: Resolver, read: ReadTime, kind: TimeKind) -> Times:
    times, nothing = Times(resolver.origins), np.full(len(table.runners), np.nan)
    if start := table.start_point:
        waits = np.array([nothing, nothing])
        for runner in {*start.ins, *start.outs}:
            given = [cells.get(runner) for cells in (start.ins, start.outs)]
            own = [cell and read(cell.text) for cell in given]
            first = min(time.seconds for time in own if time)
            waits[:, runner] = [time.seconds - first if time else np.nan for time in own]
            if kind is TimeKind.CLOCK and given[0]:
                start.ins.instants[runner] = table.runners[runner].start_at
        times.points.append(PointTimes(start.name, waits[0], waits[1], start.ins, start.outs))
    # NumPy rounds a few halves the other way, so it only finds those that need rounding.
    is_finer = abs(resolver.seconds.round(3) - resolver.seconds) > 0
    resolver.seconds[is_finer] = [round(each, 3) for each in resolver.seconds[is_finer].tolist()]
    seconds = dict(zip((id(cells) for _, cells in resolver.columns), resolver.seconds, strict=True))
    for each in table.stations:
        in_seconds, out_seconds = (seconds.get(id(side), nothing) for side in (each.ins, each.outs))
        times.points.append(PointTimes(each.name, in_seconds, out_seconds, each.ins, each.outs))
    last = np.zeros(len(table.runners), np.intp)
    for number, at in enumerate(times.points, start=1):
        last[at.ins.runners()] = last[at.outs.runners()] = number
    names = ["", *(at.point for at in times.points)]
    for position, (about, number) in enumerate(zip(table.runners, last.tolist(), strict=True)):
        about.splits, about.last_point = Splits(times, position), names[number]
    if start:
        table.stations.insert(0, start)
    return times


def _last_seconds(times: Times) -> list[float]:
    """By runner, the greatest of their splits."""
    latest = np.zeros(len(times.origins))
    for at in times.points:
        latest = np.fmax(latest, np.where(at.in_seconds > 0, at.in_seconds, at.out_seconds))
    return latest.tolist()


def _use_totals(
    table: Table, times: Times, is_finish_list: bool, answers: Answers, findings: Findings
) -> None:
    """The total is the finish where no point is, and it shows who finished."""
    finish, last_seconds = table.stations[-1], _last_seconds(times)

    def is_past_last_split(position: int) -> bool:
        total_seconds = table.runners[position].total_seconds or 0
        return total_seconds > last_seconds[position] + _SAME_FINISH_SECONDS

    totalled = {each: runner for each, runner in enumerate(table.runners) if runner.total_seconds}
    # Someone who stopped earlier may have their last time as their total, which shows nothing.
    at_last_point = {each: r for each, r in totalled.items() if r.last_point == finish.name}
    witnesses = [each for each, r in (at_last_point or totalled).items() if r.status != Status.DNF]
    if not wording.is_finish(finish.name) and most(map(is_past_last_split, witnesses)):
        finish = table.total
        finish.name = answers.point_names.get(finish.name, finish.name)
        table.stations.append(finish)
        in_seconds, out_seconds = np.full((2, len(table.runners)), np.nan)
        times.points.append(
            at := PointTimes(finish.name, in_seconds, out_seconds, Cells(), Cells())
        )
        for position, runner in totalled.items():
            has_stopped = runner.status is Status.DNF and position not in at_last_point
            if not has_stopped and runner.total_seconds != last_seconds[position]:
                at.ins[position], in_seconds[position] = finish.ins[position], runner.total_seconds
                runner.last_point = finish.name
        last_seconds = _last_seconds(times)
    # In live standings, everyone's total is their time at the last point that they have passed.
    is_live = most(
        runner.total_seconds and not is_past_last_split(position)
        for position, runner in enumerate(table.runners)
        if runner.last_point not in ("", finish.name) and runner.status != Status.DNF
    )
    is_finish = wording.is_finish(finish.name) or "finish" in wording.words(finish.name)[-1:]
    is_finish |= not table.may_be_a_station and (is_finish_list or (bool(totalled) and not is_live))
    if table.is_own_export or not is_finish:
        return
    for position, runner in enumerate(table.runners):
        if runner.last_point == finish.name:
            if runner.total_seconds or not totalled:
                set_status(runner, Status.FINISHED)
        elif runner.total_seconds and not runner.status and is_past_last_split(position):
            sentence = gettext(
                "Bib {bib} has a total of {total_seconds} but no time at {finish}."
            ).format(
                bib=runner.bib,
                total_seconds=format_duration(runner.total_seconds),
                finish=finish.name,
            )
            findings.report(runner.row, None, sentence)
            if wording.is_finish(finish.name):
                runner.status = Status.FINISHED


def read_points(
    table: Table, kind: TimeKind | None, parse: ReadTime, answers: Answers, findings: Findings
) -> list[Point]:
    """Cut-offs are read as the times of one more runner, who passes each point as it closes."""
    if kind is None:
        _give_names(table, answers)
    closing = Runner("cut-off")
    stations = []
    for each in table.stations:
        may_close = table.is_own_export or not wording.is_start(each.name)
        if may_close and each.cutoff and any(map(str.isdigit, each.cutoff.text)):
            stations.append(Station(each.name, each.header, each.km))
            stations[-1].ins[0] = each.cutoff
    if stations:
        if kind:
            answers = replace(answers, time_kind=kind if kind is TimeKind.CLOCK else "elapsed")
        cutoffs = Table(Layout.COURSE, [closing], stations, is_ordered=True)
        cutoffs.is_own_export = table.is_own_export
        read_splits(cutoffs, parse, replace(answers, point_names={}), findings)
    seconds = {split.point: split.in_seconds for split in closing.splits}
    return [
        Point(each.name, each.km, seconds.get(each.name), each.climb_m, each.altitude_m)
        for each in table.stations
    ]
