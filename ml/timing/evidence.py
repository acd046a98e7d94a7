"""What a sample of runners shows about a table's times."""

from collections import Counter
from functools import cached_property
from itertools import pairwise
from statistics import median

from ml.timing import vocabulary, wording
from ml.timing.column_values import many, most, nearly_all
from ml.timing.table import ReadTime, Station, Table
from ml.timing.time_cells import DAY, HOUR, Form


class Evidence:
    """The times of a sample of runners, as written."""

    def __init__(self, table: Table, read: ReadTime) -> None:
        self.table = table
        self.read = read
        self.seconds: dict[Station, dict[int, float]] = {}
        self.forms: Counter[Form] = Counter()
        for station in (*table.stations, table.total):
            times = table.times(station, read)
            self.seconds[station] = {runner: time.seconds for runner, time in times.items()}
            if station is not table.total:
                self.forms.update(time.form for time in times.values())
        self.totals = {runner: each for runner, each in self.seconds[table.total].items() if each}

    def rows(self, stations: list[Station] | None = None) -> dict[int, list[float]]:
        """Each runner's times. Zeros are left out, since they often stand for no time."""
        columns = [self.seconds[station] for station in stations or self.table.stations]
        rows = {
            runner: [seconds for column in columns if (seconds := column.get(runner))]
            for runner in self.table.sample
        }
        return {runner: row for runner, row in rows.items() if row}

    def rows_with_totals(self) -> list[tuple[int, list[float], float]]:
        rows = self.rows().items()
        return [(runner, row, self.totals[runner]) for runner, row in rows if runner in self.totals]

    def median(self, station: Station) -> float:
        return median([each for each in self.seconds[station].values() if each] or [0.0])

    @property
    def is_marked_as_clock(self) -> bool:
        """Where a good part of the cells say that they are on the clock, the plain ones are too."""
        marked = self.forms[Form.CLOCK] + self.forms[Form.DATED]
        return marked * 2 > self.forms.total() or marked >= max(2, self.forms.total() / 4)

    @cached_property
    def passes_a_day(self) -> bool:
        return many(max(row) > DAY for row in self.rows().values())

    @property
    def wraps(self) -> bool:
        """Whether times fall back to zero at 24 hours."""
        return not self.passes_a_day and many(
            any(DAY / 2 < earlier - later < DAY for earlier, later in pairwise(row))
            for row in self.rows().values()
        )

    @property
    def fits_a_twelve_hour_dial(self) -> bool:
        """Whether the times rise but for a fall after 12:59, as with AM and PM left off."""
        rows = self.rows().values()
        steps = [later - earlier for row in rows for earlier, later in pairwise(row)]
        short_steps = sum(step % (DAY / 2) < DAY / 4 for step in steps)
        return (
            not self.is_marked_as_clock
            and nearly_all(min(row) >= HOUR and max(row) < 13 * HOUR for row in rows)
            and sum(step < -DAY / 4 for step in steps) >= len(rows) / 4 > 0
            and short_steps >= 0.9 * len(steps)
        )

    def runs_forwards(self, stations: list[Station]) -> bool:
        """Some bad cells are allowed for, and so is midnight."""
        midnight = float("inf") if self.passes_a_day else DAY / 2
        backwards = [
            0 < earlier - later <= midnight
            for row in self.rows(stations).values()
            for earlier, later in pairwise(row)
        ]
        if sum(backwards) >= 3 and sum(backwards) > 0.25 * len(backwards):
            return False
        # One runner alone may have a bad cell, if their other times are many.
        enough = 2 if sum(backwards) <= 0.15 * len(backwards) else 1
        for one, other in pairwise(self.seconds[each] for each in stations if self.seconds[each]):
            falls = [0 < one[r] - other[r] <= midnight for r in one if one[r] and other.get(r)]
            if most(falls) and sum(falls) >= enough:
                return False
        return True

    @property
    def has_stages(self) -> bool:
        """Whether the points are called Day 1, Stage 2 and so on."""
        names = (wording.words(station.name) for station in self.table.stations)
        return most(len(each) == 2 and each[0] in vocabulary.STAGE_WORDS for each in names)

    def mentions(self, words: frozenset[str]) -> bool:
        return most(wording.mentions(station.header, words) for station in self.table.stations)
