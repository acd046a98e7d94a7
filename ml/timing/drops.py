"""Where and when runners dropped out."""

from collections.abc import Iterator

from ml.language import gettext
from ml.timing import wording
from ml.timing.answers import Findings
from ml.timing.entrants import column_of, set_status
from ml.timing.model import Column, Given, Meaning, Runner, Status
from ml.timing.sections import Section
from ml.timing.table import Table
from ml.timing.time_cells import Form, parse_time


def read_drops(table: Table, section: Section, columns: list[Column], findings: Findings) -> None:
    """The point that the file states, or else the last one where the runner has a time."""
    names = [station.name for station in table.stations]
    spellings = {words: name for name in names if (words := wording.words(name))}

    def cells(meaning: Meaning) -> Iterator[tuple[Runner, Given]]:
        if column := column_of(columns, meaning):
            runners = {runner.row: runner for runner in table.runners}
            for row, text in zip(
                section.row_numbers, section.columns[column.number - 1], strict=True
            ):
                if text and row in runners:
                    yield runners[row], Given(text, row, column.number)

    for runner, cell in cells(Meaning.STATUS):
        if runner.status is Status.DNF:
            # "DNF Hut" or "Dropped at Hut"
            remark = wording.words(cell.text)[1:]
            runner.drop_point = (
                spellings.get(remark) or spellings.get(remark[1:]) or runner.drop_point
            )
    for runner, cell in cells(Meaning.DROP_POINT):
        if cell.text in names:
            runner.drop_point = cell.text
        elif wording.is_placeholder(cell.text):
            continue
        elif name := spellings.get(wording.words(cell.text)):
            runner.drop_point = name
        else:
            findings.report(
                cell.row,
                cell.column,
                gettext('"{text}" is not a point of the file.').format(text=cell.text[:60]),
            )
        if not table.is_own_export:
            set_status(runner, Status.DNF)
    for runner, cell in cells(Meaning.DROP_TIME):
        if (time := parse_time(cell.text)) and time.form in (Form.DURATION, Form.SHORT):
            runner.drop_seconds = round(time.seconds, 3)
        elif not wording.is_placeholder(cell.text):
            findings.report(
                cell.row,
                cell.column,
                gettext('"{text}" is not an elapsed time.').format(text=cell.text[:60]),
            )
    for runner in () if table.is_own_export else table.runners:
        if runner.status is Status.DNF and not runner.drop_point:
            runner.drop_point = runner.last_point
    if not section.is_own_export and all(
        each.status is not Status.FINISHED for each in table.runners
    ):
        # Until someone has finished, "Not started" may mean not yet.
        absent = {runner.row: runner for runner in table.runners if runner.status is Status.DNS}
        for number, row in zip(section.row_numbers, section.rows, strict=True) if absent else ():
            if number in absent and "notstarted" in map(wording.phrase, row):
                absent[number].status = Status.UNSTATED
