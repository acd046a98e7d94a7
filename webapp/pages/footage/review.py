"""Settling passages one after another, by keyboard."""

import re
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions import verdicts
from webapp.footage.models import Passage
from webapp.footage.progress import why_not_cut
from webapp.footage.scans import enqueue_for, race_passages, to_review
from webapp.jobs.kinds import URGENT
from webapp.jobs.models import Job
from webapp.pages.footage.frame import footage_page
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Race, RecordingPoint, Runner

# Previews are cut this far ahead of whoever is reviewing.
_CUT_AHEAD = 5


def _queue_after(race: Race, passage_id: int) -> list[int]:
    """The passages to review, from the one after this round to the one before."""
    waiting = list(to_review(race).order_by("pk").values_list("pk", flat=True))
    return [pk for pk in waiting if pk > passage_id] + [pk for pk in waiting if pk < passage_id]


def _last_decided(request: RaceRequest) -> Passage | None:
    own = race_passages(request.race).filter(decided_by=request.user.pk)
    return own.filter(verdict__in=Passage.BY_A_PERSON).order_by("-decided_at").first()


@race_view()
def next_passage(request: RaceRequest, race: Race) -> HttpResponseBase:
    """A POST undoes the user's latest decision."""
    last = _last_decided(request)
    if request.method == "POST" and last:
        verdicts.reopen(last)
        return redirect("passage", race.pk, last.pk)
    if waiting := _queue_after(race, 0):
        return redirect("passage", race.pk, waiting[0])
    return footage_page(request, "footage/reviewed.html", last=last)


@race_view()
def passage_page(request: RaceRequest, race: Race, passage_id: int) -> HttpResponseBase:
    passage = get_object_or_404(race_passages(race).select_related("track"), pk=passage_id)
    upcoming = _queue_after(race, passage.pk)
    if request.method == "POST":
        try:
            return _act(request, passage, upcoming)
        except InputError as error:
            messages.error(request, str(error))
            return redirect("passage", race.pk, passage.pk)
    cuts = Job.objects.filter(kind="cut_passage", status=Job.Status.WAITING, priority__gt=URGENT)
    cuts.filter(arguments__passage__in=[passage.pk, *upcoming[:_CUT_AHEAD]]).update(priority=URGENT)
    return footage_page(
        request,
        "footage/passage.html",
        passage=passage,
        why_not_cut=why_not_cut(passage),
        candidates=_candidates(passage),
        next_id=next(iter(upcoming), None),
        last=_last_decided(request),
    )


def _candidates(passage: Passage) -> list[dict[str, Any]]:
    runner_ids = [row[0] for row in passage.candidates]
    runners = Runner.objects.select_related("race").in_bulk(runner_ids)
    points = RecordingPoint.objects.in_bulk([row[1] for row in passage.candidates])
    elsewhere = Passage.objects.filter(clip__runner__in=runner_ids).exclude(pk=passage.pk)
    pictures = dict(elsewhere.exclude(track__still="").values_list("clip__runner", "track"))
    return [
        {
            "runner": runners[runner_id],
            "point": points[point_id],
            "percent": round(100 * chance),
            "late_seconds": late_seconds,
            "pictured_track_id": pictures.get(runner_id),
        }
        for runner_id, point_id, chance, late_seconds in passage.candidates
        if runner_id in runners and point_id in points
    ]


def _act(request: RaceRequest, passage: Passage, upcoming: list[int]) -> HttpResponseBase:
    race, action = request.race, request.POST.get("action")
    if action == "clock":
        verdicts.set_clock_from(passage)
        return redirect("camera", race.pk, verdicts.camera_of(passage).pk)
    if action == "cut":
        enqueue_for("cut_passage", passage.scan, URGENT, passage=passage.pk)
        return redirect("passage", race.pk, passage.pk)
    if action == "reopen":
        verdicts.reopen(passage)
        return redirect("passage", race.pk, passage.pk)
    if action == "nobody":
        verdicts.mark_not_a_runner(passage, request.user.pk)
    else:
        verdicts.confirm(passage, *_chosen_visit(request, passage), request.user.pk)
    return redirect("passage", race.pk, upcoming[0]) if upcoming else redirect("review", race.pk)


def _chosen_visit(request: RaceRequest, passage: Passage) -> tuple[int, int]:
    """A runner's id and a point's. A typed bib counts before the candidate that is marked."""
    if typed := request.POST.get("bib", "").strip():
        due = verdicts.visit_of_bib(passage, request.race, typed)
        return due.visit.runner, due.point_id
    if marked := re.fullmatch(r"([0-9]{1,18}):([0-9]{1,18})", request.POST.get("visit", "")):
        return int(marked[1]), int(marked[2])
    raise InputError(gettext("Type the bib, or mark the passage as not a runner."))
