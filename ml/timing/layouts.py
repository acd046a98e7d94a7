"""Brings a section of any layout into a table of runners and stations."""

from collections.abc import Sequence
from itertools import compress

from ml.language import gettext
from ml.timing import wording
from ml.timing.answers import Answers, Findings
from ml.timing.course import course_stations, read_rows_about_points
from ml.timing.entrants import cells_of, column_of, read_entrants
from ml.timing.model import Column, Given, Layout, Meaning
from ml.timing.passages import read_labelled, read_long
from ml.timing.point_columns import SIDES
from ml.timing.sections import Section
from ml.timing.table import ReadTime, Recorder, Station, Table
from ml.timing.time_cells import DAY, Form, parse_time, split_pair


def layout_of(section: Section, columns: list[Column], answers: Answers) -> Layout:
    meanings = [column.meaning for column in columns]
    times = [column for column in columns if column.meaning in (*SIDES, Meaning.TOTAL)]
    has_times = any(column.sample for column in times)
    if Meaning.BIB not in meanings and Meaning.POINT in meanings and not has_times:
        return Layout.COURSE
    if not times or (Meaning.BIB not in meanings and not has_times):
        return Layout.ENTRANTS
    if meanings.count(Meaning.POINT) > 1 and len(times) >= meanings.count(Meaning.POINT):
        return Layout.LABELLED
    if any(column.point for column in times):
        return Layout.WIDE
    if Meaning.POINT in meanings or Meaning.LAP in meanings:
        return Layout.LONG
    if answers.point or any(column.meaning in SIDES for column in times):
        return Layout.ONE_STATION
    # A single mat on a loop gives a list of bibs and times in which most bibs come round again.
    bibs = cells_of(section, columns, Meaning.BIB)
    do_repeat = any(bibs) and len(set(bibs)) * 1.5 < len(bibs)
    is_loop = answers.repeats == "laps" or (do_repeat and len(times) == 1)
    return Layout.LONG if is_loop else Layout.WIDE


def read_table(
    section: Section,
    columns: list[Column],
    races: Sequence[str],
    parse: ReadTime,
    answers: Answers,
    findings: Findings,
) -> Table:
    layout = layout_of(section, columns, answers)
    if layout is Layout.COURSE:
        stations = course_stations(section, columns, answers, findings)
        return Table(layout, [], stations, is_ordered=True)
    has_a_row_per_passage = layout in (Layout.LONG, Layout.ONE_STATION)
    runners, owners = read_entrants(
        section, columns, races, has_a_row_per_passage, answers, findings
    )
    table = Table(layout, runners, is_own_export=section.is_own_export)
    recorder = Recorder(runners, answers, findings, has_a_row_per_passage)

    is_kept = [owner is not None for owner in owners]
    is_each_row_a_runner, rows = sum(is_kept) == len(runners), [each.row for each in runners]

    def record_column(station: Station, column: Column) -> None:
        is_out = column.meaning is Meaning.TIME_OUT
        cells, side = section.columns[column.number - 1], station.outs if is_out else station.ins
        # Then no two cells can meet, unless one holds both an in and an out.
        if is_each_row_a_runner and not side:
            texts = cells if len(cells) == len(rows) else list(compress(cells, is_kept))
            side.fill(texts, rows, column.number)
            if not any(split_pair(text) for _, text in side.others()):
                return
            side.fill((), rows, column.number)
        for owner, text, row in zip(owners, cells, section.row_numbers, strict=True):
            if text and owner is not None:
                recorder.record(station, is_out, owner, Given(text, row, column.number))

    if has_a_row_per_passage:
        read_long(table, section, columns, owners, parse, recorder)
    elif layout is Layout.LABELLED:
        read_labelled(table, section, columns, owners, recorder)
        for column in columns:
            if column.meaning is Meaning.IGNORED and wording.is_finish(column.header):
                record_column(table.clock_finish, column)
    elif layout is Layout.WIDE:
        stations_by_column = _wide_stations(columns)
        for column, station in stations_by_column.items():
            record_column(station, column)
        table.stations = list(dict.fromkeys(stations_by_column.values()))
        table.is_own_export |= any(wording.split_own_header(each.header)[1] for each in columns)
        table.is_ordered = table.is_own_export
        for station in () if table.is_own_export else table.stations:
            station.km = wording.km_in(station.name)
        read_rows_about_points(section, stations_by_column, answers, findings)
    if not has_a_row_per_passage and (total := _best_total(columns)):
        table.total = Station(total.header, total.header, column=total.number)
        record_column(table.total, total)
    if start := column_of(columns, Meaning.START_TIME):
        table.own_starts = Station(start.header, start.header)
        record_column(table.own_starts, start)
    if offset := column_of(columns, Meaning.START_OFFSET):
        offsets = Station(offset.header)
        record_column(offsets, offset)
        for owner, cell in offsets.ins.items():
            runners[owner].start_offset_seconds = _offset_seconds(cell, offset.header, findings)
    return table


def _wide_stations(columns: list[Column]) -> dict[Column, Station]:
    stations: dict[Column, Station] = {}
    unpaired: Column | None = None
    for column in columns:
        if column.meaning not in SIDES:
            continue
        if unpaired and unpaired.point == column.point and unpaired.meaning != column.meaning:
            stations[column], unpaired = stations[unpaired], None
        else:
            stations[column], unpaired = Station(column.point, column.header), column
            stations[column].column = column.number
    return stations


def _best_total(columns: list[Column]) -> Column | None:
    totals = [column for column in columns if column.meaning is Meaning.TOTAL]
    return min(
        totals,
        key=lambda column: (not column.sample, wording.total_preference(column.header) or 0),
        default=None,
    )


def _offset_seconds(cell: Given, header: str, findings: Findings) -> float | None:
    """A plain number is seconds, and a minus sign is an early start."""
    time = parse_time(cell.text.lstrip("+-"))
    if time and time.form in (Form.NUMBER, Form.DURATION, Form.SHORT) and time.seconds < 30 * DAY:
        return -time.seconds if cell.text.startswith("-") else time.seconds
    if not wording.is_placeholder(cell.text):
        findings.report(
            cell.row,
            cell.column,
            gettext('"{text}" under {header} is not an offset.').format(
                text=cell.text, header=header
            ),
        )
    return None
