import math

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext

from webapp.accounts.models import Role
from webapp.actions.races import save_course
from webapp.pages.races.forms import CourseForm, PointForm
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race


def _position(form: PointForm) -> tuple[float, bool]:
    """A point that was just given a position goes before the one that had it."""
    position = form.cleaned_data["position"]
    moved_up = "position" in form.changed_data and (position or 0) < (
        form.instance.order or math.inf
    )
    return math.inf if position is None else position, not moved_up


@race_view(read=Role.EDITOR)
def course(request: RaceRequest, race: Race) -> HttpResponseBase:
    formset = CourseForm(request.POST or None, queryset=race.points.select_related("place"))
    if formset.is_valid():
        kept = sorted(formset.kept_forms(), key=_position)
        points = [(form.instance, form.cleaned_data["place_name"]) for form in kept]
        save_course(race, points, [form.instance for form in formset.deleted_forms])
        messages.success(request, gettext("The course is saved."))
        return redirect("course", race.pk)
    return race_page(request, "races/course.html", "course", formset=formset)
