"""The list of events, and what is set or done for a whole event."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext

from webapp.accounts.access import teams_of
from webapp.accounts.models import Role
from webapp.actions.core import BadField
from webapp.actions.next_year import copy_event
from webapp.pages.races.forms import NextYearForm
from webapp.races.access import RaceRequest, race_view, races_of
from webapp.races.models import Event, Race
from webapp.races.years import by_series, first_day, without_year


def home(request: HttpRequest) -> HttpResponseBase:
    events: dict[int, Event] = {}
    races = races_of(request).select_related("event").order_by("pk")
    counted = races.annotate(runner_count=Count("runners"))
    for race in counted:
        if race.event_id not in events:
            events[race.event_id], race.event.distances = race.event, []
        events[race.event_id].distances.append(race)
    editable = set(teams_of(request, Role.EDITOR).values_list("pk", flat=True))
    entered = {race.event_id for race in counted if race.runner_count}
    copied = {event.copied_from_id for event in events.values()}
    series = [
        {
            "name": without_year(years[0]),
            "years": [(event, first_day(event)) for event in years],
            "can_copy": years[0].team_id in editable and years[0].pk in entered - copied,
        }
        for years in by_series(events.values())
    ]
    return render(request, "races/home.html", {"series": series, "can_add": bool(editable)})


@race_view(read=Role.EDITOR)
def next_year(request: RaceRequest, race: Race) -> HttpResponseBase:
    if made := Event.objects.filter(copied_from=race.event).first():
        return _opened(request, made, is_new=False)
    form = NextYearForm(race.event, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return _opened(request, *copy_event(race.event, *form.name_and_day()))
        except BadField as error:
            form.add_error(error.field, str(error))
    return render(request, "races/next_year.html", {"form": form, "race": race})


def _opened(request: RaceRequest, copy: Event, is_new: bool) -> HttpResponseBase:
    if is_new:
        messages.success(request, gettext("Copied. Check the starts and cut-offs for this year."))
    else:
        messages.info(request, gettext("That event has been copied already. This is the copy."))
    return redirect(copy.distances[0])
