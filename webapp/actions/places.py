"""Keeping a station's code, times and cameras working when the course changes under it."""

from django.db.models import Q, QuerySet

from ml.timing.model import Point
from ml.timing.wording import fold
from webapp.actions.core import edit, event_action
from webapp.feeds.models import Mat
from webapp.footage.models import Upload
from webapp.races.course import place_named
from webapp.races.models import Camera, Place, Race, RecordingPoint, Sighting
from webapp.sharing.models import VolunteerLink
from webapp.stations.models import Drop, Entry, Note

_AT_A_PLACE = (VolunteerLink, Sighting, Drop, Note, Camera, Mat, Upload)


def place_after_edit(race: Race, point: RecordingPoint, place_name: str) -> Place:
    """With no `place_name`, the place goes by the point's name, which may be new."""
    name = place_name or Point(point.name).place
    if not point.pk:
        return place_named(race, name)
    own, others = point.place, point.place.points.exclude(pk=point.pk)
    is_taken = any(fold(each.name) == fold(name) for each in race.event.places.exclude(pk=own.pk))
    if not is_taken and all(not place_name and Point(each.name).place == name for each in others):
        edit(own, {"name": name})
    return place_named(race, name)


def stays_when_renamed(race: Race, point: RecordingPoint) -> bool:
    """A new name for a shared station that is in use is only a name, and no other place."""
    name = Point(point.name).place
    return (
        any(Point(each.name).place != name for each in point.place.points.exclude(pk=point.pk))
        and all(fold(each.name) != fold(name) for each in race.event.places.all())
        and any(model.objects.filter(place=point.place).exists() for model in _AT_A_PLACE)
    )


def follow_point(race: Race, left: Place, joined: Place) -> None:
    """What counted at a point goes on counting there, unless the race still passes both places."""
    if left.points.filter(race=race).exists():
        return
    with event_action(race.event_id) as touched:
        for rows in _of_runners(race, left) if left.points.exists() else _all_at(left, joined):
            rows.update(place=joined)
        for race_id in joined.points.values_list("race", flat=True):
            touched.course(race_id)


def _of_runners(race: Race, place: Place) -> list[QuerySet]:
    """The cameras and mats stay for the other races, and what they saw stays with them."""
    by_machines = (Sighting.Source.VIDEO, Sighting.Source.LIVE, Sighting.Source.MAT)
    reported = Sighting.objects.exclude(source__in=by_machines)
    theirs = Q(place=place, runner__race=race)
    return [reported.filter(theirs), Drop.objects.filter(theirs), Note.objects.filter(theirs)]


def _all_at(left: Place, joined: Place) -> list[QuerySet]:
    # An entry that was handed over may have reached both.
    known_keys = Entry.objects.filter(place=joined).values("key")
    entries = Entry.objects.filter(place=left).exclude(key__in=known_keys)
    return [entries, *(model.objects.filter(place=left) for model in _AT_A_PLACE)]


def hand_on_links(links: QuerySet[VolunteerLink]) -> None:
    """A station's printed code serves every race there, and must outlive the one that made it."""
    for link in links:
        if point := link.place.points.exclude(race=link.race_id).order_by("race").first():
            edit(link, {"race": point.race})
