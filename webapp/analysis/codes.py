"""The stored messages about models and studies."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

MODEL_IN_USE = Code("analysis.model_in_use", gettext_lazy("Model in use"))
LATEST = Code("analysis.latest", gettext_lazy("The latest"))
PINNED = Code("analysis.pinned", gettext_lazy("Version {version} of {race}, pinned"))
TRAINING = Code("analysis.training", gettext_lazy("Training"))
WEIGHTS = Code("analysis.weights", gettext_lazy("Weights"))
RECIPE = Code("analysis.recipe", gettext_lazy("Version of the recipe"))
STUDY = Code("analysis.study", gettext_lazy("Study"))
STUDY_STARTED = Code("analysis.study_started", gettext_lazy("Started, with seed {seed}"))
STUDY_UNFINISHED = Code("analysis.study_unfinished", gettext_lazy("Unfinished"))
STUDY_STOPPED = Code("analysis.study_stopped", gettext_lazy("Stopped"))
STUDY_RESUMED = Code("analysis.study_resumed", gettext_lazy("Resumed"))
STUDY_DISCARDED = Code("analysis.study_discarded", gettext_lazy("Discarded"))
# Stored by a migration, for pins whose model had gone before the upgrade.
PIN_LOST = Code("analysis.pin_lost", gettext_lazy("The pinned model was deleted with its race."))
PIN_LOST_WITH_RACE = Code(
    "analysis.pin_lost_with_race",
    gettext_lazy("Version {version} of {race} was pinned here, and was deleted with that race."),
)
PIN_LOST_TO_ERASURE = Code(
    "analysis.pin_lost_to_erasure",
    gettext_lazy(
        "Version {version} of {race} was pinned here. It was deleted because a runner whom it "
        "may have learnt from was erased."
    ),
)
PIN_LOST_BY_OWNER = Code(
    "analysis.pin_lost_by_owner",
    gettext_lazy("Version {version} of {race} was pinned here, and an owner has deleted it."),
)
TEAM_MODEL = Code("analysis.team_model", gettext_lazy("Team model {name}, version {version}"))
TEAM_MODEL_ADDED = Code("analysis.team_model_added", gettext_lazy("Added"))
TEAM_MODEL_DELETED = Code("analysis.team_model_deleted", gettext_lazy("Deleted"))
