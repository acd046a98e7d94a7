import io
from collections.abc import Mapping

import numpy as np
from django.db import models

from ml import recipe
from webapp.footage.models import Clip
from webapp.races.models import Race


def packed(arrays: Mapping[str, np.ndarray]) -> bytes:
    """Plain arrays in NumPy's npz format, never a pickle."""
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def unpacked(content: bytes | memoryview) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(content), allow_pickle=False))


class Recipe(models.Model):
    """A stored `ml.recipe.Recipe`."""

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

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["clip", "recipe", "context"], name="embedded_once")
        ]


class Model(models.Model):
    """A fitted regressor. Its training clips are those whose prediction is out of fold."""

    race = models.ForeignKey(Race, models.CASCADE, related_name="fitted_models")
    recipe = models.ForeignKey(Recipe, models.PROTECT, related_name="+")
    config = models.CharField(max_length=40)
    regressor = models.CharField(max_length=20)
    # `packed`.
    arrays = models.BinaryField()
    target_offset_seconds = models.FloatField()
    target_divisor_seconds = models.FloatField()
    # Four in five held-out predictions were this close.
    margin_seconds = models.FloatField()
    # A hash of the embeddings and labels, which says when training again would change nothing.
    training_digest = models.CharField(max_length=64)
    library_versions = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)


class Report(models.Model):
    model = models.OneToOneField(Model, models.CASCADE, related_name="report")
    evaluation = models.JSONField()


class Prediction(models.Model):
    model = models.ForeignKey(Model, models.CASCADE, related_name="predictions")
    clip = models.ForeignKey(Clip, models.CASCADE, related_name="predictions")
    crt_seconds = models.FloatField()
    # The 80% interval.
    low_seconds = models.FloatField()
    high_seconds = models.FloatField()
    # The model was trained on this clip, so the value comes from a fold that was not.
    is_out_of_fold = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "clip"], name="predicted_once")]


class Analysis(models.Model):
    """What a race uses now. It gets this row, and so its recipe, with its first clip."""

    race = models.OneToOneField(Race, models.CASCADE, primary_key=True, related_name="analysis")
    recipe = models.ForeignKey(Recipe, models.PROTECT, related_name="+")
    model = models.ForeignKey(Model, models.SET_NULL, null=True, related_name="+")
