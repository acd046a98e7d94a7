"""A study as a job: embed what it lacks, fix its inputs as files, then work piece by piece."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ml.encoders.recipe import BACKBONES
from ml.errors import InputError
from ml.language import gettext
from ml.progress import Progress
from ml.study import dataset as files
from ml.study.labelling import labels_csv
from ml.study.plan import Plan, Settings, plan_study
from ml.study.summary import summarise
from ml.study.work import pieces, work
from ml.versions import library_versions
from webapp.actions.core import event_action
from webapp.analysis.embeddings import request_context
from webapp.analysis.models import Recipe, Study, StudyFile
from webapp.analysis.studies import (
    EMBEDDING_PRIORITY,
    EMBEDDINGS,
    LABELS,
    OTHER_RACE,
    unfinished_study,
)
from webapp.base.codes import source_of
from webapp.jobs.clock import database_now
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.jobs.turns import should_give_way
from workers.claims import saving_results
from workers.tasks.datasets import labelled_rows, stored_dataset
from workers.tasks.weights import stored_recipe

_LOOK_AGAIN_SECONDS = 5


def _other_backbones(study: Study, progress: Progress) -> list[Recipe]:
    if study.backbone_recipes is None:
        study.backbone_recipes, own = [], study.recipe.value
        for name in BACKBONES if study.wants_backbones else ():
            # Table II says which weights are missing, and where to get them.
            with suppress(InputError):
                if name != own.backbone:
                    recipe = stored_recipe(progress, backbone=name, flow=own.flow)
                    study.backbone_recipes.append(recipe.pk)
        Study.objects.filter(pk=study.pk).update(backbone_recipes=study.backbone_recipes)
    return list(Recipe.objects.filter(pk__in=study.backbone_recipes))


def _store_inputs(job: Job, study: Study, progress: Progress) -> bool:
    """False while embeddings are still to come."""
    wanted = {EMBEDDINGS: (study.race, study.recipe, study.contexts)}
    for recipe in _other_backbones(study, progress):
        wanted[f"{recipe.value.backbone}.npz"] = study.race, recipe, ["sb"]
    tables = {LABELS: study.race}
    if study.other_race:
        wanted[OTHER_RACE[0]] = study.other_race, study.recipe, study.contexts
        tables[OTHER_RACE[1]] = study.other_race
    rows = {race: labelled_rows(race, study.recipe) for race in tables.values()}
    with saving_results(job):
        due = [
            request_context(race, recipe.pk, context, rows[race], EMBEDDING_PRIORITY)
            for race, recipe, contexts in wanted.values()
            for context in contexts
        ]
        if any(due):
            enqueue("study", job.race_id, delay_seconds=_LOOK_AGAIN_SECONDS)
            return False
    source = {"seed": study.settings["seed"], "versions": library_versions()}
    contents = {name: labels_csv([*rows[race].values()]).encode() for name, race in tables.items()}
    for name, (race, recipe, contexts) in wanted.items():
        contents[name] = files.embeddings_npz(
            stored_dataset(race, rows[race], recipe, contexts), source
        )
    with saving_results(job):
        StudyFile.objects.bulk_create(
            StudyFile(study=study, name=name, content=content) for name, content in contents.items()
        )
    return True


def _plan(study: Study) -> Plan:
    with TemporaryDirectory() as folder:
        paths = {}
        for file in study.files.order_by("name"):
            paths[file.name] = Path(folder, file.name)
            paths[file.name].write_bytes(file.content)
        labels = paths.pop(LABELS)
        own = files.read_dataset(paths.pop(EMBEDDINGS), labels)
        other = files.read_dataset(*map(paths.pop, OTHER_RACE)) if OTHER_RACE[0] in paths else None
        backbones = [files.read_dataset(path, labels) for path in paths.values()]
    own = replace(own, is_simulated=study.race.is_simulated)
    return plan_study(own, Settings(**study.settings), other, backbones)


def run_study(job: Job, progress: Progress) -> None:
    study = unfinished_study(job.race)
    if study is None or not (study.files.exists() or _store_inputs(job, study, progress)):
        return
    plan = _plan(study)
    stored = study.pieces.values_list("name", "predicted_seconds")
    done = {name: np.frombuffer(content, "<f8") for name, content in stored}
    count = len(pieces(plan))
    progress(gettext("Fitting the regressors"), len(done) / count)
    for name, predicted in work(plan, set(done)):
        done[name] = predicted
        progress(gettext("Fitting the regressors"), len(done) / count)
        with saving_results(job):
            study.pieces.create(name=name, predicted_seconds=predicted.astype("<f8").tobytes())
            # A study may take an hour, and a race in progress must not wait that long for a model.
            if should_give_way(job, database_now()):
                enqueue("study", job.race_id)
                return
    results = summarise(plan, done)
    with event_action(job.race.event_id), saving_results(job):
        Study.objects.filter(pk=study.pk).update(results=results, notes=source_of(plan.notes))
        job.race.studies.exclude(pk=study.pk).delete()
        study.pieces.all().delete()
