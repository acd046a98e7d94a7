from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.accounts.models import Role
from webapp.analysis import versions as model_versions
from webapp.analysis.models import Analysis
from webapp.analysis.status import model_status
from webapp.pages.analysis.forms import TrainingForm
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race


def _change(request: RaceRequest, race: Race) -> None:
    if "pin" in request.POST:
        model_versions.pin(race, model_versions.usable_model(race, request.POST["pin"]))
    elif "unpin" in request.POST:
        model_versions.unpin(race)
    elif (form := TrainingForm(request.POST)).is_valid():
        model_versions.choose_training(race, **form.cleaned_data)


@race_view(write=Role.OWNER)
def versions(request: RaceRequest, race: Race) -> HttpResponseBase:
    analysis, comparison = Analysis.objects.filter(race=race).first(), None
    chosen = request.GET.getlist("compare")
    try:
        if request.method == "POST":
            _change(request, race)
        elif analysis and chosen:
            if len(set(chosen)) != 2:
                raise InputError(gettext("Tick two versions to compare."))
            models = [model_versions.usable_model(race, each) for each in dict.fromkeys(chosen)]
            comparison = model_versions.compare(analysis, *models)
    except InputError as error:
        messages.error(request, str(error))
    if request.method == "POST":
        return redirect("model_versions", race.pk)
    reports = race.reports.select_related("model__race").defer("model__arrays")
    return race_page(
        request,
        "analysis/versions.html",
        "report",
        analysis=analysis,
        status=model_status(race),
        reports=reports.order_by("-model__pk"),
        elsewhere=model_versions.other_races_reports(race),
        chosen=chosen,
        comparison=comparison,
        kept_versions=model_versions.KEPT_VERSIONS,
        form=TrainingForm(initial=vars(analysis) if analysis else None),
    )
