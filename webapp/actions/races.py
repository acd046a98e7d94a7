"""Making, editing and deleting an event, a race or a wave."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta, tzinfo
from typing import Any

from ml.timing.model import Point
from webapp.accounts.models import Team
from webapp.actions.core import BasedOn, differing, edit, event_action, fresh, team_action
from webapp.actions.course import PointEdit, edit_course
from webapp.actions.models import delete_models
from webapp.actions.places import hand_on_links
from webapp.actions.studies import forget_other_race
from webapp.actions.team_models import hand_on_trainings
from webapp.analysis.codes import PIN_LOST_WITH_RACE
from webapp.audit import codes as common
from webapp.audit.trail import Kind, record_for_team
from webapp.base.units import Units
from webapp.footage.intake import delete_clips
from webapp.footage.models import Recording
from webapp.footage.removal import delete_recordings
from webapp.footage.scans import release_scans
from webapp.footage.uploads import discard
from webapp.races import codes
from webapp.races.audit import record_edits
from webapp.races.models import Event, Race, Sighting, Wave
from webapp.races.stamps import renew_stamp
from webapp.races.wall_time import as_given, instant_of, on_the_wall


def shown_like(stored: Any, wanted: Any, zone: tzinfo) -> Any:
    """A stored instant as the event's clocks show it, unless the wanted one has a zone."""
    is_on_the_wall = isinstance(stored, datetime) and not getattr(wanted, "tzinfo", None)
    return on_the_wall(stored, zone) if is_on_the_wall else stored


def create_event(team: Team, name: str, time_zone: str = "UTC", units: str = Units.METRIC) -> Event:
    with team_action(team.pk):
        return team.events.create(name=name, time_zone=time_zone, units=units)


def create_race_and_event(
    team: Team,
    time_zone: str,
    name: str,
    start: datetime | None,
    points: Sequence[Point],
    units: str = Units.METRIC,
) -> Race:
    with team_action(team.pk):
        return create_race(create_event(team, name, time_zone, units), name, start, points)


def create_race(event: Event, name: str, start: datetime | None, points: Sequence[Point]) -> Race:
    """A start with no zone is a time on the event's clocks."""
    with event_action(event.pk):
        race = event.races.create(name=name, **as_given("start", start, fresh(event).zone))
        renew_stamp(race)
        if points:
            typed = (
                {"name": each.name, "km": each.km, "cutoff_seconds": each.cutoff_seconds}
                for each in points
            )
            course = [PointEdit(None, row | {"order": n}) for n, row in enumerate(typed, start=1)]
            edit_course(race, course, is_new=True)
        return race


def edit_event(event: Event, wanted: Mapping[str, Any], based_on: BasedOn | None = None) -> None:
    """With another zone, the times that were given by the clock keep what the clock showed."""
    with event_action(event.pk) as touched:
        event = fresh(event)
        changes = edit(event, wanted, based_on)
        for race in event.races.all() if changes else ():
            record_edits(race, event.name, changes)
            if "time_zone" in changes:
                touched.zone(race.pk)


def edit_race(
    race: Race,
    wanted: Mapping[str, Any],
    based_on: BasedOn | None = None,
    *,
    keeps_local_start: bool = False,
    moves_timetable: bool = False,
) -> None:
    """Takes `name`, `start` and its event's `time_zone`.

    `keeps_local_start` is for a form that shows the start by the clock, beside the zone.
    With `moves_timetable`, the waves and the cut-offs by the clock follow the start to another day.
    """
    with event_action(race.event_id) as touched:
        race = fresh(race)
        old_start = race.local_start
        stored = {"name": race.name, "time_zone": race.event.time_zone}
        stored["start"] = shown_like(race.start, wanted.get("start"), race.event.zone)
        changes = differing(stored, wanted, based_on)
        if zone := changes.pop("time_zone", None):
            edit_event(race.event, {"time_zone": zone.new})
            race.event.time_zone = zone.new
        if "name" in changes:
            # An event of one race that has that race's name has never been given its own.
            if race.event.name == race.name and race.event.races.count() == 1:
                edit(race.event, {"name": wanted["name"]})
            edit(race, {"name": wanted["name"]})
            touched.entries(race.pk)
        if "start" in changes or (zone and (keeps_local_start or "start" in wanted)):
            edit(race, as_given("start", wanted.get("start", stored["start"]), race.event.zone))
            touched.starts(race.pk)
        record_edits(race, codes.RACE(name=race.name), changes)
        if moves_timetable and (later := _days_between(old_start, race.local_start)):
            _move_timetable(race, later)


def _days_between(old: datetime | None, new: datetime | None) -> timedelta:
    """To the nearest day, since a start that is held until after midnight is the same night's."""
    if not (old and new) or old.date() == new.date():
        return timedelta()
    return timedelta(days=round((new - old) / timedelta(days=1)))


def _move_timetable(race: Race, later: timedelta) -> None:
    zone = race.event.zone

    def moved(wall_text: str) -> datetime:
        return on_the_wall(instant_of(wall_text, zone), zone) + later

    for wave in race.waves.all():
        if wave.start:
            start = moved(wave.wall_start) if wave.wall_start else wave.start + later
            edit_wave(wave, {"start": start})
    points = race.points.exclude(wall_cutoff="")
    edit_course(race, [PointEdit(p.pk, {"cutoff_time": moved(p.wall_cutoff)}) for p in points])


def edit_wave(wave: Wave, wanted: Mapping[str, Any], based_on: BasedOn | None = None) -> None:
    """Takes `start`."""
    with event_action(wave.race.event_id) as touched:
        wave = fresh(wave)
        zone = wave.race.event.zone
        stored = {"start": shown_like(wave.start, wanted.get("start"), zone)}
        if changes := differing(stored, wanted, based_on):
            edit(wave, as_given("start", wanted["start"], zone))
            record_edits(wave.race, codes.WAVE(name=wave.name), changes)
            touched.starts(wave.race_id)


def delete_race(race: Race) -> None:
    with event_action(race.event_id) as touched:
        race = fresh(race)
        delete_models(race, PIN_LOST_WITH_RACE)
        forget_other_race(race)
        hand_on_trainings(race)
        discard(race.uploads.all())
        release_scans(race)
        delete_clips(race.clips.all())
        subject = codes.RACE(name=race.name)
        record_for_team(race.event.team_id, subject, new=common.DELETED(), kind=Kind.DELETION)
        Sighting.objects.filter(runner=None, point__race=race).delete()
        hand_on_links(race.volunteer_links.all())
        race.delete()
        # A bib that two races shared now has one runner.
        for other in race.event.races.all():
            touched.entries(other.pk)
        emptied = Event.objects.filter(pk=race.event_id, races=None)
        delete_recordings(Recording.objects.filter(event__in=emptied))
        emptied.delete()
