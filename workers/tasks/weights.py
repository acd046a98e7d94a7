"""Which weights a race is embedded with."""

from dataclasses import asdict, replace
from typing import Any

from django.conf import settings

from ml.encoders.pipeline import Pipeline, load_pipeline
from ml.encoders.recipe import VERSION, obtain_recipe
from ml.language import gettext
from ml.progress import Progress
from webapp.actions.core import event_action
from webapp.actions.weights import advance_move, begin_analysis
from webapp.analysis.models import Analysis, Recipe
from webapp.footage.weight_folders import weight_folders
from webapp.jobs.models import Job
from webapp.races.models import Race
from workers.claims import saving_results


def stored_recipe(progress: Progress, version: int = VERSION, **choices: Any) -> Recipe:
    """`choices` are those of `obtain_recipe`."""
    recipe = replace(obtain_recipe(weight_folders(), progress=progress, **choices), version=version)
    stored, _ = Recipe.objects.get_or_create(
        fingerprint=recipe.fingerprint, defaults={"settings": asdict(recipe)}
    )
    return stored


def race_pipeline(race: Race, progress: Progress) -> Pipeline:
    """A race takes the best weights that can be had for its first clip."""
    analysis = Analysis.objects.filter(race=race).first()
    if analysis is None:
        recipe = stored_recipe(progress, weight_set=settings.NEW_RACE_WEIGHT_SET)
        analysis = begin_analysis(race, recipe)
    progress(gettext("Loading the networks"), 0)
    return recipe_pipeline(analysis.recipe, progress)


def recipe_pipeline(recipe: Recipe, progress: Progress) -> Pipeline:
    return load_pipeline(recipe.value, weight_folders(), settings.DEVICE, progress=progress)


def switch_weights(job: Job, progress: Progress) -> None:
    weight_set, version = job.arguments["weight_set"], VERSION
    # Only an owner's choice changes what the race's predictions are read from.
    if unasked := Analysis.objects.filter(race=job.race).exclude(chosen_weights=weight_set).first():
        version = unasked.recipe.value.version
    recipe = stored_recipe(progress, version, weight_set=weight_set)
    with event_action(job.race.event_id), saving_results(job):
        advance_move(job.race, recipe)
