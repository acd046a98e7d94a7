"""A race's model versions: which there are, which is in use, and how two of them compare."""

from hashlib import sha1
from typing import Any

import numpy as np
from django.db.models import Exists, F, FilteredRelation, OuterRef, Q, QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from ml.regression.evaluation import LEAST_CLIPS, errors, lead
from ml.regression.labels import Labels
from webapp.analysis.models import Analysis, Model, Report, ResultsStamp
from webapp.analysis.results import trusted
from webapp.analysis.scores import renew_stamp
from webapp.analysis.status import shortfall
from webapp.footage.labels import with_splits
from webapp.jobs.queue import enqueue
from webapp.races.arrays import kept_arrays
from webapp.races.bulk import plain_rows
from webapp.races.models import Race

KEPT_VERSIONS = 10


def follow_labels(race_id: int, delay_seconds: float = 0) -> None:
    """After a change to which clips a race has, whose they are, or their splits."""
    enqueue("train", race_id, delay_seconds=delay_seconds)
    renew_stamp(race_id, splits_digest="")


def follow_splits(race: Race, delay_seconds: float = 0) -> None:
    """After a change to splits alone. One beyond the last filmed point changes no stated error."""
    enqueue("train", race.pk, delay_seconds=delay_seconds)
    filmed = race.points.filter(Exists(race.clips.filter(point=OuterRef("pk"))))
    if last := filmed.last():
        arrays, digest = kept_arrays(race), sha1(usedforsecurity=False)
        count = race.points.filter(order__lte=last.order).count()
        for table in (arrays.race.in_seconds, arrays.race.out_seconds, arrays.doubts):
            digest.update(table[:, :count].tobytes("F"))
        if not ResultsStamp.objects.filter(race=race, splits_digest=digest.hexdigest()).exists():
            renew_stamp(race.pk, digest.hexdigest())


def follow_start(race: Race, delay_seconds: float = 0) -> None:
    """Whether a race's model is in range elsewhere depends on when the two races start."""
    users = Analysis.objects.filter(model__race=race).exclude(race=race).order_by("race")
    for race_id in users.values_list("race", flat=True):
        follow_labels(race_id, delay_seconds)


def other_races_reports(race: Race) -> QuerySet[Report]:
    """The models that the team's other races trained and use, each with its report from there."""
    others = Analysis.objects.filter(race__event__team=race.event.team_id).exclude(race=race)
    reports = Report.objects.filter(race=F("model__race"), model__in=others.values("model"))
    return reports.exclude(race=race).select_related("model", "race__event").defer("model__arrays")


def usable_model(race: Race, model_id: str) -> Model:
    team_id = race.event.team_id
    models = Model.objects.filter(Q(race__event__team=team_id) | Q(team=team_id)).defer("arrays")
    model = models.filter(pk=model_id[:18]).first() if model_id.isdecimal() else None
    if model is None:
        raise InputError(gettext("That model no longer exists; choose another."))
    return model


def choose_model(race: Race) -> None:
    """Use the pinned model, or else the borrowed one, or else the race's own latest."""
    rows = Analysis.objects.filter(race=race)
    if rows.filter(pinned_model__recipe=F("recipe")).update(
        model=F("pinned_model"), is_pinned=True
    ):
        return
    borrowing = rows.filter(borrowed_model__recipe=F("recipe"))
    if borrowing.update(model=F("borrowed_model"), is_pinned=False):
        return
    has_enough = not any(shortfall(race, rows.first()))
    latest = race.fitted_models.order_by("version").values_list("pk", flat=True).last()
    rows.update(model=latest if has_enough else None, is_pinned=False)


def locked(models: QuerySet[Model]) -> list[int]:
    """Another race can pin these at any time, and holds no lock of this event's while it does."""
    return list(models.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))


def prune(race: Race) -> None:
    """A race in progress trains after every few clips, and each version holds megabytes."""
    old = list(race.fitted_models.order_by("-version").values_list("pk", flat=True)[KEPT_VERSIONS:])
    unused = Model.objects.filter(pk__in=locked(Model.objects.filter(pk__in=old)))
    for use in ("model", "pinned_model"):
        unused = unused.exclude(pk__in=Analysis.objects.exclude(**{use: None}).values(use))
    unused.defer("arrays").delete()


def compare(race: Race, first: Model, second: Model) -> dict[str, Any]:
    """Both models on every clip that counts, and not only those that the older began with."""
    clips = trusted(with_splits(race.clips.all())).annotate(
        first=FilteredRelation("predictions", condition=Q(predictions__model=first)),
        second=FilteredRelation("predictions", condition=Q(predictions__model=second)),
    )
    fields = [
        f"{model}__{name}"
        for name in ("crt_seconds", "is_out_of_fold", "is_warm_up")
        for model in ("first", "second")
    ]
    rows = plain_rows(clips, "runner", "point__order", "actual_seconds", *fields)
    table = np.array(rows, float).reshape(-1, 9).T
    has_both = np.isfinite(table[3:5]).all(0)
    # A clip that came after both were trained may wait for one of them, and favours neither.
    if unpredicted := int((~has_both & (table[5:7] == 1).any(0)).sum()):
        raise InputError(
            gettext(
                "One of these has not predicted {count} of the clips that the other learnt from, "
                "so a comparison would be unfair. Each training brings the versions with the "
                "race's weights up to date."
            ).format(count=unpredicted)
        )
    runners, points, actual, *predicted = table[:5, has_both & ~(table[7:] == 1).any(0)]
    if len(actual) < LEAST_CLIPS:
        raise InputError(
            gettext("These two have predicted fewer than {least_clips} of the same clips.").format(
                least_clips=LEAST_CLIPS
            )
        )
    labels = Labels(runners, points, actual)
    scores = [errors(labels, seconds) for seconds in predicted]
    better = int(scores[1]["mae"] < scores[0]["mae"])
    return {
        "rows": list(zip((first, second), scores, strict=True)),
        "better": (first, second)[better],
        "lead": lead(labels, predicted[better], predicted[1 - better]),
    }
