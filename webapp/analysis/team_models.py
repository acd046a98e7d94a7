"""The models that any race of a team can use, and each as the file of `train` and `predict`."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from io import BytesIO
from typing import Any

from django.db.models import F, Max, QuerySet
from django.http import FileResponse
from django.utils.text import slugify
from django.utils.translation import gettext

from ml.errors import InputError
from ml.regression import configs, model_file
from ml.regression.estimate import Estimator
from ml.regression.fitting import DEFAULT
from ml.regression.model_file import Card, starts_apart
from webapp.analysis.models import Analysis, Model, packed, unpacked
from webapp.jobs.queue import enqueue
from webapp.races.models import Race

# Of the team's own models, and again of its other races', the latest so many are tried on a race.
_MOST_TRIED = 12


def of_team(team_id: int) -> QuerySet[Model]:
    return Model.objects.filter(team=team_id).defer("arrays").order_by("-pk")


def digest_of(arrays: bytes, card: Mapping[str, Any]) -> str:
    """With a corrected start, the same arrays are another model: they hold for another hour."""
    return sha256(arrays + repr(card["start_seconds"]).encode()).hexdigest()


def twin(team_id: int, recipe_id: str, digest: str) -> Model | None:
    """The very same model, if the team has it."""
    return of_team(team_id).filter(recipe=recipe_id, training_digest=digest).first()


def next_version(team_id: int, name: str) -> int:
    return of_team(team_id).filter(name=name).aggregate(last=Max("version", default=0))["last"] + 1


def candidates(race: Race, recipe_id: str) -> list[Model]:
    """What the race could borrow: the team's own models first, and the latest first."""
    others = Analysis.objects.filter(race__event__team=race.event.team_id, model__race=F("race"))
    in_use = others.exclude(race=race).values("model")
    of_races = Model.objects.filter(pk__in=in_use, config=configs.ESTIMATE)
    return [
        model
        for models in (of_team(race.event.team_id), of_races.defer("arrays").order_by("-race"))
        for model in models.filter(recipe=recipe_id, regressor=DEFAULT)[:_MOST_TRIED]
    ]


def offer(team_id: int, recipe_id: str) -> None:
    """After there is a new model to borrow. Races with one of their own in use are left alone."""
    rows = Analysis.objects.filter(race__event__team=team_id, recipe=recipe_id, is_pinned=False)
    for analysis in rows.exclude(model__race=F("race")).select_related("recipe").order_by("race"):
        if analysis.recipe.value.has_scene:
            enqueue("train", analysis.race_id)


def start_seconds(races: Sequence[Race]) -> list[int]:
    """The time of day at which each race starts, for those that have a start."""
    starts = filter(None, (race.local_start for race in races))
    return [start.hour * 3600 + start.minute * 60 + start.second for start in starts]


def starts_at_another_hour(model: Model, race: Race) -> bool:
    """The estimate reads the time of day, so it is then wrong however familiar a clip looks."""
    if model.race_id == race.pk or not model.is_estimate:
        return False
    theirs = start_seconds([model.race]) if model.race else model.card["start_seconds"]
    return starts_apart(start_seconds([race]), theirs)


def starts_unlike(race: Race, others: Sequence[Race]) -> bool:
    """One light would then stand for two race times."""
    return any(starts_apart(start_seconds([race]), [other]) for other in start_seconds(others))


def travelling(model: Model) -> model_file.Model:
    """Without what a race's own version remembers of each clip."""
    stored = Model.objects.filter(pk=model.pk).values_list("arrays", flat=True).first()
    if stored is None:
        raise InputError(gettext("That model no longer exists; choose another."))
    card = _card(model) if model.is_estimate else None
    if card is None:
        raise InputError(
            gettext(
                "This version keeps the clips that it learnt from, so it has no file. Only the "
                "default, on a race with the latest recipe, has one."
            )
        )
    estimator = Estimator.from_arrays(unpacked(stored))
    return model_file.Model(estimator, card, model.recipe.value.described(), {})


def _card(model: Model) -> Card | None:
    if model.race is None:
        return Card(**model.card)
    if (report := model.reports.filter(race=model.race).first()) is None:
        return None
    return Card(
        races=1,
        clips=report.evaluation["clips"],
        runners=report.evaluation["runners"],
        mae_minutes=report.main["model"]["mae_minutes"],
        verdict=report.main["verdict"].get("text", ""),
        start_seconds=start_seconds([model.race]),
        is_simulated=model.is_simulated,
        versions=model.library_versions,
    )


def as_fields(given: model_file.Model) -> dict[str, Any]:
    """What a team's `Model` keeps of a model file."""
    arrays, card = packed(given.estimator.to_arrays()), given.card.model_dump()
    return {
        "config": configs.joined(given.estimator.reads),
        "regressor": DEFAULT,
        "arrays": arrays,
        "training_digest": digest_of(arrays, card),
        "card": card,
        "point_ids": [],
        "library_versions": given.card.versions,
        "is_simulated": given.card.is_simulated,
    }


def attachment(model: Model) -> FileResponse:
    name = f"{slugify(model.origin) or 'splitsight'}-{model.version}.model"
    content = BytesIO(travelling(model).to_bytes())
    return FileResponse(
        content, as_attachment=True, filename=name, content_type="application/octet-stream"
    )
