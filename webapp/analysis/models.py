import io
from collections.abc import Mapping
from typing import Any
from uuid import uuid4

import numpy as np
from django.db import models
from django.utils.translation import gettext, gettext_lazy

from ml.encoders import gait, recipe
from ml.regression import configs
from ml.regression.fitting import DEFAULT, REGRESSORS, is_estimate
from ml.regression.protocols import PROTOCOLS
from webapp.base.codes import WordsField
from webapp.footage.models import Clip
from webapp.races.models import NAME_LENGTH, Race

GAIT_DTYPE = "<f4"


def packed(arrays: Mapping[str, np.ndarray]) -> bytes:
    """Plain arrays in NumPy's npz format, never a pickle."""
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def unpacked(content: bytes | memoryview) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(content), allow_pickle=False))


def gait_of(vectors: bytes | memoryview) -> bytes | None:
    """The measures that open the gait vector of a `packed` embedding, if it has one."""
    vector = unpacked(vectors).get("gait")
    return None if vector is None else vector[: gait.MAP].astype(GAIT_DTYPE).tobytes()


class Recipe(models.Model):
    """A stored `ml.encoders.recipe.Recipe`."""

    fingerprint = models.CharField(max_length=16, primary_key=True)
    settings = models.JSONField()

    @property
    def value(self) -> recipe.Recipe:
        return recipe.Recipe(**self.settings)


class Embedding(models.Model):
    clip = models.ForeignKey(Clip, models.CASCADE, related_name="embeddings")
    recipe = models.ForeignKey(Recipe, models.PROTECT, related_name="+")
    context = models.CharField(max_length=10)
    # `packed`, and named as by the `embed` command.
    vectors = models.BinaryField()
    # `gait_of` the vectors, so that pages need not unpack them.
    gait = models.BinaryField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["clip", "recipe", "context"], name="embedded_once")
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.gait = gait_of(self.vectors)
        super().save(*args, **kwargs)


class Model(models.Model):
    """One version of a race's regressor, or of a model that belongs to the team.

    A race's own training clips have out-of-fold predictions. A team's model knows no clip.
    """

    race = models.ForeignKey(Race, models.CASCADE, null=True, related_name="fitted_models")
    # A model has a race, or else these three. `card` is a `ml.regression.model_file.Card`.
    team = models.ForeignKey("accounts.Team", models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=NAME_LENGTH, blank=True)
    card = models.JSONField(default=dict)
    version = models.PositiveIntegerField()
    recipe = models.ForeignKey(Recipe, models.PROTECT, related_name="+")
    config = models.CharField(max_length=40)
    regressor = models.CharField(max_length=20)
    # `packed`, for `ml.regression.race_model.predict`.
    arrays = models.BinaryField()
    # The course when it was trained. The arrays know a point by its place in this list.
    point_ids = models.JSONField()
    # A hash of the embeddings and labels, which says when training again would change nothing.
    training_digest = models.CharField(max_length=64)
    library_versions = models.JSONField()
    # Trained on drawn runners. It stays true in an archive of a real race that uses the model.
    is_simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["race", "version"], name="one_per_version")]

    @property
    def origin(self) -> str:
        """What it is a version of."""
        return self.race.full_name if self.race else self.name

    @property
    def regressor_name(self) -> str:
        return gettext(REGRESSORS[self.regressor][1])

    @property
    def is_estimate(self) -> bool:
        """Whether it reads the scene and the gait, and not the paper's embeddings."""
        return is_estimate(self.regressor, self.config)


class Report(models.Model):
    """How a model does on a race: its own, or a later one that uses it.

    Read its figures through `webapp.analysis.scores`, since the stored ones may be out of date.
    """

    model = models.ForeignKey(Model, models.CASCADE, related_name="reports")
    race = models.ForeignKey(Race, models.CASCADE, related_name="reports")
    # See `ml.regression.race_model.Trained`.
    evaluation = models.JSONField()
    # The race's `ResultsStamp` when the evaluation was computed from its rows.
    stamp = models.UUIDField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "race"], name="reported_once")]

    @property
    def protocol(self) -> str:
        return self.evaluation["protocol"]

    @property
    def protocol_name(self) -> str:
        return gettext(PROTOCOLS[self.protocol])

    @property
    def main(self) -> dict[str, Any]:
        """The stored results under the protocol that the model answers for."""
        return self.evaluation["protocols"][self.protocol]


