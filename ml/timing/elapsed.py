"""Turns the times of each kind into seconds since the runner's own start."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import isnan
from statistics import median, median_low

import numpy as np

from ml.language import gettext
from ml.timing.answers import Answers, Findings
from ml.timing.cells import Cells
from ml.timing.clock import Clock, Dial, first_after, on_weekday, usual_progress
from ml.timing.model import Given, Layout
from ml.timing.starts import Start
from ml.timing.table import ReadTime, Station, Table
from ml.timing.time_cells import DAY, HOUR, Form, Time, format_duration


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
        # By column and runner, and NaN where there is no time.
        self.seconds = np.full((len(self.columns), len(self.table.runners)), np.nan)
        # By runner: the true seconds of the start, where clock times have their dates.
        self.origins = np.full(len(self.table.runners), np.nan)

    def _times(self, runner: int) -> Iterator[tuple[int, Cells, Time]]:
        for position, (_, cells) in enumerate(self.columns):
            if (text := cells.texts.get(runner)) and (time := self.read(text)):
                yield position, cells, time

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
        for position, (_, cells) in enumerate(self.columns):
            column = self.seconds[position]
            runners, seconds = cells.plain()
            column[runners] = seconds
            for runner, text in cells.others():
                time = self.read(text)
                if time and time.form is Form.DURATION:
                    column[runner] = time.seconds
                else:
                    reason = gettext('"{text}" at {point} is a time of day among elapsed times.')
                    self._leave_out(position, runner, reason)
        if wraps:
            self._restore_days()
        self.seconds[:, list(delays)] -= list(delays.values())
        for position, runner in np.argwhere(self.seconds < 0).tolist():
            self.seconds[position, runner] = np.nan
            reason = gettext('"{text}" at {point} is before the runner\'s start.')
            self._leave_out(position, runner, reason)

    def _restore_days(self) -> None:
        sentence = gettext("Times that fall back to zero are read as passing 24 hours.")
        self.findings.report(None, None, sentence, "time_kind")
        usual = self._usual_progress(dict.fromkeys(self.table.sample, 0.0))
        for runner in range(len(self.table.runners)):
            dial = Dial(0.0, DAY)
            row = self.seconds[:, runner].tolist()
            for position, usual_seconds in enumerate(usual):
                if not isnan(row[position]):
                    earliest = max(dial.earliest(usual_seconds), 0.0)
                    row[position] = first_after(row[position], earliest)
                    dial.passed(row[position], usual_seconds)
            self.seconds[:, runner] = row

    def as_legs(self, ends_with_total: bool) -> None:
        """A leg after a missed point covers the gap, unless the runner's total says otherwise.

        After a lost leg, the times are counted back from the total, or else left out.
        """
        finish = self.table.stations[-1]
        usual = [
            median(
                [
                    t.seconds
                    for r in self.table.sample
                    if r in cells and (t := self.read(cells[r].text))
                ]
                or [0.0]
            )
            for _, cells in self.columns
        ]
        for runner, about in enumerate(self.table.runners):
            legs = {position: time.seconds for position, _, time in self._times(runner)}
            total = about.total_seconds if finish.first_cell(runner) else None
            if ends_with_total and finish.first_cell(runner):
                position = max(legs)
                self.seconds[position, runner] = legs.pop(position)
                total = None
            adds_up = not total or abs(sum(legs.values()) - total) <= 2 * len(legs)
            lost = [
                position
                for position, (station, cells) in enumerate(self.columns)
                if position not in legs
                and (runner in station.unreadable or (cells is station.ins and not adds_up))
            ]
            if total and not adds_up and (odd := _odd_leg(legs, total, usual)) is not None:
                self._leave_out(
                    odd, runner, gettext('"{text}" at {point} contradicts the total time.')
                )
                del legs[odd]
                lost = [odd]
            elapsed = 0.0
            for position, leg in legs.items():
                elapsed += leg
                if not lost or position < lost[0]:
                    self.seconds[position, runner] = elapsed
                elif total and total >= sum(legs.values()) and position > lost[-1]:
                    self.seconds[position, runner] = total - (sum(legs.values()) - elapsed)
                else:
                    self._leave_out(
                        position,
                        runner,
                        gettext('"{text}" at {point} follows a leg of unknown length.'),
                    )
            if not adds_up and not lost:
                sentence = gettext(
                    "The legs of bib {bib} add up to {elapsed}, which is not the total time."
                ).format(bib=about.bib, elapsed=format_duration(elapsed))
                self.findings.report(about.row, None, sentence)

    def as_clock(self, starts: dict[int, Start], clock: Clock, answers: Answers) -> None:
        usual = self._usual_progress({each: start.wall_seconds for each, start in starts.items()})
        is_log = self._is_log_in_time_order()
        skipped = answers.days_later * DAY if self.table.layout is Layout.ONE_STATION else 0
        arrivals: list[float] = []  # the last three, of which one may be mistyped
        for runner in sorted(starts):
            start = starts[runner]
            dial = Dial(start.wall_seconds, self.dial_seconds)
            last_true, last_usual = start.true_seconds, None
            if start.is_dated:
                self.origins[runner] = start.true_seconds
            for position, cells, time in self._times(runner):
                usual_leg = usual[position] - (last_usual or 0.0)
                wall = time.seconds
                if time.form is not Form.DATED:
                    earliest = dial.earliest(usual[position])
                    if last_usual is None:
                        earliest = max(earliest, start.wall_seconds + skipped)
                        if is_log and arrivals:
                            earliest = max(earliest, median_low(arrivals) - 8 * HOUR)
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
                    true = moments[0]
                    if len(moments) > 1:
                        true = self._likelier(moments, last_true, usual_leg, cells[runner])
                if true < start.true_seconds:
                    self._leave_out(
                        position,
                        runner,
                        gettext('"{text}" at {point} is before the runner\'s start.'),
                    )
                    continue
                if start.is_dated:
                    cells.instants[runner] = clock.instant(true)
                self.seconds[position, runner] = true - start.true_seconds
                if last_usual is None:
                    arrivals = [*arrivals[-2:], wall]
                    if len(self.table.stations) == 1:  # the day is the log's, and not the start's
                        dial.anchor = (wall, usual[position])
                dial.passed(wall, usual[position])
                last_true, last_usual = true, usual[position]

    def _is_log_in_time_order(self) -> bool:
        """In one station's log, the order of the rows shows when a further day has passed."""
        if len(self.table.stations) != 1 or not self.columns:
            return False
        times = [
            time.seconds for cell in self.columns[0][1].values() if (time := self.read(cell.text))
        ]
        rises = [(later - earlier + 600) % DAY < DAY / 2 for earlier, later in pairwise(times)]
        return sum(rises) >= 0.85 * len(rises)

    def _likelier(self, moments: list[float], last: float, usual_leg: float, cell: Given) -> float:
        if moments[0] < last:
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


def _odd_leg(legs: dict[int, float], total: float, usual: list[float]) -> int | None:
    """The one leg that is far from usual, and would be usual if it made up the total."""
    excess = sum(legs.values()) - total
    slowness = total / (sum(usual) or 1.0)

    # A leg after a missed point covers the gap.
    expected = {
        end: slowness * sum(usual[began + 1 : end + 1]) for began, end in pairwise([-1, *legs])
    }

    def is_usual(position: int, seconds: float) -> bool:
        return expected[position] / 2 < seconds < expected[position] * 2

    odd = [p for p, leg in legs.items() if not is_usual(p, leg) and is_usual(p, leg - excess)]
    return odd[0] if len(odd) == 1 else None
