"""Where a race's model and weights stand, for the pages to say."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.utils.translation import gettext

from ml.encoders.recipe import Recipe, recipe_on_disk
from ml.regression.baselines import BASELINES
from ml.regression.evaluation import LEAST_CLIPS, LEAST_RUNNERS
from webapp.analysis import team_models
from webapp.analysis.models import Analysis, Model
from webapp.analysis.results import training_clips
from webapp.analysis.scores import Scores, reports_of, scores_of
from webapp.footage.weight_folders import weight_folders
from webapp.jobs.models import Job
from webapp.jobs.outlook import Outlook, outlooks
from webapp.races.models import Race


@dataclass(frozen=True)
class ModelStatus:
    race: Race
    analysis: Analysis | None
    clips_needed: int
    runners_needed: int
    # While training is due or running.
    outlook: Outlook | None = None
    failure: str = ""

    @property
    def has_enough(self) -> bool:
        return not self.clips_needed and not self.runners_needed

    @property
    def model(self) -> Model | None:
        return self.analysis.model if self.analysis else None

    @cached_property
    def scores(self) -> Scores | None:
        """None too while this race has too few labels to test the model."""
        report = self.model and reports_of(self.race).filter(model=self.model).first()
        return scores_of(self.race, report) if report else None

    @property
    def is_borrowing(self) -> bool:
        own = self.analysis
        return bool(own and self.model and not own.is_pinned and self.model.race_id != self.race.pk)

    @property
    def starts_at_another_hour(self) -> bool:
        return self.model is not None and team_models.starts_at_another_hour(self.model, self.race)

    @property
    def waiting_pin(self) -> Model | None:
        """A pinned model that has another recipe than the race's now."""
        own = self.analysis
        if own is None or own.is_pinned or own.pinned_model_id is None:
            return None
        return Model.objects.filter(pk=own.pinned_model_id).defer("arrays").first()


def shortfall(race: Race, analysis: Analysis | None) -> tuple[int, int]:
    """How many more labelled clips, and runners among them, training needs."""
    if analysis is None:
        return LEAST_CLIPS, LEAST_RUNNERS
    # Counting stops at what is needed, so that a large race costs no more.
    runners = training_clips(race, analysis.recipe).order_by().values_list("runner")
    return (
        LEAST_CLIPS - len(runners[:LEAST_CLIPS]),
        LEAST_RUNNERS - len(runners.distinct()[:LEAST_RUNNERS]),
    )


def job_state(race: Race, kind: str) -> tuple[Outlook | None, str]:
    job = race.jobs.filter(kind=kind).first()
    if job and job.is_pending:
        return outlooks([job.pk]).get(job.pk), ""
    return None, job.reason if job and job.status == Job.Status.FAILED else ""


def model_status(race: Race) -> ModelStatus:
    rows = Analysis.objects.select_related("recipe", "model__race__event").defer("model__arrays")
    analysis = rows.filter(race=race).first()
    needed = shortfall(race, analysis)
    # A pinned or borrowed model predicts in the training job too, however few clips are labelled.
    has_work = not any(needed) or (analysis and analysis.model_id)
    outlook, failure = job_state(race, "train") if has_work else (None, "")
    return ModelStatus(race, analysis, *needed, outlook, failure)


def rivals(results: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """The name and errors of everything that one protocol's results set the model beside."""
    found = {gettext(name): results["baselines"].get(key) for key, name in BASELINES.items()}
    found[gettext("The paper's MLP")] = results.get("mlp")
    return [(name, scores) for name, scores in found.items() if scores]


@dataclass(frozen=True)
class WeightsStatus:
    race: Race
    recipe: Recipe | None
    # The paper's weights are on disk, and are not the ones that the race uses.
    paper_is_ready: bool
    outlook: Outlook | None
    failure: str

    @property
    def has_footage(self) -> bool:
        return has_footage(self.race)


def has_footage(race: Race) -> bool:
    """Whether every clip can be embedded again."""
    return not race.clips.filter(recording__file="").exists()


def weights_status(race: Race) -> WeightsStatus:
    analysis = Analysis.objects.select_related("recipe").filter(race=race).first()
    recipe = analysis.recipe.value if analysis else None
    paper = recipe and recipe_on_disk("i3d", recipe.flow, weight_folders())
    paper_is_ready = bool(recipe and paper and replace(paper, version=recipe.version) != recipe)
    return WeightsStatus(race, recipe, paper_is_ready, *job_state(race, "switch_weights"))
