from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.utils import dateformat
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.accounts.models import Role
from webapp.actions.course import PointEdit, StalePoint, edit_course, shown_point
from webapp.actions.impact import Impact, of_removing_point
from webapp.base.formats import duration
from webapp.pages.races.course_forms import CourseForm, PointForm
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.course import cutoff_warnings
from webapp.races.models import Race, RecordingPoint
from webapp.races.routes import remarks, stored_fit


@race_view(read=Role.EDITOR)
def course(request: RaceRequest, race: Race) -> HttpResponseBase:
    # What was typed is in the units that its page showed, even if those have since been changed.
    units = request.POST.get("units", race.event.units)
    given = {"data": request.POST} if request.POST else {"initial": _shown(race)}
    formset: Any = CourseForm(**given, form_kwargs={"units": units})
    impacts, refusal = [], ""
    if formset.is_valid():
        edits = [_edit(form) for form in formset if form.cleaned_data]
        impacts = _impacts(race, edits, request.POST.getlist("warned"))
        try:
            if not impacts:
                edit_course(race, edits)
                messages.success(request, _saved(race, edits))
                return redirect("course", race.pk)
        except InputError as error:
            refusal = str(error)
            if isinstance(error, StalePoint):
                form = next(f for f in formset if f.cleaned_data.get("id") == error.point_id)
                form.show_conflicts(_renamed(error.conflicts, "order", "position"))
    fit = stored_fit(race)
    return race_page(
        request,
        "races/course.html",
        "course",
        formset=formset,
        units=units,
        impacts=impacts,
        refusal=refusal,
        warnings=[] if formset.is_bound else list(cutoff_warnings(list(race.points.all()))),
        fit=fit,
        remarks=fit and remarks(fit, race.event.units),
    )


def _renamed(values: Any, old: str, new: str) -> dict[str, Any]:
    return {new if name == old else name: value for name, value in values.items()}


def _shown(race: Race) -> list[dict[str, Any]]:
    points = race.points.select_related("place")
    return [_renamed(shown_point(race, p), "order", "position") | {"id": p.pk} for p in points]


def _edit(form: PointForm) -> PointEdit:
    point_id = form.cleaned_data.get("id")
    if form.cleaned_data.get("DELETE"):
        return PointEdit(point_id, None)
    wanted, based_on = (_renamed(v, "position", "order") for v in (form.wanted(), form.based_on()))
    wanted.pop("DELETE", None)
    return PointEdit(point_id, wanted, based_on)


def _impacts(
    race: Race, edits: list[PointEdit], warned: list[str]
) -> list[tuple[RecordingPoint, Impact]]:
    """Of the removals that would set work aside, unless the page has warned of each already."""
    removed = race.points.filter(pk__in=[pk for pk, wanted, _ in edits if pk and wanted is None])
    impacts = [(each, of_removing_point(each)) for each in removed if not each.splits.exists()]
    impacts = [(point, impact) for point, impact in impacts if any(impact)]
    return [] if all(str(point.pk) in warned for point, _ in impacts) else impacts


def _saved(race: Race, edits: list[PointEdit]) -> str:
    """Says which day a cut-off was taken to be on."""
    sentences = [gettext("The course is saved.")]
    typed = [each for each in edits if each.wanted and each.wanted.get("cutoff_time")]
    ids, names = {e.point_id for e in typed}, {(e.wanted or {}).get("name") for e in typed}
    for row in (row for row in _shown(race) if row["id"] in ids or row["name"] in names):
        closes = dateformat.format(row["cutoff_time"], "D j M, H:i")
        sentence = gettext("{point} closes on {time}, {elapsed} after the start.")
        sentences.append(
            sentence.format(point=row["name"], time=closes, elapsed=duration(row["cutoff_seconds"]))
        )
    return " ".join(sentences)
