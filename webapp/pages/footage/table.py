"""The table of a race's clips, where they are dropped in and corrected."""

import re
from collections import Counter
from pathlib import PurePosixPath

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import F, Q
from django.http import HttpResponseBadRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.utils.translation import gettext
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from webapp.actions.consequences import labels_changed
from webapp.actions.footage import correct_clip
from webapp.analysis.results import clip_results
from webapp.analysis.status import model_status
from webapp.audit.trail import Kind, record
from webapp.base.paging import ROWS_PER_PAGE, page_by_ids, search_text
from webapp.footage import codes
from webapp.footage.matching import match_clips
from webapp.footage.stages import STATES, UNMATCHED, add_outlooks, clip_counts, with_state
from webapp.jobs import queue
from webapp.pages.footage.frame import footage_page
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import BIB_LENGTH, Race

_MAX_FOLDER_QUESTIONS = 10


class MatchForm(forms.Form):
    bib = forms.CharField(max_length=BIB_LENGTH, required=False)
    folder = forms.CharField(required=False, strip=False)

    def __init__(self, request: RaceRequest) -> None:
        super().__init__(request.POST)
        self.fields["point"] = forms.ModelChoiceField(request.race.points.all(), required=False)


def _unplaced(race: Race) -> dict[int, str]:
    """The folder of each clip whose name gave no point."""
    clips = race.clips.filter(point=None, point_is_chosen=False, passage=None)
    names = clips.values_list("pk", "recording__name")
    return {pk: PurePosixPath(name).parent.name for pk, name in names}


@race_view()
def clip_table(request: RaceRequest, race: Race) -> HttpResponseBase:
    clips = race.clips.order_by("recording__name", "track__start_frame", "pk")
    query, state = search_text(request), request.GET.get("state", "")
    if query:
        clips = clips.filter(
            Q(bib__iexact=query)
            | Q(runner__name__icontains=query)
            | Q(recording__name__icontains=query)
        )
    if state == "unmatched":
        clips = clips.filter(UNMATCHED)
    elif state in STATES:
        clips = with_state(clips).filter(state=state)
    rows = with_state(clip_results(race)).annotate(passage_pk=F("passage"))
    page = page_by_ids(request, clips.values_list("pk", flat=True), rows)
    add_outlooks(page)
    points = list(race.points.all())
    # Once for each point that is chosen: for every row, these would be most of the page's time.
    options = {
        chosen: render_to_string("parts/point_options.html", {"points": points, "chosen": chosen})
        for chosen in {clip.point_id for clip in page}
    }
    for clip in page:
        clip.point_options = options[clip.point_id]
    return footage_page(
        request,
        "footage/clips.html",
        page=page,
        query=query,
        state=state,
        state_label=STATES.get(state, gettext("No runner or point")),
        points=points,
        clips=clip_counts(race),
        status=model_status(race),
        folders=Counter(_unplaced(race).values()).most_common(_MAX_FOLDER_QUESTIONS),
    )


@race_view()
def clip_progress(request: RaceRequest, race: Race) -> HttpResponseBase:
    """The parts of the table that change by themselves, so that typing in it is not disturbed."""
    ids = re.findall(r"[0-9]{1,18}", request.GET.get("ids", ""))[:ROWS_PER_PAGE]
    rows = list(with_state(clip_results(race)).filter(pk__in=ids))
    add_outlooks(rows)
    response = race_page(
        request,
        "footage/progress.html",
        "clips",
        page=rows,
        clips=clip_counts(race),
        status=model_status(race),
    )
    if len(rows) < len(ids):
        # One has turned out to be a raw recording, so the whole table is out of date.
        response["HX-Trigger"] = "uploaded"
    return response


@race_view()
@require_POST
def match_clip(request: RaceRequest, race: Race, clip_id: int) -> HttpResponseBase:
    clip, form = get_object_or_404(race.clips, pk=clip_id, passage=None), MatchForm(request)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), content_type="text/plain")
    correct_clip(clip, {name: v for name, v in form.cleaned_data.items() if name in request.POST})
    if not request.htmx:
        return redirect(clip)
    return race_page(
        request, "footage/match.html", "clips", clip=clip_results(race).get(pk=clip.pk)
    )


@race_view()
@require_POST
def place_folder(request: RaceRequest, race: Race) -> HttpResponseBase:
    """Say which point a whole folder is, for its clips now and those still to come."""
    form = MatchForm(request)
    if not form.is_valid() or not (point := form.cleaned_data["point"]):
        messages.error(request, gettext("Choose a point for those clips."))
        return redirect("clips", race.pk)
    folder = form.cleaned_data["folder"]
    with transaction.atomic():
        if folder:
            point.folder_names = sorted({*point.folder_names, folder})
            point.save(update_fields=["folder_names"])
            match_clips(race, race.clips.filter(point=None))
        else:
            loose = [pk for pk, name in _unplaced(race).items() if not name]
            race.clips.filter(pk__in=loose).update(point=point, point_is_chosen=True)
        record(race, Kind.MATCH, codes.UNPLACED_FOLDER(), new=point.name)
        labels_changed(race)
    return redirect("clips", race.pk)


@race_view()
@require_POST
def control_jobs(request: RaceRequest, race: Race, clip_id: int | None = None) -> HttpResponseBase:
    """Retry or cancel one clip, or all of them."""
    jobs = race.jobs.filter(kind="embed")
    if clip_id is not None:
        jobs = get_object_or_404(race.clips, pk=clip_id).jobs.all()
    if request.POST.get("action") == "cancel":
        queue.cancel(jobs)
        # Training may have been holding back for these clips.
        labels_changed(race)
    else:
        queue.retry(jobs)
    return HttpResponseClientRefresh()
