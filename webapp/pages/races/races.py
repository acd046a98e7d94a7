"""The list of races, and making and changing one."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from webapp.accounts.access import teams_of
from webapp.accounts.models import Role
from webapp.actions.consequences import timing_changed
from webapp.actions.races import create_race, delete_race, save_race
from webapp.pages.races.forms import NewRaceForm, RaceForm, WavesForm
from webapp.races.access import RaceRequest, race_page, race_view, races_of
from webapp.races.models import Event, Race
from webapp.races.splits import lock_timing, recount_clock_splits


def home(request: HttpRequest) -> HttpResponseBase:
    races = races_of(request)
    races = races.select_related("event").annotate(runner_count=Count("runners")).order_by("-pk")
    can_add = teams_of(request, Role.EDITOR).exists()
    return render(request, "races/home.html", {"races": races, "can_add": can_add})


def new_race(request: HttpRequest) -> HttpResponseBase:
    teams = teams_of(request, Role.EDITOR)
    if not teams:
        raise PermissionDenied(gettext("Only a team's editors can make a race."))
    form = NewRaceForm(request.POST or None, initial={"team": teams[0]})
    widget = forms.Select if len(teams) > 1 else forms.HiddenInput
    form.fields["team"] = forms.ModelChoiceField(teams, empty_label=None, widget=widget)
    if form.is_valid():
        given = form.cleaned_data
        with transaction.atomic():
            event = Event.objects.create(
                team=given["team"], name=given["name"], time_zone=given["time_zone"]
            )
            return redirect(_save_race(form, event))
    return render(request, "races/new.html", {"form": form})


@race_view(read=Role.EDITOR)
def add_race(request: RaceRequest, race: Race) -> HttpResponseBase:
    """Another distance of the same event, in its time zone."""
    form = NewRaceForm(request.POST or None)
    del form.fields["time_zone"]
    if form.is_valid():
        return redirect(_save_race(form, race.event))
    return render(request, "races/new.html", {"form": form, "beside": race})


def _save_race(form: NewRaceForm, event: Event) -> Race:
    given = form.cleaned_data
    return create_race(event, given["name"], given["start"], given["points"])


@race_view(read=Role.EDITOR)
def race_settings(request: RaceRequest, race: Race) -> HttpResponseBase:
    # A copy, since a form that fails has already written to its instance.
    edited = Race.objects.get(pk=race.pk)
    form = RaceForm(
        request.POST or None, instance=edited, initial={"time_zone": race.event.time_zone}
    )
    if form.is_valid():
        save_race(edited, form.cleaned_data["time_zone"], race.start)
        messages.success(request, "Saved.")
        return redirect("race_settings", race.pk)
    return _settings_page(request, form, WavesForm(queryset=race.waves.order_by("pk")))


@race_view()
@require_POST
def save_waves(request: RaceRequest, race: Race) -> HttpResponseBase:
    waves = WavesForm(request.POST, queryset=race.waves.order_by("pk"))
    if not waves.is_valid():
        form = RaceForm(instance=race, initial={"time_zone": race.event.time_zone})
        return _settings_page(request, form, waves)
    with transaction.atomic():
        lock_timing(race)
        if waves.save():
            recount_clock_splits(race)
            timing_changed(race)
    messages.success(request, "Saved.")
    return redirect("race_settings", race.pk)


def _settings_page(
    request: RaceRequest, form: RaceForm, waves: forms.BaseModelFormSet
) -> HttpResponseBase:
    others = request.race.event.races.exclude(pk=request.race.pk)
    return race_page(
        request, "races/settings.html", "settings", form=form, waves=waves, others=others
    )


@race_view(write=Role.OWNER)
@require_POST
def remove_race(request: RaceRequest, race: Race) -> HttpResponseBase:
    if request.POST.get("name", "").strip() != race.name:
        messages.error(request, gettext("That is not the race's name, so nothing was deleted."))
        return redirect("race_settings", race.pk)
    delete_race(race)
    messages.success(request, gettext("{race} and its footage are deleted.").format(race=race.name))
    return redirect("home")
