"""What an action has touched, and the one list of what follows from that."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from webapp.analysis.versions import follow_labels, follow_splits, follow_start
from webapp.feeds.reads import follow_wearers, place_mats
from webapp.footage.derived import follow_entries, follow_points
from webapp.footage.scans import rematch_race
from webapp.races import derived
from webapp.races.models import Race
from webapp.races.routes import follow_route
from webapp.races.sightings import attach_by_bib
from webapp.races.stamps import note_changed_splits
from webapp.stations.drops import attach_drops

# Corrections come in bursts, and each would start the matching and the training over.
_SETTLE_SECONDS = 2


@dataclass
class _OfRace:
    zone: bool = False
    starts: bool = False
    course: bool = False
    entries: bool = False
    cutoffs: bool = False
    times: bool = False
    labels: bool = False
    runner_ids: set[int] = field(default_factory=set)
    detailed_ids: set[int] = field(default_factory=set)
    # Where a split, its doubt or a sighting's standing has changed.
    point_ids: set[int] = field(default_factory=set)


class Touched:
    """Each method says what changed, and marks whatever else that implies."""

    def __init__(self) -> None:
        self._races: dict[int, _OfRace] = defaultdict(_OfRace)

    def zone(self, race_id: int) -> None:
        """The time zone of the race's event."""
        self._races[race_id].zone = True
        self.starts(race_id)

    def starts(self, race_id: int) -> None:
        """The start of the race or of a wave, or those of many runners."""
        self._races[race_id].starts = True
        self.entries(race_id)

    def course(self, race_id: int) -> None:
        """The race's points."""
        self._races[race_id].course = True
        self.entries(race_id)

    def entries(self, race_id: int) -> None:
        """Who is in the race and under which bib, or anything else about runners or points."""
        self._races[race_id].entries = True
        self.times(race_id)

    def cutoffs(self, race_id: int) -> None:
        """Forecasts depend on them, but no split, doubt or status does."""
        self._races[race_id].cutoffs = True
        self.labels(race_id)

    def details(self, race_id: int, runner_id: int) -> None:
        """A runner's details, status or drop, on which no time and no other runner depends."""
        self._races[race_id].detailed_ids.add(runner_id)
        self.times(race_id)
        self.labels(race_id)

    def times(self, race_id: int, runner_ids: Iterable[int] = ()) -> None:
        """Something that these runners' splits are derived from."""
        self._races[race_id].times = True
        self._races[race_id].runner_ids.update(runner_ids)

    def splits(self, race_id: int, point_ids: Iterable[int]) -> None:
        """Splits at these points, which the caller has derived and stored itself."""
        self._races[race_id].point_ids.update(point_ids)
        self.times(race_id)

    def labels(self, race_id: int) -> None:
        """Which clips the race has, or whose they are. No video work is repeated."""
        self._races[race_id].labels = True

    def settle(self) -> None:
        """Bring derived state up to date. An action calls this only if it must read the result."""
        if not self._races:
            return
        races = Race.objects.select_related("event").order_by("pk")
        entered = [pk for pk, touched in self._races.items() if touched.entries]
        # A bib may pass to a runner of another race, whose times are then touched too.
        for event_id in {race.event_id for race in races.filter(pk__in=entered)} if entered else ():
            for race_id, runner_ids in (
                *place_mats(event_id).items(),
                *follow_wearers(event_id).items(),
                *attach_by_bib(event_id).items(),
            ):
                self.times(race_id, runner_ids)
            for race_id, runner_ids in attach_drops(event_id).items():
                for runner_id in runner_ids:
                    self.details(race_id, runner_id)
        touched, self._races = self._races, defaultdict(_OfRace)
        for race in (found := list(races.filter(pk__in=touched))):
            _derive_timing(race, touched[race.pk])
        for race in found:
            own = touched[race.pk]
            if own.entries:
                follow_entries(race)
            if own.entries or own.cutoffs:
                rematch_race(race, _SETTLE_SECONDS)
            elif own.point_ids:
                follow_points(race, own.point_ids, _SETTLE_SECONDS)
            if own.labels or own.entries:
                follow_labels(race.pk, _SETTLE_SECONDS)
            else:
                follow_splits(race, _SETTLE_SECONDS)
            if own.starts or own.zone:
                follow_start(race, _SETTLE_SECONDS)


def _derive_timing(race: Race, touched: _OfRace) -> None:
    if touched.zone:
        derived.follow_zone(race)
    if touched.entries or touched.cutoffs:
        derived.follow_cutoffs(race)
    if touched.cutoffs:
        note_changed_splits(race, [], details=True)
    if touched.entries:
        touched.course |= follow_route(race)
    if touched.starts:
        touched.runner_ids.update(derived.timed_by_the_clock(race))
    if touched.course:
        touched.runner_ids.update(derived.seen_at_places(race))
    if touched.times:
        touched.point_ids |= derived.follow_times(
            race, touched.runner_ids, touched.entries, touched.detailed_ids
        )