class ResultsStamp(models.Model):
    """Renewed whenever a race's predictions, or the labels of its clips, may have changed."""

    race = models.OneToOneField(Race, models.CASCADE, primary_key=True, related_name="+")
    stamp = models.UUIDField(default=uuid4)
    # Stays the same while nothing changes but splits.
    base = models.UUIDField(default=uuid4)
    # Of the splits that clips can depend on, if nothing but splits has changed since it was taken.
    splits_digest = models.CharField(max_length=40, blank=True)


class Prediction(models.Model):
    model = models.ForeignKey(Model, models.CASCADE, related_name="predictions")
    clip = models.ForeignKey(Clip, models.CASCADE, related_name="predictions")
    # From the video alone, with its 80% interval.
    crt_seconds = models.FloatField()
    low_seconds = models.FloatField()
    high_seconds = models.FloatField()
    # The model was trained on this clip, so the value comes from a fold that was not.
    is_out_of_fold = models.BooleanField()
    # The clip is unlike every training clip, so the interval may not hold.
    is_out_of_range = models.BooleanField(default=False)
    # This and `rivals` are as in `ml.regression.race_model.Estimates`.
    is_warm_up = models.BooleanField(default=False)
    rivals = models.JSONField(default=dict)
    # From the video and the runner's earlier splits, with its 80% interval.
    combined_seconds = models.FloatField(null=True)
    combined_low_seconds = models.FloatField(null=True)
    combined_high_seconds = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "clip"], name="predicted_once")]


class Analysis(models.Model):
    """What a race uses now. It gets this row, and so its recipe, with its first clip."""

    class Timing(models.TextChoices):
        BY_CLOCK = "clock", gettext_lazy("Forward in time while the race runs")
        LIVE = "live", gettext_lazy("Always forward in time")
        FINISHED = "finished", gettext_lazy("Always in folds by runner")

    race = models.OneToOneField(Race, models.CASCADE, primary_key=True, related_name="analysis")
    recipe = models.ForeignKey(Recipe, models.PROTECT, related_name="+")
    # The set that an owner asked for. While it is blank, the race moves up to better weights.
    chosen_weights = models.CharField(max_length=10, blank=True)
    # What an owner chose. It waits while the race has another recipe than the model's.
    pinned_model = models.ForeignKey(Model, models.SET_NULL, null=True, related_name="+")
    # Why the pinned model is gone, until an owner has read that or pinned another.
    lost_pin = WordsField(blank=True)
    # Another race's model or the team's, which the `train` job found to serve better than its own.
    borrowed_model = models.ForeignKey(Model, models.SET_NULL, null=True, related_name="+")
    # These two are derived, by `webapp.analysis.versions.choose_model`.
    model = models.ForeignKey(Model, models.SET_NULL, null=True, related_name="+")
    is_pinned = models.BooleanField(default=False)
    regressor = models.CharField(max_length=20, default=DEFAULT)
    timing = models.CharField(max_length=10, choices=Timing, default=Timing.BY_CLOCK)

    @property
    def config(self) -> str:
        """What the race's next model reads."""
        if self.regressor == DEFAULT and self.recipe.value.has_scene:
            return configs.ESTIMATE
        return configs.default_config(self.recipe.value.width)


class Study(models.Model):
    """A race has one finished study at most, and one that will replace it when it is finished."""

    race = models.ForeignKey(Race, models.CASCADE, related_name="studies")
    recipe = models.ForeignKey(Recipe, models.PROTECT, related_name="+")
    # Those of `ml.study.plan.Settings`.
    settings = models.JSONField()
    contexts = models.JSONField()
    wants_backbones = models.BooleanField()
    # The recipes of Table II's other rows, once it is known which weights can be had.
    backbone_recipes = models.JSONField(null=True)
    other_race = models.ForeignKey(Race, models.SET_NULL, null=True, related_name="+")
    # See `ml.study.summary.summarise`. Empty until it is finished.
    results = models.JSONField(default=dict)
    # The notes of `results`, as `webapp.base.codes.source_of` gives them, for pages to translate.
    notes = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)


class StudyFile(models.Model):
    """Embeddings or labels as they were when the study began, in the command's own formats."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="files")
    name = models.CharField(max_length=100)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_file_per_name")]


class StudyPiece(models.Model):
    """A finished piece of an unfinished study, which a restart need not do again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="pieces")
    name = models.CharField(max_length=200)
    # Little-endian float64.
    predicted_seconds = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="worked_once")]
