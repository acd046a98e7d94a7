from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ml.recipe import DETECTOR_FILES
from webapp.accounts.models import Role
from webapp.analysis.status import model_status
from webapp.jobs.queue import enqueue
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race


@race_view()
def report(request: RaceRequest, race: Race) -> HttpResponseBase:
    status = model_status(race)
    evaluation = status.model.report.evaluation if status.model else None
    quartiles = evaluation and list(
        zip(evaluation["model"]["quartiles"], evaluation["point_median"]["quartiles"], strict=True)
    )
    return race_page(
        request,
        "analysis/report.html",
        "report",
        status=status,
        evaluation=evaluation,
        quartiles=quartiles,
    )


@race_view()
@require_POST
def train_again(request: RaceRequest, race: Race) -> HttpResponseBase:
    enqueue("train", race.pk)
    return redirect("report", race.pk)


@race_view(write=Role.OWNER)
@require_POST
def switch_weights(request: RaceRequest, race: Race) -> HttpResponseBase:
    if (weight_set := request.POST.get("weights")) in DETECTOR_FILES:
        enqueue("switch_weights", race.pk, arguments={"weight_set": weight_set})
    return redirect(race)
