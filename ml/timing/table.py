"""The one shape that every layout is brought into: runners, and their cells at each station."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ml.language import gettext
from ml.timing.answers import Answers, Findings
from ml.timing.cells import Cells
from ml.timing.column_values import spread
from ml.timing.model import Given, Layout, Runner
from ml.timing.time_cells import Time, parse_time, split_pair

_SAMPLED_RUNNERS = 300

ReadTime = Callable[[str], Time | None]


@dataclass(eq=False)
class Station:
    """A point, while its place on the course and the meaning of its times are still open."""

    name: str
    header: str = ""
    km: float | None = None
    cutoff: Given | None = None
    climb_m: float | None = None
    altitude_m: float | None = None
    ins: Cells = field(default_factory=Cells)
    outs: Cells = field(default_factory=Cells)
    unreadable: set[int] = field(default_factory=set)  # runners with a bad cell here
    column: int = 0  # the number of its first column, if it has columns of its own

    def first_cell(self, runner: int) -> Given | None:
        return self.ins.get(runner) or self.outs.get(runner)


@dataclass
class Table:
    layout: Layout
    runners: list[Runner]
    stations: list[Station] = field(default_factory=list)
    total: Station = field(default_factory=lambda: Station(""))
    own_starts: Station = field(default_factory=lambda: Station(""))
    # A finish that is no point, and only shows how long the runner took since their own start.
    clock_finish: Station = field(default_factory=lambda: Station(""))
    start_point: Station | None = None  # taken out of `stations` once it is recognised
    is_own_export: bool = False
    may_be_a_station: bool = False  # only bibs and times, which could be from anywhere
    is_ordered: bool = False  # the file gives the course order outright

    @cached_property
    def sample(self) -> list[int]:
        """The runners whose times serve as evidence for how to read everyone's."""
        return list(spread(range(len(self.runners)), _SAMPLED_RUNNERS))

    def times(self, station: Station, read: ReadTime) -> dict[int, Time]:
        """The sample's first readable time at a station, by runner."""
        ins, outs = station.ins.texts, station.outs.texts
        texts = ((runner, ins.get(runner) or outs.get(runner)) for runner in self.sample)
        return {runner: time for runner, text in texts if text and (time := read(text))}

    def cells(self) -> Iterator[Given]:
        """Every cell at a point, and every total."""
        for station in (*self.stations, self.total):
            yield from station.ins.values()
            yield from station.outs.values()

    def start_cell(self, runner: int) -> Given | None:
        at_point = self.start_point.first_cell(runner) if self.start_point else None
        return at_point or self.own_starts.first_cell(runner)


@dataclass
class Recorder:
    """Puts cells into stations, and notices a bib that is given two different times."""

    runners: list[Runner]
    answers: Answers
    findings: Findings
    has_a_row_per_passage: bool = False

    def record(self, station: Station, is_out: bool, runner: int, cell: Given) -> None:
        text = cell.text
        if len(text) > 8 and (pair := split_pair(text)):
            for cells, half in zip((station.ins, station.outs), pair, strict=True):
                if half:
                    self._put(station, cells, runner, cell._replace(text=half))
        elif text:
            self._put(station, station.outs if is_out else station.ins, runner, cell)

    def _put(self, station: Station, cells: Cells, runner: int, cell: Given) -> None:
        if runner not in cells.texts:
            cells[runner] = cell
            return
        held = cells[runner]
        if held.text == cell.text:
            return
        held_time, time = parse_time(held.text), parse_time(cell.text)
        if held_time and time and held_time[1:] == time[1:]:
            return
        if not any(map(str.isdigit, held.text)):
            cells[runner] = cell
        elif any(map(str.isdigit, cell.text)):
            self._settle(station, cells, runner, *sorted((held, cell), key=lambda each: each.row))

    def _settle(
        self, station: Station, cells: Cells, runner: int, one: Given, other: Given
    ) -> None:
        conflict = (
            gettext(
                "Bib {bib} has two times at {point}, {one.text} in row {one.row} and "
                "{other.text} in row {other.row}"
            )
            if station.name
            else gettext(
                "Bib {bib} has two times, {one.text} in row {one.row} and {other.text} in"
                " row {other.row}"
            )
        ).format(bib=self.runners[runner].bib, point=station.name, one=one, other=other)
        kept, lost = (other, one) if self.answers.repeats == "last" else (one, other)
        cells[runner] = kept
        # Only a file with a row per passage can have laps, and there this is one read twice.
        if self.answers.repeats and (self.answers.repeats != "laps" or self.has_a_row_per_passage):
            self.findings.report(
                lost.row,
                lost.column,
                gettext("{conflict}; {text} is used.").format(conflict=conflict, text=kept.text),
                "repeats",
            )
        else:
            choices = ("first", "last") + ("laps",) * self.has_a_row_per_passage
            self.findings.ask(
                "repeats",
                gettext("{conflict}: which one counts?").format(conflict=conflict),
                choices,
            )
