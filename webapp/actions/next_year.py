"""Copying an event for its next year."""

from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import F
from django.utils.translation import gettext

from webapp.actions.core import BadField, Row, event_action, fresh
from webapp.analysis.models import Analysis
from webapp.audit.trail import Kind, record
from webapp.board.editions import MOST_EDITIONS
from webapp.races import codes
from webapp.races.models import Event, Place, Race, Route
from webapp.races.wall_time import as_given, instant_of, on_the_wall, wall_text
from webapp.races.years import first_day, in_next_year, usual_next_day

_LAST_YEAR = 2999


def copy_event(event: Event, name: str = "", day: date | None = None) -> tuple[Event, bool]:
    """The copy, and whether it is new: an event has one, however often that is asked for.

    `day` is that of the first start. Every start and cut-off keeps its time of day.
    Runners, times, footage and whatever gives access to them stay behind.
    """
    with event_action(event.pk) as touched:
        event = fresh(event)
        if made := Event.objects.filter(copied_from=event).first():
            return made, False
        last, day = first_day(event), day or usual_next_day(event)
        later = _how_much_later(last, day)
        copy = _copied(event, name=name or in_next_year(event.name, last, day), copied_from=event)
        used = event.places.exclude(points=None).order_by("pk")
        places = {place.pk: _copied(place, event=copy) for place in used}
        for race in event.distances:
            new = _copied(
                race,
                event=copy,
                name=in_next_year(race.name, last, day),
                is_simulated=False,
                has_erased_runner=False,
                **_start(race.start, event, later),
            )
            for wave in race.waves.order_by("pk"):
                _copied(wave, race=new, **_start(wave.start, event, later))
            _copy_course(race, new, places, later)
            _copy_video_choices(race, new)
            record(new, Kind.DETAILS, codes.RACE(name=new.name), new=codes.COPY(of=race.full_name))
            touched.entries(new.pk)
        return copy, True


def _how_much_later(last: date | None, day: date | None) -> timedelta:
    if last is None or day is None:
        return timedelta(weeks=52)
    if day <= last or day.year > _LAST_YEAR:
        sentence = gettext("Choose a day after {last}, when the event was last run.")
        raise BadField("first_day", sentence.format(last=last.isoformat()))
    return day - last


def _copied(row: Row, **changes: Any) -> Row:
    """A new row with every field of this one, so that a field added later is copied too."""
    fields = (field for field in row._meta.concrete_fields if not field.primary_key)
    values = {
        each.attname: getattr(row, each.attname) for each in fields if each.name not in changes
    }
    return type(row)._default_manager.create(**values, **changes)


def _start(start: datetime | None, event: Event, later: timedelta) -> dict[str, Any]:
    return as_given("start", start and on_the_wall(start, event.zone) + later, event.zone)


def _copy_course(race: Race, new: Race, places: dict[int, Place], later: timedelta) -> None:
    """The points, the route, and which point of which earlier edition each point is."""
    older = race.earlier_editions.filter(event__team=race.event.team_id)
    latest_first = older.order_by(F("start").desc(nulls_last=True), "-pk")
    editions = [race, *latest_first][:MOST_EDITIONS]
    new.earlier_editions.set(editions)
    zone = race.event.zone
    for point in race.points.all():
        closes = point.wall_cutoff and on_the_wall(instant_of(point.wall_cutoff, zone), zone)
        wall_cutoff = wall_text(closes + later, zone) if closes else ""
        own = _copied(point, race=new, place=places[point.place_id], wall_cutoff=wall_cutoff)
        own.earlier_points.set([point, *point.earlier_points.filter(race__in=editions)])
    if route := Route.objects.filter(race=race).first():
        _copied(route, race=new)


def _copy_video_choices(race: Race, new: Race) -> None:
    """An owner's weights and regressor. Where they chose none, the first clip decides anew."""
    unchosen = Analysis()
    chosen = Analysis.objects.exclude(chosen_weights="", regressor=unchosen.regressor)
    if choices := chosen.filter(race=race).values("recipe_id", "chosen_weights", "regressor"):
        Analysis.objects.create(race=new, **choices[0])
