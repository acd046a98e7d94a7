"""The page of a team's own models, and any model as a file."""

from pathlib import PurePath
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext, gettext_lazy

from ml.errors import InputError
from ml.regression.model_file import MOST_BYTES
from webapp.accounts.access import require_role
from webapp.accounts.models import Role, Team
from webapp.actions import team_models as actions
from webapp.analysis import team_models
from webapp.analysis.models import Analysis, Model
from webapp.jobs.outlook import outlooks
from webapp.races.access import role_needed
from webapp.races.models import NAME_LENGTH, Race


class _Races(forms.ModelMultipleChoiceField):
    def label_from_instance(self, race: Any) -> str:
        return race.full_name


class TrainingForm(forms.Form):
    races = _Races(
        Race.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={
            "required": gettext_lazy("Tick the races to learn from."),
            "invalid_choice": gettext_lazy("One of the races has been deleted."),
        },
    )
    name = forms.CharField(max_length=NAME_LENGTH, required=False)

    def __init__(self, team: Team, *args: Any) -> None:
        super().__init__(*args)
        field: Any = self.fields["races"]
        trained = Race.objects.filter(event__team=team, fitted_models__isnull=False)
        field.queryset = trained.distinct().select_related("event").order_by("-pk")


def _team(request: HttpRequest, team_id: int) -> tuple[Team, Role]:
    role = require_role(request, team_id, role_needed(request, Role.VIEWER, Role.OWNER))
    return Team.objects.get(pk=team_id), role


def _change(request: HttpRequest, team: Team, form: TrainingForm) -> bool:
    """Whether it was done. If not, the form says why."""
    if form.is_bound:
        if not form.is_valid():
            return False
        actions.train_team_model(team, **form.cleaned_data)
    elif (job_id := request.POST.get("drop", "")).isdecimal():
        actions.drop_training(team, int(job_id[:18]))
    elif file := request.FILES.get("file"):
        name = request.POST.get("name") or PurePath(file.name or "").stem
        model = actions.upload_model(team, name, file.read(MOST_BYTES + 1))
        messages.success(request, gettext("The team has the model {name}.").format(name=model.name))
    else:
        raise InputError(gettext("Choose a model file first."))
    return True


def _starts(model: Model) -> str:
    return ", ".join(f"{s // 3600:02}:{s // 60 % 60:02}" for s in model.card["start_seconds"])


def model_list(request: HttpRequest, team_id: int) -> HttpResponseBase:
    team, role = _team(request, team_id)
    form = TrainingForm(team, request.POST if "train" in request.POST else None)
    try:
        if request.method == "POST" and _change(request, team, form):
            return redirect("team_models", team.pk)
    except InputError as error:
        if not form.is_bound:
            messages.error(request, str(error))
            return redirect("team_models", team.pk)
        form.add_error("races", str(error))
    users = list(Analysis.objects.filter(model__team=team).select_related("race__event"))
    jobs = list(actions.trainings(team.pk))
    pending = outlooks(job.pk for job in jobs if job.is_pending)
    context = {
        "team": team,
        "is_owner": role == Role.OWNER,
        "form": form,
        "models": [
            (model, _starts(model), [each.race for each in users if each.model_id == model.pk])
            for model in team_models.of_team(team.pk).select_related("recipe")
        ],
        "trainings": [(job, pending.get(job.pk)) for job in jobs],
        "is_changing": bool(pending),
    }
    return render(request, "analysis/team_models.html", context)


def download(request: HttpRequest, team_id: int, team_model_id: int) -> HttpResponseBase:
    team, _ = _team(request, team_id)
    model = get_object_or_404(team_models.of_team(team.pk), pk=team_model_id)
    try:
        return team_models.attachment(model)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("team_models", team.pk)


def delete(request: HttpRequest, team_id: int, team_model_id: int) -> HttpResponseBase:
    team, _ = _team(request, team_id)
    model = get_object_or_404(team_models.of_team(team.pk), pk=team_model_id)
    if request.method == "POST":
        actions.delete_team_model(team, model)
    return redirect("team_models", team.pk)


urlpatterns = [
    path("", model_list, name="team_models"),
    path("<int:team_model_id>/file/", download, name="team_model_file"),
    path("<int:team_model_id>/delete/", delete, name="delete_team_model"),
]
