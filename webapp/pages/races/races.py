"""Making, changing and deleting a race."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from webapp.accounts.access import teams_of
from webapp.accounts.models import Role
from webapp.actions.core import event_action, locked
from webapp.actions.impact import of_deleting_race
from webapp.actions.races import (
    create_race,
    create_race_and_event,
    delete_race,
    edit_event,
    edit_race,
    edit_wave,
)
from webapp.analysis.status import weights_status
from webapp.pages.races.course_forms import NewRaceForm
from webapp.pages.races.forms import EventForm, RaceForm, WavesForm
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import NAME_LENGTH, Event, Race, Sighting
from webapp.races.wall_time import on_the_wall


def new_race(request: HttpRequest) -> HttpResponseBase:
    teams = teams_of(request, Role.EDITOR)
    if not teams:
        raise PermissionDenied(gettext("Only a team's editors can make a race."))
    form = NewRaceForm(request.POST or None, initial={"team": teams[0]})
    widget = forms.Select if len(teams) > 1 else forms.HiddenInput
    form.fields["team"] = forms.ModelChoiceField(teams, empty_label=None, widget=widget)
    if race := _made(form, lambda **given: create_race_and_event(**given, units=form.units)):
        return redirect(race)
    return render(request, "races/new.html", {"form": form})


@race_view(read=Role.EDITOR)
def add_race(request: RaceRequest, race: Race) -> HttpResponseBase:
    """Another distance of the same event, in its time zone."""
    form = NewRaceForm(request.POST or None, units=race.event.units)
    del form.fields["time_zone"]
    event = race.event
    # Until now the event has gone by the name of its one race.
    if [each.name for each in event.distances] == [event.name]:
        form.fields["event_name"] = forms.CharField(
            label=gettext("Event's name"),
            help_text=gettext("What all its distances are called together."),
            max_length=NAME_LENGTH,
            initial=event.name,
            required=False,
        )

    def create(event_name: str = "", **given: Any) -> Race:
        with event_action(event.pk):
            if event_name:
                edit_event(event, {"name": event_name})
            return create_race(event, **given)

    if made := _made(form, create):
        return redirect(made)
    return render(request, "races/new.html", {"form": form, "beside": race})


def _made(form: NewRaceForm, create: Callable[..., Race]) -> Race | None:
    made: list[Race] = []
    form.saved_by(lambda *_: made.append(create(**form.cleaned_data)))
    return next(iter(made), None)


@race_view(read=Role.EDITOR)
def race_settings(request: RaceRequest, race: Race) -> HttpResponseBase:
    form = _race_form(race, request.POST or None)
    moves_timetable = "moves_timetable" in request.POST
    edit = partial(edit_race, race, keeps_local_start=True, moves_timetable=moves_timetable)
    save = partial(form.saved_by, edit)
    return _saved(request, save if request.POST else None, form, _waves_form(race))


@race_view()
@require_POST
def save_event(request: RaceRequest, race: Race) -> HttpResponseBase:
    form = EventForm(race.event, request.POST)
    save = partial(form.saved_by, partial(edit_event, race.event))
    return _saved(request, save, _race_form(race), _waves_form(race), form)


def _saved(
    request: RaceRequest,
    save: Callable[[], bool] | None,
    form: RaceForm,
    waves: Any,
    event_form: EventForm | None = None,
) -> HttpResponseBase:
    """All or nothing. Times that would fall before their start are counted first, and told of."""
    race, early_count = request.race, 0
    early = Sighting.objects.filter(
        point__race__event=race.event_id, standing=Sighting.Standing.EARLY
    )
    if save:
        with locked(Event, race.event_id):
            before = early.count()
            is_saved = save()
            early_count = max(early.count() - before, 0) if is_saved else 0
            if is_saved and (not early_count or request.POST.get("warned") == str(early_count)):
                messages.success(request, gettext("Saved."))
                return redirect("race_settings", race.pk)
            transaction.set_rollback(True)
    stored_waves = list(race.waves.all())
    names = {str(wave.pk): wave.name for wave in stored_waves}
    has_wave_starts = any(wave.start for wave in stored_waves)
    return race_page(
        request,
        "races/settings.html",
        "settings",
        form=form,
        waves=waves,
        wave_rows=[(names.get(str(each["id"].value()), ""), each) for each in waves],
        early_count=early_count,
        has_timetable=has_wave_starts or race.points.exclude(wall_cutoff="").exists(),
        event_form=event_form or EventForm(race.event),
        weights=weights_status(race),
        # The page names the races that would lose a model, in place of counting them.
        impact=of_deleting_race(race)._replace(races_losing_model=0) if request.is_owner else None,
    )


def _race_form(race: Race, data: Any = None) -> RaceForm:
    shown = {"name": race.name, "start": race.local_start, "time_zone": race.event.time_zone}
    return RaceForm(data, initial=shown)


def _waves_form(race: Race) -> Any:
    starts = race.waves.order_by("pk").values_list("pk", "start")
    zone = race.event.zone
    return WavesForm(
        initial=[{"id": pk, "start": at and on_the_wall(at, zone)} for pk, at in starts]
    )


@race_view()
@require_POST
def save_waves(request: RaceRequest, race: Race) -> HttpResponseBase:
    formset: Any = WavesForm(request.POST)

    def save() -> bool:
        # One action, so that times are derived once however many waves move.
        with event_action(race.event_id):
            waves = race.waves.in_bulk()
            for form in formset if formset.is_valid() else ():
                if wave := waves.get(form.cleaned_data.get("id")):
                    form.saved_by(partial(edit_wave, wave))
        return formset.is_valid()

    return _saved(request, save, _race_form(race), formset)


@race_view(write=Role.OWNER)
@require_POST
def remove_race(request: RaceRequest, race: Race) -> HttpResponseBase:
    if request.POST.get("name", "").strip() != race.name:
        messages.error(request, gettext("That is not the race's name, so nothing was deleted."))
        return redirect("race_settings", race.pk)
    delete_race(race)
    messages.success(request, gettext("{race} and its footage are deleted.").format(race=race.name))
    return redirect("home")
