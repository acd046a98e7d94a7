"""Giving a team a model, from a file or from several of its races, and deleting one."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db.models import QuerySet
from django.utils.text import Truncator

from ml.encoders.recipe import BACKBONES, Recipe, recipe_on_disk
from ml.errors import InputError
from ml.language import gettext
from ml.regression import configs, model_file
from webapp.accounts.models import Team
from webapp.actions.core import BadField, fresh, team_action
from webapp.actions.models import delete_and_unpin
from webapp.analysis import codes, models, team_models
from webapp.analysis.models import Analysis, Model
from webapp.analysis.status import shortfall
from webapp.audit.trail import Kind, record_for_team
from webapp.base.codes import Coded
from webapp.footage.weight_folders import weight_folders
from webapp.jobs.models import Job
from webapp.jobs.queue import FRESH, enqueue
from webapp.races.models import NAME_LENGTH, Race

MOST_MODELS = 50
MOST_RACES = 20


def trainings(team_id: int) -> QuerySet[Job]:
    """Those that are due, running or failed."""
    jobs = Job.objects.filter(kind="train_team_model", race__event__team=team_id)
    return jobs.exclude(status__in=[Job.Status.DONE, Job.Status.CANCELLED]).order_by("pk")


def _require_room(team_id: int) -> None:
    if team_models.of_team(team_id).count() >= MOST_MODELS:
        sentence = gettext("A team can keep {count} models; delete one first.")
        raise InputError(sentence.format(count=MOST_MODELS))


def _tidy(name: str) -> str:
    return Truncator(" ".join("".join(filter(str.isprintable, name)).split())).chars(NAME_LENGTH)


def add_model(team_id: int, name: str, given: model_file.Model) -> Model:
    """A name that the team has already gets its next version. Adding it again changes nothing."""
    recipe, fields = given.own_recipe(), team_models.as_fields(given)
    name = _tidy(name) or recipe.fingerprint
    with team_action(team_id):
        if same := team_models.twin(team_id, recipe.fingerprint, fields["training_digest"]):
            if same.name == name:
                return same
            sentence = gettext("The team has this very model already, as “{name}”.")
            raise InputError(sentence.format(name=same.name))
        _require_room(team_id)
        stored, _ = models.Recipe.objects.get_or_create(
            fingerprint=recipe.fingerprint, defaults={"settings": asdict(recipe)}
        )
        model = Model.objects.create(
            team_id=team_id,
            name=name,
            version=team_models.next_version(team_id, name),
            recipe=stored,
            **fields,
        )
        _record(team_id, model, codes.TEAM_MODEL_ADDED())
        team_models.offer(team_id, stored.pk)
        return model


def _record(team_id: int, model: Model, event: Coded) -> None:
    subject = codes.TEAM_MODEL(version=model.version, name=model.name)
    record_for_team(team_id, subject, new=event, kind=Kind.MODEL)


def upload_model(team: Team, name: str, content: bytes) -> Model:
    """Refuses a model that no race of the team could use."""
    given = model_file.Model.from_bytes(content)
    if others := [
        key for key in given.estimator.reads if key not in configs.keys(configs.ESTIMATE)
    ]:
        sentence = gettext(
            "The model reads {names}, but the site gives it only the scene and the gait; use it "
            "with the command `predict`."
        )
        raise InputError(sentence.format(names=_tidy(", ".join(others))))
    recipe = given.own_recipe()
    usable = _usable_recipes(team, recipe.flow)
    if not recipe.has_scene or (usable and recipe not in usable):
        sentence = gettext(
            "The model is from another recipe, {fingerprint}, which no race here can use. It "
            "needs the very weights that it was trained with: {summary}"
        )
        raise InputError(sentence.format(fingerprint=recipe.fingerprint, summary=recipe.summary))
    return add_model(team.pk, name, given)


def _usable_recipes(team: Team, flow: str) -> set[Recipe]:
    """Those of the team's races and of the weights on disk. A new site has neither yet."""
    used = Analysis.objects.filter(race__event__team=team).values("recipe")
    found = [stored.value for stored in models.Recipe.objects.filter(pk__in=used)]
    defaults = {spec.weight_set: name for name, spec in reversed(BACKBONES.items())}
    on_disk = (recipe_on_disk(name, flow, weight_folders()) for name in defaults.values())
    return {recipe for recipe in (*found, *on_disk) if recipe and recipe.has_scene}


def teaching_recipe(races: Sequence[Race]) -> models.Recipe:
    """The one recipe of races that a model can learn from. Raises with what stands in the way."""
    recipes: dict[str, models.Recipe] = {}
    for index, race in enumerate(races):
        analysis = Analysis.objects.filter(race=race).select_related("recipe").first()
        if analysis is None or any(shortfall(race, analysis)):
            problem = gettext("{race} has too few labelled clips to learn from.")
        elif not analysis.recipe.value.has_scene:
            problem = gettext("{race} has an earlier recipe; switch it in its settings first.")
        elif recipes and analysis.recipe_id not in recipes:
            problem = gettext("{race} has other weights than the rest; switch them first.")
        elif team_models.starts_unlike(race, races[:index]):
            problem = gettext(
                "{race} starts at another time of day than the rest, and the estimate reads the "
                "light; train a model for each start."
            )
        else:
            recipes[analysis.recipe_id] = analysis.recipe
            continue
        raise BadField("races", problem.format(race=race.full_name))
    return recipes.popitem()[1]


def train_team_model(team: Team, races: Sequence[Race], name: str = "") -> Job:
    """Asking again for the same races takes the place of a training that has not ended."""
    with team_action(team.pk):
        races = sorted({fresh(race) for race in races}, key=lambda race: race.pk)
        if not 0 < len(races) <= MOST_RACES:
            sentence = gettext("Choose from 1 to {count} races.")
            raise BadField("races", sentence.format(count=MOST_RACES))
        teaching_recipe(races)
        _require_room(team.pk)
        ids = [race.pk for race in races]
        name = _tidy(name) or _tidy(" + ".join(race.full_name for race in races))
        record_for_team(team.pk, name, new=codes.TRAINING(), kind=Kind.MODEL)
        key, arguments = "+".join(map(str, ids)), {"races": ids, "name": name}
        return enqueue("train_team_model", ids[0], key=key, arguments=arguments)


def hand_on_trainings(race: Race) -> None:
    """Before a race is deleted. A training's row hangs on one of its races, and would go with it.

    It passes to another of them, and then fails with its reason as after any other's deletion.
    """
    for job in trainings(race.event.team_id).filter(race=race):
        others = Race.objects.filter(pk__in=job.arguments["races"]).exclude(pk=race.pk)
        if heir := others.order_by("pk").first():
            Job.objects.filter(pk=job.pk).update(race=heir, **FRESH if job.is_pending else {})


def drop_training(team: Team, job_id: int) -> None:
    """Stops it, or dismisses its failure."""
    with team_action(team.pk):
        trainings(team.pk).filter(pk=job_id).delete()


def delete_team_model(team: Team, model: Model) -> None:
    with team_action(team.pk):
        if team_models.of_team(team.pk).filter(pk=model.pk).exists():
            delete_and_unpin(Model.objects.filter(pk=model.pk), codes.PIN_LOST_BY_OWNER)
            _record(team.pk, model, codes.TEAM_MODEL_DELETED())
