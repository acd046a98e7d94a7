"""The preview and the import. The file stays in the browser and comes with each request."""

import hashlib
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from ml.errors import InputError
from ml.timing import Column, Layout, Meaning, limits
from webapp.pages.timing.controls import controls, in_words, posted_choices
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Race
from webapp.timing.choices import PASTED_NAME, Choices
from webapp.timing.differences import differences
from webapp.timing.importing import Preview, PreviewIsStale, import_file, preview_file
from webapp.timing.plan import Consent
from webapp.timing.reading import File, Part, Reading, read_for_race

_FIRST_ROWS = 5
_FIRST_POINTS = 40
_LISTED = 200
_LAYOUTS = {
    Layout.WIDE: gettext_lazy("A row for each runner"),
    Layout.LABELLED: gettext_lazy("A row for each runner"),
    Layout.LONG: gettext_lazy("A row for each passage"),
    Layout.ONE_STATION: gettext_lazy("The times of one station"),
    Layout.ENTRANTS: gettext_lazy("An entrant list, without times"),
    Layout.COURSE: gettext_lazy("A course list, without runners"),
}


@race_view()
@require_POST
def preview(request: RaceRequest, race: Race) -> HttpResponseBase:
    return _preview_page(request, race, _posted_file(request))


@race_view()
@require_POST
def import_timing(request: RaceRequest, race: Race) -> HttpResponseBase:
    file = _posted_file(request)
    if file is None:
        return _preview_page(request, race, file)
    choices, consent = _posted_decisions(request, file)
    fingerprint = request.POST.get("fingerprint")
    try:
        record = import_file(
            race, file, choices, consent, user_id=request.user.pk, fingerprint=fingerprint
        )
    except InputError as error:
        # The preview shows any other error by itself.
        notice = str(error) if isinstance(error, PreviewIsStale) else ""
        return _preview_page(request, race, file, notice)
    if record:
        messages.success(
            request,
            gettext("{file} is imported: {summary}.").format(
                file=_shown_name(file), summary=record.summary
            ),
        )
    else:
        messages.success(request, gettext("{file} changes nothing.").format(file=_shown_name(file)))
    return HttpResponseClientRedirect(reverse("timing", args=[race.pk]))


def _posted_file(request: RaceRequest) -> File | None:
    upload = request.FILES.get("file")
    # One byte more is enough for the reader to refuse it.
    return File(upload.name or "", upload.read(limits.MAX_BYTES + 1)) if upload else None


def _shown_name(file: File) -> str:
    return gettext(PASTED_NAME) if file.name == PASTED_NAME else file.name


def _digest(file: File) -> str:
    return hashlib.sha256(file.name.encode() + file.content).hexdigest()


def _posted_decisions(request: RaceRequest, file: File) -> tuple[Choices | None, Consent]:
    """What was decided in the preview of another file does not hold for this one."""
    if request.POST.get("previewed") != _digest(file):
        return None, Consent()
    overwrite = frozenset(request.POST.getlist("overwrite"))
    consent = Consent(
        overwrite,
        "remove_missing" in request.POST,
        "add_runners" in request.POST,
        "emergency_phones" in request.POST and request.is_owner,
    )
    return posted_choices(request.POST), consent


def _preview_page(
    request: RaceRequest, race: Race, file: File | None, notice: str = ""
) -> HttpResponseBase:
    context: dict[str, Any] = {"race": race, "notice": notice}
    if file is None:
        context["error"] = gettext("Choose a file, or paste the cells of a spreadsheet.")
        return render(request, "timing/preview.html", context)
    choices, consent = _posted_decisions(request, file)
    context |= {"file_name": _shown_name(file), "digest": _digest(file), "consent": consent}
    try:
        found = preview_file(race, file, choices, consent)
    except InputError as error:
        context["error"] = str(error)
        if reading := _reading_to_retreat_to(race, file, choices or {}):
            context["controls"] = controls(reading, choices or {})
            context["question_count"] = len(context["controls"]["questions"])
    else:
        context |= _about(found)
        context["is_remembered"] = choices is None and bool(found.reading.choices)
    return render(request, "timing/preview.html", context)


def _reading_to_retreat_to(race: Race, file: File, choices: Choices) -> Reading | None:
    """A choice that makes the file unreadable must leave the fields with which to take it back."""
    for attempt in (choices, {}):
        with suppress(InputError):
            return read_for_race(race, file, attempt)
    return None


def _about(found: Preview) -> dict[str, Any]:
    reading, plans, problems = found.reading, found.plans, found.problems
    timing = reading.parts[0].timing if reading.parts else reading.timing
    conflicts = [each for plan in plans for each in plan.conflicts]
    changed = list(islice(chain(*map(differences, plans)), _LISTED + 1))
    asked = {question.field: question.sentence for question in reading.questions}
    return {
        "preview": found,
        "question_count": len(asked),
        "column_question": asked.get("columns"),
        "shows_rows": "columns" in asked or "implausible" in asked,
        "has_reading": bool(timing.runners or timing.points),
        "controls": controls(reading, reading.choices),
        "layout": _LAYOUTS[timing.layout],
        "time_kind": timing.time_kind and in_words(timing.time_kind),
        "unused": _unused_headers(reading.timing.columns),
        "parts": [_first_rows(part) for part in reading.parts],
        "problems": problems[:_LISTED],
        "problem_count": len(problems),
        "conflicts": conflicts[:_LISTED],
        "conflict_count": len(conflicts),
        "differences": changed[:_LISTED],
        "has_more_differences": len(changed) > _LISTED,
        "unchanged_times": sum(plan.unchanged_times for plan in plans),
        "maybe_erased": sum(plan.maybe_erased for plan in plans),
        "offered_phones": sum(plan.offered_phones for plan in plans),
        "missing_times": sum(plan.missing_times for plan in plans),
    }


def _unused_headers(columns: list[Column]) -> list[str]:
    """Without one that repeats a used column, since its values are stored after all."""
    unused = (Meaning.IGNORED, Meaning.RANK)
    used = {each.header.casefold() for each in columns if each.meaning not in unused}
    return list(dict.fromkeys(c.header for c in columns if c.header.casefold() not in used))


def _first_rows(part: Part) -> dict[str, Any]:
    given = [point for point in part.timing.points if point.name in part.points]
    shown = given[:_FIRST_POINTS]
    rows = []
    for runner in part.timing.runners[:_FIRST_ROWS]:
        splits = {split.point: split for split in runner.splits}
        rows.append((runner, [splits.get(point.name) for point in shown]))
    return {
        "race": part.race,
        "label": part.label,
        "has_details": any(runner.details.keys() - {Meaning.EMERGENCY_PHONE} for runner, _ in rows),
        "is_by_clock": part.timing.time_kind == "clock",
        "runner_count": len(part.timing.runners),
        "point_count": len(given),
        "points": [part.points[point.name] for point in (shown if rows else given)],
        "rows": rows,
        "joining_course": [p.name for p in part.points.values() if part.course and not p.pk],
    }
