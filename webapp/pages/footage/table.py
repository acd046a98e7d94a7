"""The table of a race's clips, where they are dropped in and corrected."""

import json
import re
from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import F, Q
from django.http import HttpResponseBadRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.utils.translation import gettext
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from ml.errors import InputError
from webapp.actions import footage
from webapp.analysis.results import clip_results
from webapp.analysis.status import model_status
from webapp.base.paging import ROWS_PER_PAGE, page_by_ids, search_text
from webapp.footage.stages import STATES, UNMATCHED, add_outlooks, clip_counts, with_state
from webapp.jobs import queue
from webapp.pages.based_on import BasedOnForm
from webapp.pages.footage.clip import show_clip
from webapp.pages.footage.frame import footage_page, refusal_as_message
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.bulk import plain_rows
from webapp.races.models import BIB_LENGTH, Race
from webapp.races.search import folded, runners_named

_MAX_FOLDER_QUESTIONS = 10


class MatchForm(BasedOnForm):
    bib = forms.CharField(max_length=BIB_LENGTH, required=False)
    folder = forms.CharField(required=False, strip=False)

    def __init__(self, request: RaceRequest) -> None:
        super().__init__(request.POST)
        self.fields["point"] = forms.ModelChoiceField(request.race.points.all(), required=False)

    def wanted(self) -> dict[str, Any]:
        """The table sends one field at a time. One that came without its first value counts."""
        changed = self.changed_data
        return {
            name: self.cleaned_data[name]
            for name in ("bib", "point")
            if name in self.data and (name in changed or f"initial-{name}" not in self.data)
        }


def _named(race: Race, query: str) -> Q:
    """Neither database ignores accents in a file's name, so those are compared here."""
    wanted, names = folded(query), plain_rows(race.event.recordings.all(), "pk", "name")
    return Q(recording__in=[pk for pk, name in names if wanted in folded(name)])


@race_view()
def clip_table(request: RaceRequest, race: Race) -> HttpResponseBase:
    clips = race.clips.order_by("recording__name", "track__start_frame", "pk")
    query, state = search_text(request), request.GET.get("state", "")
    if query:
        clips = clips.filter(
            Q(bib__iexact=query) | runners_named(query, via="runner__") | _named(race, query)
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
        answered_folders=[(folder, point) for point in points for folder in point.folder_names],
        clips=clip_counts(race),
        status=model_status(race),
        folders=Counter(footage.unplaced_folders(race).values()).most_common(_MAX_FOLDER_QUESTIONS),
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
    clip, form = get_object_or_404(race.clips, pk=clip_id), MatchForm(request)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), content_type="text/plain")
    wanted = form.wanted()
    form.saved_by(lambda _, based_on: footage.correct_clip(clip, wanted, based_on))
    refusal = " ".join(str(error) for errors in form.errors.values() for error in errors)
    if request.htmx:
        row = get_object_or_404(clip_results(race), pk=clip.pk)
        again = {name: request.POST[name] for name in wanted}
        return race_page(
            request,
            "footage/match.html",
            "clips",
            clip=row,
            refusal=refusal,
            again=json.dumps(again),
        )
    if not refusal:
        return redirect(clip)
    messages.error(request, refusal)
    return show_clip(request, clip.pk, **wanted)


@race_view()
@require_POST
def place_folder(request: RaceRequest, race: Race) -> HttpResponseBase:
    form = MatchForm(request)
    with refusal_as_message(request):
        if not form.is_valid() or not (point := form.cleaned_data["point"]):
            raise InputError(gettext("Choose a point for those clips."))
        act = footage.withdraw_folder if "undo" in request.POST else footage.place_folder
        act(form.cleaned_data["folder"], point)
    return redirect("clips", race.pk)


@race_view()
@require_POST
def control_jobs(request: RaceRequest, race: Race, clip_id: int | None = None) -> HttpResponseBase:
    """Retry or cancel one clip, or all of them."""
    jobs = race.jobs.filter(kind="embed")
    if clip_id is not None:
        jobs = get_object_or_404(race.clips, pk=clip_id).jobs.all()
    if request.POST.get("action") == "cancel":
        footage.cancel_clips(race, jobs)
    else:
        queue.retry(jobs)
    return HttpResponseClientRefresh()
