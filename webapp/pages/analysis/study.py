from mimetypes import guess_type
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils import translation
from django.utils.http import content_disposition_header
from django.utils.translation import gettext

from ml.errors import InputError
from ml.regression.protocols import PROTOCOLS
from ml.study import tables
from webapp.analysis import studies
from webapp.analysis.embeddings import context_jobs
from webapp.analysis.models import Study
from webapp.analysis.status import job_state, model_status
from webapp.base.language.stored import translated
from webapp.jobs.models import PENDING
from webapp.pages.analysis.forms import StudyForm
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race


def _results(request: RaceRequest, study: Study) -> dict[str, Any]:
    protocols = {
        name: gettext(PROTOCOLS[name]) for name in study.results["provenance"]["protocols"]
    }
    protocol = request.GET.get("protocol", "")
    protocol = protocol if protocol in protocols else next(iter(protocols))
    for row in study.results["backbones"]:
        if "missing" in row:
            row["missing"] = translated(row["missing"])
    return {
        "protocols": protocols,
        "protocol": protocol,
        "verdict": tables.of_protocol(study.results, "verdicts", protocol)[0],
        "tables": tables.all_tables(study.results, protocol, "paper" in request.GET),
        "figures": {
            "crt-distribution.svg": gettext("How many clips there are of each race time"),
            f"growth-cumulative-{protocol}.svg": gettext("MAE up to each quartile"),
            f"growth-alone-{protocol}.svg": gettext("MAE in each quartile alone"),
        },
        "file_names": studies.file_names(study),
        "source": tables.provenance_line(study.results),
        "command": studies.command_line(study),
    }


@race_view()
def study(request: RaceRequest, race: Race) -> HttpResponseBase:
    action = request.POST.get("action")
    form = StudyForm(race, request.POST if action == "start" else None)
    if request.method == "POST" and not form.errors:
        try:
            if action == "start":
                studies.start_study(race, **form.cleaned_data)
            elif action == "cancel":
                studies.cancel_study(race)
            elif action == "resume":
                studies.resume_study(race)
        except InputError as error:
            messages.error(request, str(error))
        return redirect("study", race.pk)
    latest = Study.objects.filter(race=race).first()
    outlook, failure = job_state(race, "study")
    return race_page(
        request,
        "analysis/study.html",
        "report",
        form=form,
        status=model_status(race),
        study=latest,
        outlook=outlook,
        failure=failure,
        embeddings_due=context_jobs(race).filter(status__in=PENDING).count(),
        **(_results(request, latest) if latest and latest.results else {}),
    )


@race_view()
def study_file(request: RaceRequest, race: Race, file_name: str) -> HttpResponseBase:
    finished = Study.objects.filter(race=race).exclude(results={}).first()
    if finished is None:
        return redirect("study", race.pk)
    # The same files as the command writes.
    with translation.override(None):
        content = studies.file_content(finished, file_name, "paper" in request.GET)
    if content is None:
        raise Http404
    response = HttpResponse(content, guess_type(file_name)[0] or "application/octet-stream")
    response["Content-Disposition"] = content_disposition_header(True, file_name) or "attachment"
    return response
