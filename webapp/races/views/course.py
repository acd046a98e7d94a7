import math

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponseBase
from django.shortcuts import redirect

from ml.timing.model import Point
from webapp.accounts.models import Role
from webapp.changes import timing_changed
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.course import place_named
from webapp.races.forms import CourseForm, PointForm
from webapp.races.models import Place, Race
from webapp.races.splits import lock_timing, place_sightings_again


def _position(form: PointForm) -> tuple[float, bool]:
    """A point that was just given a position goes before the one that had it."""
    position = form.cleaned_data["position"]
    moved_up = "position" in form.changed_data and (position or 0) < (
        form.instance.order or math.inf
    )
    return math.inf if position is None else position, not moved_up


def _place(race: Race, form: PointForm) -> Place:
    point = form.instance
    name = form.cleaned_data["place_name"] or Point(point.name).place
    # Renaming a place's only point renames the place, so its cameras and sightings stay with it.
    if point.pk and point.place.points.count() == 1 and not race.event.places.filter(name=name):
        point.place.name = name
        point.place.save()
    return place_named(race, name)


@race_view(read=Role.EDITOR)
def course(request: RaceRequest, race: Race) -> HttpResponseBase:
    formset = CourseForm(request.POST or None, queryset=race.points.select_related("place"))
    if formset.is_valid():
        with transaction.atomic():
            lock_timing(race)
            race.points.filter(pk__in=[f.instance.pk for f in formset.deleted_forms]).delete()
            for order, form in enumerate(sorted(formset.kept_forms(), key=_position), start=1):
                point = form.instance
                point.race, point.order, point.place = race, order, _place(race, form)
                point.save()
            place_sightings_again(race)
            timing_changed(race)
        messages.success(request, "The course is saved.")
        return redirect("course", race.pk)
    return race_page(request, "races/course.html", "course", formset=formset)
