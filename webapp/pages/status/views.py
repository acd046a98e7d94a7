"""The status page, retrying what it lists, and the page that stands in during an outage."""

import sys
from datetime import timedelta

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext, ngettext
from django.views import defaults
from django.views.decorators.http import require_POST

from ml.errors import InputError
from webapp.accounts.access import teams_of
from webapp.accounts.first_account import first_team
from webapp.accounts.models import Role
from webapp.actions import operations as actions
from webapp.footage.uploads import unstored
from webapp.jobs.clock import database_now
from webapp.jobs.models import Job
from webapp.jobs.transient_errors import transient_cause
from webapp.races.access import RaceRequest, race_view, races_of
from webapp.races.models import Race
from webapp.status import health
from webapp.status.failures import failures_by_race, pauses
from webapp.status.problems import problems
from webapp.status.queues import queue_loads
from webapp.status.workers import worker_rows
from webapp.storage import disk

_API_UNAVAILABLE = "unavailable", "The database is busy or cannot be reached; try again shortly."
_API_FAULT = "server_error", "Something went wrong in Splitsight; its log has the cause."


def _is_operator(request: HttpRequest) -> bool:
    """Any owner can found a team, but the first went to whoever could read the server's output."""
    return teams_of(request, Role.OWNER).contains(first_team())


def status_page(request: HttpRequest) -> HttpResponse:
    if not teams_of(request, Role.VIEWER).exists():
        raise PermissionDenied(gettext("You are in no team. Ask an owner for an invitation."))
    is_operator = _is_operator(request)
    races, states, loads = races_of(request), health.states(), queue_loads()
    race_ids = set(races.values_list("pk", flat=True))
    # Host names map the operator's network.
    workers = worker_rows(race_ids, shows_hosts=is_operator)
    free_bytes = None if states["storage"] == health.FAILING else disk.free_bytes()
    held = [] if states["storage"] == health.OK else unstored()
    failures, yesterday = failures_by_race(races), timezone.now() - timedelta(days=1)
    context = {
        "is_operator": is_operator,
        "problems": problems(states, free_bytes, loads, workers),
        "date_to_confirm": health.are_deletions_held() and database_now().date(),
        "pauses": pauses(races),
        "held_upload_count": sum(upload.race_id in race_ids for upload in held),
        "loads": loads,
        "workers": workers,
        "free_bytes": free_bytes,
        "spare_bytes": disk.SPARE_BYTES,
        "failures": failures,
        "has_new_failures": any(each.latest_at and each.latest_at > yesterday for each in failures),
        "editable_ids": set(races_of(request, Role.EDITOR).values_list("pk", flat=True)),
    }
    return render(request, "status/status.html", context)


@require_POST
def confirm_date(request: HttpRequest) -> HttpResponseBase:
    if not _is_operator(request):
        raise PermissionDenied(gettext("Only whoever runs Splitsight can confirm the date."))
    try:
        actions.confirm_date(first_team(), request.POST.get("day", ""))
        messages.success(request, gettext("The date is confirmed, and deletions go on."))
    except InputError as error:
        messages.error(request, str(error))
    return redirect("status")


@race_view()
@require_POST
def retry_jobs(request: RaceRequest, race: Race) -> HttpResponseBase:
    """One job, or all of the race's failures. What somebody cancelled stays so, unless named."""
    if (job_id := request.POST.get("job")) is None:
        jobs = race.jobs.filter(status=Job.Status.FAILED)
    else:
        jobs = race.jobs.filter(pk=job_id[:18] if job_id.isdecimal() else 0)
    count = actions.retry_jobs(race, jobs)
    outcome = ngettext(
        "{count} job will be tried again.", "{count} jobs will be tried again.", count
    )
    messages.success(request, outcome.format(count=count))
    back = request.POST.get("next", "")
    is_own_page = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    return redirect(back if is_own_page else "status")


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the error. Reading the session would fail again."""
    trouble = transient_cause(sys.exception())
    if request.path.startswith("/api/"):
        code, sentence = _API_UNAVAILABLE if trouble else _API_FAULT
        response: HttpResponse = JsonResponse(
            {"code": code, "message": sentence, "problems": {}}, status=500
        )
    elif trouble:
        response = HttpResponse(render_to_string("status/unavailable.html", {"trouble": trouble}))
    else:
        return defaults.server_error(request)
    if trouble:
        response.status_code, response["Retry-After"] = 503, "5"
    return response
