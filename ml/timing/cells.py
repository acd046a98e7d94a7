"""A column of cells, kept as its texts, since an object for each cell would be most of the cost."""

from collections.abc import Collection, Iterator, MutableMapping, Sequence
from datetime import datetime
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ml.timing.model import Given
from ml.timing.time_cells import HOUR, PLAIN_TIME

Floats = NDArray[np.float64]


class Cells(MutableMapping[int, Given]):
    """The cells of one column of times, by the runner's position in `Table.runners`.

    A cell's instant is set apart from it, in `instants`.
    """

    def __init__(self) -> None:
        self.texts: dict[int, str] = {}
        self.instants: dict[int, datetime | None] = {}
        self._rows: Sequence[int] = ()
        self._column = 0
        # The row and column of those that were set one by one, and may stand anywhere.
        self._places: dict[int, tuple[int, int]] = {}
        self._plain: tuple[NDArray[np.intp], Floats] | None = None

    def fill(self, texts: Sequence[str], rows: Sequence[int], column: int) -> None:
        """With a text, which may be empty, and a row for each runner."""
        self.texts = dict(compress(enumerate(texts), texts))
        self._rows, self._column, self._places, self._plain = rows, column, {}, None

    def plain(self) -> tuple[NDArray[np.intp], Floats]:
        """The runners, and the seconds of each text such as 26:30:15. NaN for any other text."""
        if self._plain is None:
            self._plain = self.runners(), plain_seconds(self.texts.values())
        return self._plain

    def runners(self) -> NDArray[np.intp]:
        return self._plain[0] if self._plain else np.fromiter(self.texts, np.intp, len(self.texts))

    def others(self) -> list[tuple[int, str]]:
        """The runners and texts that `plain` leaves to be read one by one."""
        runners, seconds = self.plain()
        return [(runner, self.texts[runner]) for runner in runners[np.isnan(seconds)].tolist()]

    def get(self, runner: int, default: Any = None) -> Any:
        if (text := self.texts.get(runner)) is None:
            return default
        row, column = self._places.get(runner) or (self._rows[runner], self._column)
        return Given(text, row, column, self.instants.get(runner))

    def __getitem__(self, runner: int) -> Given:
        if cell := self.get(runner):
            return cell
        raise KeyError(runner)

    def __setitem__(self, runner: int, cell: Given) -> None:
        self.texts[runner], self._places[runner], self._plain = cell.text, cell[1:3], None

    def __delitem__(self, runner: int) -> None:
        del self.texts[runner]
        self._plain = None

    def __contains__(self, runner: object) -> bool:
        return runner in self.texts

    def __iter__(self) -> Iterator[int]:
        return iter(self.texts)

    def __len__(self) -> int:
        return len(self.texts)


def plain_seconds(texts: Collection[str]) -> Floats:
    """What `parse_time` gives for each H:MM:SS, with any fraction, and NaN for other texts."""
    is_plain = list(map(bool, map(PLAIN_TIME.fullmatch, texts)))
    found = np.full(len(texts), np.nan)
    if lines := [text.replace(",", ".") for text in compress(texts, is_plain)]:
        hours, minutes, seconds = np.loadtxt(lines, delimiter=":", ndmin=2).T
        found[np.array(is_plain)] = hours * HOUR + minutes * 60 + seconds
    return found
