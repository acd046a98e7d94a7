"""Distances and cut-offs: from a course list, or from rows under the header of a wide file."""

import re

from ml.errors import InputError
from ml.language import gettext
from ml.timing import vocabulary, wording
from ml.timing.answers import Answers, Findings
from ml.timing.entrants import cells_of, column_of
from ml.timing.heights import set_heights
from ml.timing.model import Column, Given, Meaning
from ml.timing.sections import Section
from ml.timing.table import Station

_DISTANCE = re.compile(r"(\d+(?:[.,]\d+)?(?:e[+-]?\d\d?)?) ?([a-z]*)")
# No course has a point this far along in kilometres or miles.
_SURELY_METRES = 5_000


def course_stations(
    section: Section, columns: list[Column], answers: Answers, findings: Findings
) -> list[Station]:
    distance, cutoff = column_of(columns, Meaning.DISTANCE), column_of(columns, Meaning.CUTOFF)
    stations, distances, unit = {}, {}, ""
    names = cells_of(section, columns, Meaning.POINT)
    for index, (name, row) in enumerate(zip(names, section.rows, strict=True)):
        number = section.row_numbers[index]
        if not name:
            findings.report(number, None, gettext("The row names no point, so it is left out."))
            continue
        station = stations[index] = Station(wording.tidy(name), cutoff.header if cutoff else "")
        if distance:
            distances[station] = Given(row[distance.number - 1], number, distance.number)
        if cutoff and row[cutoff.number - 1]:
            station.cutoff = Given(row[cutoff.number - 1], number, cutoff.number)
    if not stations:
        raise InputError(gettext("The course list names no point; give each row a name."))
    if distance:
        unit = set_distances(distances, distance.header, answers, findings)
    set_heights(section, columns, stations, unit in ("km", "metres"), findings)
    return list(stations.values())


def read_rows_about_points(
    section: Section, stations: dict[Column, Station], answers: Answers, findings: Findings
) -> None:
    for meaning, (label, number, row) in section.about_points.items():
        cells = {
            station: Given(row[column.number - 1], number, column.number)
            for column, station in stations.items()
            if row[column.number - 1]
        }
        if meaning is Meaning.DISTANCE:
            set_distances(cells, label, answers, findings)
        else:
            for station, cell in cells.items():
                station.cutoff = cell


def set_distances(
    cells: dict[Station, Given], header: str, answers: Answers, findings: Findings
) -> str:
    """Returns their unit. With none they are left out: miles read as km would spoil every pace."""
    unit = answers.distance_unit or wording.unit_in(header, vocabulary.DISTANCE_UNITS)
    distances = {}
    for station, cell in cells.items():
        if match := _DISTANCE.fullmatch(wording.fold(cell.text)):
            distances[station] = float(match[1].replace(",", "."))
            unit = unit or wording.unit_in(match[2], vocabulary.DISTANCE_UNITS)
        elif not wording.is_placeholder(cell.text):
            findings.report(
                cell.row, cell.column, gettext('"{text}" is not a distance.').format(text=cell.text)
            )
    if not unit and max(distances.values(), default=0) >= _SURELY_METRES:
        unit = "metres"
    if unit:
        for station, distance in distances.items():
            station.km = distance * wording.KM_PER_UNIT[unit]
    elif distances:
        sentence = gettext(
            'The distances under "{header}" have no unit, so they are left out.'
        ).format(header=header)
        findings.report(None, None, sentence, "distance_unit")
    return unit
