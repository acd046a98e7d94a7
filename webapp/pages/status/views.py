"""The status page, retrying what it lists, and the page that stands in during an outage."""

import sys
from datetime import timedelta

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext, ngettext
from django.views import defaults
from django.views.decorators.http import require_POST

from webapp.accounts.access import teams_of
from webapp.accounts.first_account import first_team
from webapp.accounts.models import Role
from webapp.footage.uploads import unstored
from webapp.jobs import queue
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


def status_page(request: HttpRequest) -> HttpResponse:
    if not teams_of(request, Role.VIEWER).exists():
        raise PermissionDenied(gettext("You are in no team. Ask an owner for an invitation."))
    # Host names map the operator's network. Any owner can found a team, but only someone who
    # could read the server's output was given the first.
    is_operator = teams_of(request, Role.OWNER).contains(first_team())
    races, states, loads = races_of(request), health.states(), queue_loads()
    race_ids = set(races.values_list("pk", flat=True))
    workers = worker_rows(race_ids, shows_hosts=is_operator)
    free_bytes = None if states["storage"] == health.FAILING else disk.free_bytes()
    held = [] if states["storage"] == health.OK else unstored()
    failures, yesterday = failures_by_race(races), timezone.now() - timedelta(days=1)
    context = {
        "is_operator": is_operator,
        "problems": problems(states, free_bytes, loads, workers),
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


@race_view()
@require_POST
def retry_jobs(request: RaceRequest, race: Race) -> HttpResponseBase:
    """One job, or all of the race's failures. What somebody cancelled stays so, unless named."""
    if (job_id := request.POST.get("job")) is None:
        jobs = race.jobs.filter(status=Job.Status.FAILED)
    else:
        jobs = race.jobs.filter(pk=job_id[:18] if job_id.isdecimal() else 0)
    count = queue.retry(jobs)
    outcome = ngettext(
        "{count} job will be tried again.", "{count} jobs will be tried again.", count
    )
    messages.success(request, outcome.format(count=count))
    back = request.POST.get("next", "")
    is_own_page = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    return redirect(back if is_own_page else "status")


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the error. Reading the session would fail again."""
    if trouble := transient_cause(sys.exception()):
        page = render_to_string("status/unavailable.html", {"trouble": trouble})
        return HttpResponse(page, status=503, headers={"Retry-After": "5"})
    return defaults.server_error(request)
