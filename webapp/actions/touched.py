"""What an action has touched, and the one list of what follows from that."""

from collections import defaultdict
from collections.abc import Iterable

from webapp.footage.derived import follow_timing
from webapp.jobs.queue import enqueue
from webapp.races.derived import follow_entries
from webapp.races.doubts import flag_doubts
from webapp.races.models import Race
from webapp.races.splits import reconcile

# Corrections come in bursts, and each would start the matching and the training over.
_SETTLE_SECONDS = 2


class Touched:
    def __init__(self) -> None:
        self._entries: set[int] = set()
        self._times: dict[int, set[int]] = defaultdict(set)
        self._labels: set[int] = set()

    def entries(self, race_id: int) -> None:
        """The race's course, start list or starts."""
        self._entries.add(race_id)
        self.times(race_id)

    def times(self, race_id: int, runner_ids: Iterable[int] = ()) -> None:
        """Something that these runners' splits are derived from."""
        self._times[race_id].update(runner_ids)
        self.labels(race_id)

    def labels(self, race_id: int) -> None:
        """Which clips the race has, or whose they are. No video work is repeated."""
        self._labels.add(race_id)

    def settle(self) -> None:
        """Bring derived state up to date. An action calls this only if it must read the result."""
        entries, times, labels = self._entries, self._times, self._labels
        self._entries, self._times, self._labels = set(), defaultdict(set), set()
        for race in Race.objects.filter(pk__in=labels).select_related("event").order_by("pk"):
            if race.pk in times:
                reconcile(race, times[race.pk])
                if race.pk in entries:
                    follow_entries(race)
                flag_doubts(race)
                follow_timing(race, race.pk in entries, _SETTLE_SECONDS)
            enqueue("train", race.pk, delay_seconds=_SETTLE_SECONDS)
