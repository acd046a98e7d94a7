"""The Timing tab: the files that came in, undoing one, and the exports."""

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext

from ml.errors import InputError
from ml.timing import limits
from webapp.actions.core import Gone
from webapp.base.paging import page_of
from webapp.feeds.reads import waiting
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race, Split
from webapp.timing.choices import PASTED_NAME
from webapp.timing.review import review_counts
from webapp.timing.undo import undo_impact, undo_import


@race_view()
def timing(request: RaceRequest, race: Race) -> HttpResponseBase:
    imports = race.imports.select_related("created_by").defer("journal").order_by("-pk")
    return race_page(
        request,
        "timing/timing.html",
        "timing",
        page=page_of(request, imports),
        runner_count=race.runners.count(),
        point_count=race.points.count(),
        split_count=Split.objects.filter(point__in=race.points.values("pk")).count(),
        to_review=review_counts(race),
        feeds_waiting=waiting(race.event),
        max_bytes=limits.MAX_BYTES,
        max_megabytes=limits.MAX_BYTES // 1_000_000,
        pasted_name=PASTED_NAME,
    )


@race_view()
def undo(request: RaceRequest, race: Race, import_id: int) -> HttpResponseBase:
    """A GET says what undoing it would set aside."""
    if not (record := race.imports.filter(pk=import_id).first()):
        page = race_page(request, "timing/undone.html", "timing")
        page.status_code = 404
        return page
    if request.method != "POST":
        return race_page(
            request,
            "timing/undo.html",
            "timing",
            record=record,
            impact=undo_impact(record),
            pasted_name=PASTED_NAME,
        )
    try:
        undo_import(record)
    except Gone:
        messages.success(request, gettext("That import is already undone."))
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(
            request,
            gettext("The import of {file_name} is undone.").format(file_name=record.file_name),
        )
    # This race may be one that the import had made.
    return redirect("timing", race.pk if Race.objects.filter(pk=race.pk) else record.race_id)
