"""What people and cameras say about times. Splits follow as the action ends."""

from collections.abc import Sequence
from datetime import datetime

from webapp.actions.core import event_action, fresh
from webapp.actions.touched import Touched
from webapp.races import sightings as stored
from webapp.races.models import Race, Runner, Sighting


def store_sightings(race: Race, reports: Sequence[Sighting]) -> list[Sighting]:
    """Takes what `checked_sighting` made, and returns each as it then stands."""
    with event_action(race.event_id) as touched:
        sightings = stored.store_sightings(race, reports)
        for each in sightings:
            _touch(touched, each)
        return sightings


def _touch(touched: Touched, sighting: Sighting) -> None:
    if sighting.runner:
        touched.times(sighting.runner.race_id, [sighting.runner.pk])


def take_back(sighting: Sighting) -> None:
    """Whoever reported it withdraws it."""
    with event_action(sighting.place.event_id) as touched:
        Sighting.objects.filter(pk=sighting.pk).update(standing=Sighting.Standing.REJECTED)
        _touch(touched, fresh(sighting))


def set_video_time(
    sighting: Sighting | None,
    runner: Runner,
    point_id: int,
    side: str,
    *,
    clock_time: datetime | None = None,
    elapsed_seconds: float | None = None,
    user_id: int | None = None,
) -> Sighting:
    """Makes a passage's sighting, or brings the one that it has up to date. It then counts."""
    with event_action(runner.race.event_id) as touched:
        row = fresh(sighting) if sighting else Sighting(source="video", created_by_id=user_id)
        _touch(touched, row)
        row.runner, row.bib, row.side = runner, runner.bib, side
        row.point = point = runner.race.points.get(pk=point_id)
        row.place_id = point.place_id
        row.clock_time, row.elapsed_seconds = clock_time, elapsed_seconds
        if row.standing == Sighting.Standing.SUPERSEDED:
            row.standing = Sighting.Standing.OPEN
        row.save()
        _touch(touched, row)
        return row


def suspend_video_time(sighting: Sighting) -> None:
    """It stops counting until `set_video_time` is called for it again."""
    with event_action(sighting.place.event_id) as touched:
        in_play = Sighting.objects.filter(pk=sighting.pk, standing__in=Sighting.IN_PLAY)
        in_play.update(standing=Sighting.Standing.SUPERSEDED)
        _touch(touched, fresh(sighting))
