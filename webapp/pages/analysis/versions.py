from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.accounts.models import Role
from webapp.actions import models
from webapp.analysis import team_models
from webapp.analysis import versions as model_versions
from webapp.analysis.scores import Scores, mean_errors, reports_of
from webapp.analysis.status import model_status
from webapp.pages.analysis.forms import TrainingForm
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race


def _pin(request: RaceRequest, race: Race) -> None:
    chosen, seen = request.POST.get("pin"), request.POST.get("pinned")
    model = None if chosen is None else model_versions.usable_model(race, chosen)
    seen_id = int(seen[:18]) if seen and seen.isdecimal() else None
    models.pin(race, model, None if seen is None else {"pinned_model_id": seen_id})


def _comparison(race: Race, chosen: list[str]) -> dict[str, Any]:
    if len(set(chosen)) != 2:
        raise InputError(gettext("Tick two versions to compare."))
    pair = [model_versions.usable_model(race, each) for each in dict.fromkeys(chosen)]
    return model_versions.compare(race, *pair)


@race_view(write=Role.OWNER)
def versions(request: RaceRequest, race: Race) -> HttpResponseBase:
    status, comparison, chosen = model_status(race), None, request.GET.getlist("compare")
    is_pinning = bool({"pin", "unpin"} & request.POST.keys())
    typed = request.POST if request.method == "POST" and not is_pinning else None
    form = TrainingForm(typed, initial=vars(status.analysis) if status.analysis else None)
    try:
        if is_pinning:
            _pin(request, race)
        elif chosen:
            comparison = _comparison(race, chosen)
    except InputError as error:
        messages.error(request, str(error))
    if is_pinning or form.saved_by(partial(models.choose_training, race)):
        return redirect("model_versions", race.pk)
    own = reports_of(race).select_related("model__race__event").defer("model__arrays")
    reports = list(own.order_by("-model__pk"))
    errors = mean_errors(race, reports)
    return race_page(
        request,
        "analysis/versions.html",
        "report",
        analysis=status.analysis,
        status=status,
        is_changing=status.outlook and not form.is_bound,
        versions=[(report, *errors.get(report.model_id, (0, None))) for report in reports],
        elsewhere=[Scores(each, None) for each in model_versions.other_races_reports(race)],
        of_team=team_models.of_team(race.event.team_id),
        chosen=chosen,
        comparison=comparison,
        kept_versions=model_versions.KEPT_VERSIONS,
        form=form,
    )


@race_view()
def download(request: RaceRequest, race: Race, model_id: int) -> HttpResponseBase:
    model = get_object_or_404(race.fitted_models.defer("arrays"), pk=model_id)
    try:
        return team_models.attachment(model)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("model_versions", race.pk)
