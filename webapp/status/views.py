"""The status page, and retrying what it lists."""

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Race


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
