"""Training a team's model on several races, and finding the model that a race borrows."""

from contextlib import suppress

import numpy as np

from ml.errors import InputError
from ml.language import gettext
from ml.progress import Progress
from ml.regression.curve import evenly
from ml.regression.estimate import Estimator
from ml.regression.fitting import DEFAULT
from ml.study.training import fit_races
from webapp.actions.core import team_action
from webapp.actions.team_models import add_model, teaching_recipe
from webapp.analysis import team_models, versions
from webapp.analysis.embeddings import embedding_ids, stored_vectors
from webapp.analysis.models import Analysis, Model, unpacked
from webapp.analysis.timing import is_live
from webapp.jobs.models import Job
from webapp.races.arrays import race_arrays
from webapp.races.models import Race
from workers.claims import saving_results
from workers.tasks.datasets import labelled_rows, stored_dataset

_TRIED_CLIPS = 32
# A model fits a race if this share of its clips is in range.
_FITTING_SHARE = 0.5
# Shares that differ by less than this are a tie, so that one more clip seldom changes the choice.
_SHARE_STEP = 0.25


def train_team_model(job: Job, progress: Progress) -> None:
    team_id, ids = job.race.event.team_id, job.arguments["races"]
    races = list(Race.objects.filter(pk__in=ids, event__team=team_id).order_by("pk"))
    if len(races) < len(ids):
        raise InputError(gettext("One of the races has been deleted."))
    recipe = teaching_recipe(races)
    datasets = [stored_dataset(race, labelled_rows(race, recipe), recipe, ["sb"]) for race in races]
    model = fit_races(datasets, start_seconds=team_models.start_seconds(races), progress=progress)
    with team_action(team_id), saving_results(job):
        add_model(team_id, job.arguments["name"], model)


def fitting_model(analysis: Analysis, own: Model | None) -> Model | None:
    """The model of the team that has most of the race's clips in range, if the race may want one.

    It may while it has no model of its own, and while it runs: its own then has to predict hours
    that it has never seen.
    """
    race, pinned = analysis.race, analysis.pinned_model_id
    if Model.objects.filter(pk=pinned or 0, recipe=analysis.recipe_id).exists():
        return None
    if own and not (own.regressor == DEFAULT and is_live(analysis, race_arrays(race))):
        return None
    if not (candidates := team_models.candidates(race, analysis.recipe_id)):
        return None
    if not (clip_ids := sorted(embedding_ids(race, analysis.recipe_id, "sb"))):
        return None
    tried = [clip_ids[row] for row in evenly(len(clip_ids), _TRIED_CLIPS)]
    vectors = stored_vectors(race, analysis.recipe_id, ["sb"], tried)
    shares = {}
    for model in candidates:
        # Its race or its team may have deleted it, or one of these clips, meanwhile.
        with suppress(Model.DoesNotExist, InputError):
            arrays = unpacked(Model.objects.values_list("arrays", flat=True).get(pk=model.pk))
            in_range = ~Estimator.from_arrays(arrays).read(vectors).out_of_range
            share = 0 if team_models.starts_at_another_hour(model, race) else np.mean(in_range)
            # Drawn runners are no stand-in for real ones, even with a warning.
            is_stand_in = own is None and (race.is_simulated or not model.is_simulated)
            if share >= _FITTING_SHARE or is_stand_in:
                shares[model] = share // _SHARE_STEP
    return max(shares, key=shares.__getitem__, default=None)


def settle_borrowing(race: Race, fitting: Model | None, own: Model | None) -> None:
    """Inside an action. The race's own model takes over unless the other is clearly better."""
    if fitting and own:
        # While too few clips can compare them, the model that has seen a whole race stays.
        with suppress(InputError):
            compared = versions.compare(race, own, fitting)
            if compared["better"] == own or not compared["lead"]["clear"]:
                fitting = None
    standing = versions.locked(Model.objects.filter(pk=fitting.pk if fitting else 0))
    Analysis.objects.filter(race=race).update(borrowed_model=standing[0] if standing else None)
