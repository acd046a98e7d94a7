"""Values that a process works out once and keeps for as long as their key stays the same."""

import threading
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Generic, TypeVar

T = TypeVar("T")

# A board reads all its distances in turn, so with one more than this it would find none of them.
_RACES = 16


class RaceCache(Generic[T]):
    """The latest few values for each of a few races.

    A key must name all that its value depends on, and come from the database, so that a change made
    by any process gives another. While one thread makes a value, others wait and do not repeat it.
    """

    def __init__(self, per_race: int = 1) -> None:
        self._per_race = per_race
        self._shelf: Callable[[int], tuple[dict[Hashable, T], threading.RLock]]
        self._shelf = lru_cache(_RACES)(lambda race_id: ({}, threading.RLock()))

    def get(self, race_id: int, key: Hashable, make: Callable[[], T]) -> T:
        values, lock = self._shelf(race_id)
        with lock:
            # Put back at the end, so that the first is the one that was used longest ago.
            values[key] = values.pop(key) if key in values else make()
            if len(values) > self._per_race:
                del values[next(iter(values))]
            return values[key]

    def held(self, race_id: int) -> dict[Hashable, T]:
        values, lock = self._shelf(race_id)
        with lock:
            return dict(values)
