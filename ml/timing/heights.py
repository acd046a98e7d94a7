"""The climb and the altitude of each point in a course list."""

import re
from itertools import accumulate, pairwise

from ml.language import gettext
from ml.timing import vocabulary, wording
from ml.timing.answers import Findings
from ml.timing.entrants import column_of
from ml.timing.model import Column, Meaning
from ml.timing.sections import Section
from ml.timing.table import Station

# 1.200 and 1,200 are over a thousand, since nobody gives heights so finely.
_HEIGHT = re.compile(r"([+-]?\d{1,3}(?:[ .,']\d{3})+|[+-]?\d{1,6})(?:[.,](\d+))? ?\D*")


def set_heights(
    section: Section,
    columns: list[Column],
    stations: dict[int, Station],
    is_metric: bool,
    findings: Findings,
) -> None:
    """`stations` is by index among the section's rows."""
    if column := column_of(columns, Meaning.ALTITUDE):
        for station, metres in _metres(section, column, stations, is_metric, findings).items():
            station.altitude_m = metres
    if column := column_of(columns, Meaning.CLIMB):
        climbs_m = _metres(section, column, stations, is_metric, findings)
        so_far_m = list(climbs_m.values())
        if not _counts_from_the_start(column.header, so_far_m):
            so_far_m = list(accumulate(so_far_m))
            sentence = gettext('"{header}" is taken as the climb since the point before.')
            findings.report(None, None, sentence.format(header=column.header))
        for station, metres in zip(climbs_m, so_far_m, strict=True):
            station.climb_m = metres


def _counts_from_the_start(header: str, climbs_m: list[float]) -> bool:
    """A running total may hold a mistake or two, but the climbs of legs fall as often as rise."""
    if wording.mentions(header, vocabulary.RUNNING_TOTAL_WORDS):
        return True
    falls = sum(then < one for one, then in pairwise(climbs_m))
    return not wording.mentions(header, vocabulary.LEG_WORDS) and falls <= len(climbs_m) // 8


def _metres(
    section: Section,
    column: Column,
    stations: dict[int, Station],
    is_metric: bool,
    findings: Findings,
) -> dict[Station, float]:
    """A list in miles may give heights in either unit, and some use both, so it has to say."""
    unit, heights = wording.unit_in(column.header, vocabulary.HEIGHT_UNITS), {}
    for index, station in stations.items():
        text = section.rows[index][column.number - 1]
        if match := _HEIGHT.fullmatch(wording.tidy(text).replace("−", "-")):
            heights[station] = float(re.sub(r"[ .,']", "", match[1]) + f".{match[2] or 0}")
            unit = unit or wording.unit_in(text, vocabulary.HEIGHT_UNITS)
        elif not wording.is_placeholder(text):
            sentence = gettext('"{text}" is not a height.').format(text=text)
            findings.report(section.row_numbers[index], column.number, sentence)
    if heights and not (unit or is_metric):
        sentence = gettext(
            'The heights under "{header}" are left out; add (m) or (ft) to that header.'
        )
        findings.report(None, None, sentence.format(header=column.header))
        return {}
    scale = wording.METRES_PER_FOOT if unit == "feet" else 1
    return {station: round(height * scale, 1) for station, height in heights.items()}
