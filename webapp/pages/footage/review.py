"""Settling passages one after another, by keyboard."""

import re
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from ml.doubts import Doubt
from ml.errors import InputError
from webapp.actions import verdicts
from webapp.actions.core import Stale
from webapp.footage.models import Passage, Statement
from webapp.footage.progress import why_not_cut
from webapp.footage.scans import enqueue_for, race_passages
from webapp.footage.statements import VisitIds, last_verdict, race_statements
from webapp.footage.visits import visit_of_bib
from webapp.jobs.kinds import URGENT
from webapp.jobs.models import Job
from webapp.jobs.queue import hurry
from webapp.pages.footage.frame import footage_page
from webapp.pages.footage.review_queue import claim, claim_next, is_anothers, queue_after
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Race, RecordingPoint, Runner

# Previews are cut this far ahead of whoever is reviewing.
_CUT_AHEAD = 5
_UNDOS = 200
# Enter must not take a runner who has no chance from the passage that really is them.
_LEAST_MARKED_CHANCE = 0.3
# Nor may it give a runner the time of a passage that does not count.
_UNMARKED = (Doubt.REPEAT.code, Doubt.AT_START.code)


def _own_last(request: RaceRequest) -> Statement | None:
    """By browser, since two reviewers may share an account."""
    own = race_statements(request.race).filter(pk__in=request.session.get("verdicts", []))
    return own.select_related("runner", "point").last()


def _remember(request: RaceRequest, statement: Statement | None) -> None:
    if statement:
        request.session["verdicts"] = [*request.session.get("verdicts", []), statement.pk][-_UNDOS:]


def _number(request: RaceRequest, name: str) -> int | None:
    text = request.POST.get(name, "")
    return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else None


@race_view()
def next_passage(request: RaceRequest, race: Race) -> HttpResponseBase:
    """A POST undoes the verdict that it names, or else this browser's last."""
    last = _own_last(request)
    if request.method == "POST":
        if named := _number(request, "statement"):
            last = race_statements(race).filter(pk=named).first()
        if last:
            verdicts.withdraw(last)
        if last and last.passage_id:
            return redirect("passage", race.pk, last.passage_id)
        return redirect("review", race.pk)
    queue = queue_after(request)
    if passage_id := claim_next(request, queue):
        return redirect("passage", race.pk, passage_id)
    return footage_page(request, "footage/reviewed.html", last=last, others=queue)


@race_view()
@require_POST
def withdraw_statement(request: RaceRequest, race: Race, statement_id: int) -> HttpResponseBase:
    statement = get_object_or_404(race_statements(race), pk=statement_id)
    verdicts.withdraw(statement)
    messages.success(request, gettext("That is withdrawn."))
    if camera_id := statement.recording.camera_id:
        return redirect("camera", race.pk, camera_id)
    return redirect("recordings", race.pk)


@race_view()
def passage_page(request: RaceRequest, race: Race, passage_id: int) -> HttpResponseBase:
    own = race_passages(race).select_related("track")
    passage, refused = get_object_or_404(own, pk=passage_id), None
    upcoming = queue_after(request, passage.pk)
    if request.method == "POST":
        try:
            return _act(request, passage, upcoming)
        except InputError as error:
            messages.error(request, str(error))
            passage, refused = get_object_or_404(own, pk=passage_id), error
    is_own = claim(request, passage.pk)
    soon = [passage.pk, *upcoming[:_CUT_AHEAD]]
    hurry(Job.objects.filter(kind="cut_passage", arguments__passage__in=soon))
    page = footage_page(
        request,
        "footage/passage.html",
        passage=passage,
        verdict=last_verdict(passage),
        video_split=passage.statements.filter(kind=Statement.Kind.SPLIT, waits_for="").first(),
        is_anothers=not is_own,
        why_not_cut=why_not_cut(passage),
        candidates=_candidates(passage, request.POST.get("visit")),
        typed=request.POST.get("bib", ""),
        next_id=next((pk for pk in upcoming if not is_anothers(request, pk)), None),
        last=_own_last(request),
    )
    page.status_code = 409 if isinstance(refused, Stale) else 200
    return page


def _candidates(passage: Passage, refused_visit: str | None) -> list[dict[str, Any]]:
    """A passage's own runner comes first and is marked, so that Enter changes nothing."""
    rows, clip = list(passage.candidates), passage.clip
    current = [clip.runner_id, clip.point_id] if clip and clip.runner_id else None
    if current:
        own = next((row for row in rows if row[:2] == current), [*current, None, None])
        rows = [own, *(row for row in rows if row is not own)]
    is_open = not passage.verdict and passage.doubt not in _UNMARKED
    is_likely = rows and is_open and rows[0][2] >= _LEAST_MARKED_CHANCE
    marked = refused_visit or ("{}:{}".format(*rows[0]) if current or is_likely else "")
    runner_ids = [row[0] for row in rows]
    runners = Runner.objects.select_related("race").in_bulk(runner_ids)
    points = RecordingPoint.objects.in_bulk([row[1] for row in rows])
    elsewhere = Passage.objects.filter(clip__runner__in=runner_ids).exclude(pk=passage.pk)
    pictures = dict(elsewhere.exclude(track__still="").values_list("clip__runner", "track"))
    return [
        {
            "runner": runners[runner_id],
            "point": points[point_id],
            "is_marked": marked == f"{runner_id}:{point_id}",
            "percent": None if chance is None else round(100 * chance),
            "late_seconds": late_seconds,
            "pictured_track_id": pictures.get(runner_id),
        }
        for runner_id, point_id, chance, late_seconds in rows
        if runner_id in runners and point_id in points
    ]


def _act(request: RaceRequest, passage: Passage, upcoming: list[int]) -> HttpResponseBase:
    race, action = request.race, request.POST.get("action")
    user_id, based_on = request.user.pk, _number(request, "based_on")
    if action == "clock":
        meant = _chosen_visit(request, passage)
        _remember(request, verdicts.set_clock_from(passage, user_id, based_on, meant))
        return redirect("camera", race.pk, verdicts.camera_of(passage).pk)
    if action == "cut":
        enqueue_for("cut_passage", passage.scan, URGENT, passage=passage.pk)
        return redirect("passage", race.pk, passage.pk)
    if action == "reopen":
        _remember(request, verdicts.reopen(passage, user_id, based_on))
        return redirect("passage", race.pk, passage.pk)
    if action == "nobody":
        _remember(request, verdicts.mark_not_a_runner(passage, user_id, based_on))
    elif visit := _chosen_visit(request, passage):
        _remember(request, verdicts.confirm(passage, *visit, user_id, based_on))
    else:
        raise InputError(gettext("Type the bib, or mark the passage as not a runner."))
    if next_id := claim_next(request, upcoming):
        return redirect("passage", race.pk, next_id)
    return redirect("review", race.pk)


def _chosen_visit(request: RaceRequest, passage: Passage) -> VisitIds | None:
    """A typed bib counts before the candidate that is marked."""
    if typed := request.POST.get("bib", "").strip():
        due = visit_of_bib(passage, verdicts.camera_of(passage), request.race, typed)
        return due.visit.runner, due.point_id
    if marked := re.fullmatch(r"([0-9]{1,18}):([0-9]{1,18})", request.POST.get("visit", "")):
        return int(marked[1]), int(marked[2])
    return None
