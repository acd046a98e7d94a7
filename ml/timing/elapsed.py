"""Turns the times of each kind into seconds since the runner's own start."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ml.language import gettext
from ml.timing.answers import Answers, Findings
from ml.timing.clock import Clock, first_after, on_weekday, shortest_likely_leg, usual_progress
from ml.timing.model import Given, Layout
from ml.timing.starts import Start
from ml.timing.table import Cells, ReadTime, Station, Table
from ml.timing.time_cells import DAY, HOUR, Form, Time, format_duration

# For each column of `Resolver.columns`, the seconds of the runners who have a time in it.
Seconds = list[dict[int, float]]


@dataclass
class Resolver:
    table: Table
    read: ReadTime
    findings: Findings
    dial_seconds: int  # after which the times begin again

    def __post_init__(self) -> None:
        self.columns: list[tuple[Station, Cells]] = [
            (station, cells)
            for station in self.table.stations
            for cells in (station.ins, station.outs)
            if cells or (cells is station.ins and station.unreadable)
        ]
        self.seconds: Seconds = [{} for _ in self.columns]

    def _times(self, runner: int) -> Iterator[tuple[int, Given, Time]]:
        for position, (_, cells) in enumerate(self.columns):
            if (cell := cells.get(runner)) and (time := self.read(cell.text)):
                yield position, cell, time

    def _leave_out(self, position: int, runner: int, reason: str) -> None:
        station, cells = self.columns[position]
        cell = cells.pop(runner)
        self.findings.report(
            cell.row, cell.column, reason.format(text=cell.text, point=station.name)
        )

    def _usual_progress(self, origins: dict[int, float]) -> list[float]:
        """The usual seconds from the start to each column."""
        rows = []
        for runner in self.table.sample:
            row: list[float | None] = [origins.get(runner), *[None] * len(self.columns)]
            for position, _, time in self._times(runner):
                row[position + 1] = time.seconds
            rows.append(row)
        return usual_progress(rows, len(self.columns) + 1, self.dial_seconds)[1:]

    def as_elapsed(self, delays: dict[int, float], wraps: bool) -> None:
        """`delays` are subtracted. If the times wrap, they have lost their whole days."""
        usual = self._usual_progress(dict.fromkeys(self.table.sample, 0.0))
        if wraps:
            sentence = gettext("Times that fall back to zero are read as passing 24 hours.")
            self.findings.report(None, None, sentence, "time_kind")
        for runner in range(len(self.table.runners)):
            delay = delays.get(runner, 0.0)
            last, last_usual = 0.0, 0.0
            for position, _, time in self._times(runner):
                seconds = time.seconds
                if wraps:
                    earliest = last + shortest_likely_leg(usual[position] - last_usual, DAY)
                    last = seconds = first_after(seconds, max(earliest, 0.0))
                    last_usual = usual[position]
                if time.form is not Form.DURATION:
                    self._leave_out(
                        position,
                        runner,
                        gettext('"{text}" at {point} is a time of day among elapsed times.'),
                    )
                elif seconds < delay:
                    self._leave_out(
                        position,
                        runner,
                        gettext('"{text}" at {point} is before the runner\'s start.'),
                    )
                else:
                    self.seconds[position][runner] = seconds - delay

    def as_legs(self, ends_with_total: bool) -> None:
        """A leg after a missed point covers the gap, unless the runner's total says otherwise."""
        finish = self.table.stations[-1]
        for runner, about in enumerate(self.table.runners):
            legs = {position: time.seconds for position, _, time in self._times(runner)}
            adds_up = (
                ends_with_total
                or not (about.total_seconds and finish.first_cell(runner))
                or abs(sum(legs.values()) - about.total_seconds) <= 2 * len(legs)
            )
            elapsed, is_lost = 0.0, False
            for position, (station, cells) in enumerate(self.columns):
                if position not in legs:
                    is_gap = cells is station.ins and not adds_up
                    is_lost |= is_gap or runner in station.unreadable
                elif ends_with_total and station is finish:
                    self.seconds[position][runner] = legs[position]
                elif is_lost:
                    self._leave_out(
                        position,
                        runner,
                        gettext('"{text}" at {point} follows a leg of unknown length.'),
                    )
                else:
                    elapsed += legs[position]
                    self.seconds[position][runner] = elapsed
            if not adds_up and not is_lost:
                sentence = gettext(
                    "The legs of bib {bib} add up to {elapsed}, which is not the total time."
                ).format(bib=about.bib, elapsed=format_duration(elapsed))
                self.findings.report(about.row, None, sentence)

    def as_clock(self, starts: dict[int, Start], clock: Clock, answers: Answers) -> None:
        usual = self._usual_progress({each: start.wall_seconds for each, start in starts.items()})
        is_log = self._is_log_in_time_order()
        skipped = answers.days_later * DAY if self.table.layout is Layout.ONE_STATION else 0
        last_arrival = None
        for runner in sorted(starts):
            start = starts[runner]
            last_wall, last_true, last_usual = start.wall_seconds, start.true_seconds, None
            for position, cell, time in self._times(runner):
                usual_leg = usual[position] - (last_usual or 0.0)
                wall = time.seconds
                if time.form is not Form.DATED:
                    earliest = last_wall + shortest_likely_leg(usual_leg, self.dial_seconds)
                    if last_usual is None:
                        earliest = max(earliest, start.wall_seconds + skipped)
                        if is_log and last_arrival is not None:
                            earliest = max(earliest, last_arrival - HOUR)
                    wall = first_after(wall, earliest, self.dial_seconds)
                    if time.weekdays and start.is_on_its_weekday:
                        wall = on_weekday(wall, time.weekdays)
                elif not start.is_dated:
                    self._leave_out(
                        position,
                        runner,
                        gettext('"{text}" at {point} has a date, which the other times lack.'),
                    )
                    continue
                true = wall
                if start.is_dated:
                    moments = clock.true_seconds(wall, time.utc_offset_seconds)
                    true = self._likelier(moments, last_true, usual_leg, cell)
                if true < start.true_seconds:
                    self._leave_out(
                        position,
                        runner,
                        gettext('"{text}" at {point} is before the runner\'s start.'),
                    )
                    continue
                if start.is_dated:
                    self.columns[position][1][runner] = Given(*cell[:3], clock.instant(true))
                self.seconds[position][runner] = true - start.true_seconds
                if last_usual is None:
                    last_arrival = wall
                last_wall, last_true, last_usual = wall, true, usual[position]

    def _is_log_in_time_order(self) -> bool:
        """In one station's log, the order of the rows shows when a further day has passed."""
        if len(self.table.stations) != 1 or not self.columns:
            return False
        times = [
            time.seconds for cell in self.columns[0][1].values() if (time := self.read(cell.text))
        ]
        return all((later - earlier + HOUR) % DAY < DAY / 2 for earlier, later in pairwise(times))

    def _likelier(self, moments: list[float], last: float, usual_leg: float, cell: Given) -> float:
        if len(moments) == 1 or moments[0] < last:
            return moments[-1]
        chosen = min(moments, key=lambda moment: abs(moment - last - usual_leg))
        sentence = (
            gettext(
                '"{text}" came twice on the night the clocks went back; the first is '
                "used, as it fits the usual pace."
            )
            if chosen == moments[0]
            else gettext(
                '"{text}" came twice on the night the clocks went back; the second is '
                "used, as it fits the usual pace."
            )
        )
        self.findings.report(cell.row, cell.column, sentence.format(text=cell.text))
        return chosen
