from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ml.encoders.recipe import DETECTOR_FILES
from ml.errors import InputError
from webapp.accounts.models import Role
from webapp.actions import models
from webapp.actions.weights import choose_weights
from webapp.analysis.embeddings import context_jobs
from webapp.analysis.status import model_status, rivals, weights_status
from webapp.jobs.models import PENDING, Job
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race


@race_view()
def report(request: RaceRequest, race: Race) -> HttpResponseBase:
    status = model_status(race)
    context: dict[str, Any] = {"status": status}
    if scores := status.scores:
        main, protocols = scores.main, scores.evaluation["protocols"]
        own, median = main["model"], main["baselines"]["point_median"]
        scenery = context_jobs(race).filter(arguments__context="bg")
        context |= {
            "main": main,
            "rivals": rivals(main),
            "quartiles": list(zip(own["quartiles"], median["quartiles"], strict=True)),
            "by_runner": protocols.get("by_runner") if "forward" in protocols else None,
            "divisor_seconds": own["mae"] and own["mae_minutes"] * 60 / own["mae"],
            "scenery_due": scenery.filter(status__in=PENDING).exists(),
            "scenery_failure": scenery.filter(status=Job.Status.FAILED).first(),
        }
    if status.analysis and not status.analysis.recipe.value.has_scene:
        context["weights"] = weights_status(race)
    is_switching = "weights" in context and context["weights"].outlook
    is_waiting = status.outlook or context.get("scenery_due") or is_switching
    context["is_changing"] = is_waiting or not status.scores
    return race_page(request, "analysis/report.html", "report", **context)


@race_view()
@require_POST
def train_again(request: RaceRequest, race: Race) -> HttpResponseBase:
    models.train_again(race)
    return redirect("report", race.pk)


@race_view(write=Role.OWNER)
@require_POST
def switch_weights(request: RaceRequest, race: Race) -> HttpResponseBase:
    if (weight_set := request.POST.get("weights")) in DETECTOR_FILES:
        try:
            choose_weights(race, weight_set)
        except InputError as error:
            messages.error(request, str(error))
    return redirect("race_settings", race.pk)
