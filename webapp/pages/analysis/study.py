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
from webapp.actions.studies import cancel_study, discard_study, resume_study, start_study
from webapp.analysis import studies
from webapp.analysis.embeddings import context_jobs
from webapp.analysis.models import Study
from webapp.analysis.status import job_state, model_status
from webapp.jobs.models import PENDING
from webapp.pages.analysis.forms import StudyForm
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race

_STEPS = {"cancel": cancel_study, "resume": resume_study, "discard": discard_study}


def _results(request: RaceRequest, study: Study) -> dict[str, Any]:
    results = studies.worded_results(study)
    protocols = {name: gettext(PROTOCOLS[name]) for name in results["provenance"]["protocols"]}
    protocol = request.GET.get("protocol", "")
    protocol = protocol if protocol in protocols else next(iter(protocols))
    file_names = studies.file_names(study)
    figures = {
        f"predicted-{protocol}.svg": gettext("Predicted against actual race time"),
        "crt-distribution.svg": gettext("How many clips there are of each race time"),
        f"growth-cumulative-{protocol}.svg": gettext("MAE up to each quartile"),
        f"growth-alone-{protocol}.svg": gettext("MAE in each quartile alone"),
    }
    return {
        "finished": study,
        "notes": results["notes"],
        "protocols": protocols,
        "protocol": protocol,
        "verdict": tables.of_protocol(results, "verdicts", protocol)[0],
        "tables": tables.all_tables(results, protocol, "paper" in request.GET),
        "figures": {name: text for name, text in figures.items() if name in file_names},
        "file_names": file_names,
        "source": tables.provenance_line(results),
        "command": studies.command_line(study),
    }


def _start(race: Race, form: StudyForm) -> None:
    asked = dict(form.cleaned_data)
    seen = {"unfinished": asked.pop("unfinished")}
    try:
        start_study(race, **asked, based_on=seen if "unfinished" in form.data else None)
    except InputError as error:
        form.add_error(None, str(error))


def _step(request: RaceRequest, unfinished: Study | None) -> None:
    step = _STEPS.get(request.POST.get("action", ""))
    if step and unfinished and request.POST.get("study") in (None, str(unfinished.pk)):
        step(unfinished)
    elif step:
        messages.warning(request, gettext("That study has since finished, or been replaced."))


@race_view()
def study(request: RaceRequest, race: Race) -> HttpResponseBase:
    form = StudyForm(race, request.POST if request.POST.get("action") == "start" else None)
    if form.is_valid():
        _start(race, form)
    unfinished = studies.unfinished_study(race)
    if request.method == "POST" and not form.errors:
        _step(request, unfinished)
        return redirect("study", race.pk)
    finished, status = studies.finished_study(race), model_status(race)
    outlook, failure = job_state(race, "study")
    return race_page(
        request,
        "analysis/study.html",
        "report",
        form=form,
        status=status,
        is_changing=(outlook or not status.has_enough) and not form.is_bound,
        unfinished=unfinished,
        outlook=outlook,
        failure=failure,
        embeddings_due=context_jobs(race).filter(status__in=PENDING).count(),
        **(_results(request, finished) if finished else {}),
    )


@race_view()
def study_file(request: RaceRequest, race: Race, file_name: str) -> HttpResponseBase:
    finished = studies.finished_study(race)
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
