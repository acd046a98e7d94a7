"""The stored messages about models and studies."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

MODEL_IN_USE = Code("analysis.model_in_use", gettext_lazy("Model in use"))
LATEST = Code("analysis.latest", gettext_lazy("The latest"))
PINNED = Code("analysis.pinned", gettext_lazy("Version {version} of {race}, pinned"))
TRAINING = Code("analysis.training", gettext_lazy("Training"))
WEIGHTS = Code("analysis.weights", gettext_lazy("Weights"))
