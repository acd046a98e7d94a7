"""A model beside its baselines, and what that comes to in plain words."""

from typing import Any

import numpy as np

from ml.encoders import gait
from ml.language import gettext_noop
from ml.regression import baselines
from ml.regression.evaluation import errors, is_scorable, lead
from ml.regression.fitting import DEFAULT, Inputs, Learner
from ml.regression.labels import Labels
from ml.regression.protocols import Fold

# With fewer, resampling runners gives intervals that are too narrow to judge by.
_CLIPS_TO_JUDGE = 30
_RUNNERS_TO_JUDGE = 10
# Under these a model can beat its control by knowing the runner, or because the scene is new.
_UNFAIR_TO_CONTROL = ("paper", "by_point")

_FINDINGS = {
    "too_few": (
        gettext_noop(
            "There are too few clips to tell whether this model reads the runner or the "
            "scenery: that takes {clips_to_judge} tested clips of {runners_to_judge} "
            "runners."
        ).format(clips_to_judge=_CLIPS_TO_JUDGE, runners_to_judge=_RUNNERS_TO_JUDGE)
    ),
    "nothing": (
        gettext_noop(
            "Guessing the usual time at each point does about as well, so this model has "
            "found nothing in the video."
        )
    ),
    "no_control": (
        gettext_noop(
            "That beats guessing the usual time, but without the scenery alone to "
            "compare, it cannot tell whether this model reads the runner or the light."
        )
    ),
    "runner": gettext_noop("The scenery alone does clearly worse, so this model reads the runner."),
    "unproven": (
        gettext_noop(
            "The scenery alone does worse, but this protocol cannot tell why: the model "
            "may only recognise the runners, or the light on them. Folds by runner can "
            "tell."
        )
    ),
    "scenery": gettext_noop(
        "The scenery alone does as well, so this model reads the light and not the runner."
    ),
    "both": (
        gettext_noop(
            "The scenery alone does as well, so the light could explain it all. But the "
            "gait alone also beats guessing, so this model may be reading the runner too."
        )
    ),
    "unclear": (
        gettext_noop(
            "That beats guessing the usual time, but these clips cannot tell whether the "
            "runner adds anything to the scenery."
        )
    ),
}


def _kind(protocol: str, tested: Labels, leads: dict[str, dict[str, Any]]) -> str:
    if len(tested) < _CLIPS_TO_JUDGE or tested.runner_count < _RUNNERS_TO_JUDGE:
        return "too_few"
    if not leads["model_over_median"]["clear"]:
        return "nothing"
    if "model_over_background" not in leads:
        return "no_control"
    if leads["model_over_background"]["clear"]:
        return "unproven" if protocol in _UNFAIR_TO_CONTROL else "runner"
    # A large lead that could be chance is no evidence that the scenery does as well.
    if leads["model_over_background"]["sizeable"]:
        return "unclear"
    return "scenery" if leads["background_over_median"]["clear"] else "unclear"


def assess(
    protocol: str,
    labels: Labels,
    repeats: list[list[Fold]],
    predicted: np.ndarray,
    background: np.ndarray | None,
    inputs: Inputs | None = None,
) -> dict[str, Any]:
    """`repeats` holds the folds that each row of `predicted` and `background` came from.

    The model's `inputs` say whether it could have read the gait.
    """
    rivals = {
        rival.__name__: np.array([rival(labels, folds) for folds in repeats])
        for rival in (baselines.overall_median, baselines.point_median, baselines.previous_split)
    }
    if background is not None:
        rivals["background"] = background
    scores = {name: errors(labels, rival) for name, rival in rivals.items() if is_scorable(rival)}
    median = rivals[min("overall_median", "point_median", key=lambda name: scores[name]["mae"])]
    leads = {"model_over_median": lead(labels, predicted, median)}
    if "background" in scores:
        leads["model_over_background"] = lead(labels, predicted, rivals["background"])
        leads["background_over_median"] = lead(labels, rivals["background"], median)
    model = errors(labels, predicted)
    kind = _kind(protocol, labels[np.isfinite(np.atleast_2d(predicted)[0])], leads)
    if kind == "scenery" and inputs and inputs.gait_columns:
        # Cadence, bounce and speed are blind to the light, which the embedding is not.
        measures = Inputs(inputs.values[:, -inputs.gait_columns :][:, : gait.RHYTHM], streams=1)
        from_gait = Learner(DEFAULT).held_out(measures, labels, repeats[0])
        leads["gait_over_median"] = lead(labels, from_gait, median)
        kind = "both" if leads["gait_over_median"]["clear"] else kind
    minutes = round(model["mae_minutes"])
    text = (
        gettext_noop("Off by {minutes} minutes on average. {sentence}")
        if minutes > 1
        else gettext_noop("Off by a minute or less on average. {sentence}")
    )
    return {
        "model": model,
        "baselines": scores,
        "leads": leads,
        "verdict": {
            "kind": kind,
            "finding": _FINDINGS[kind],
            "text": text.format(minutes=minutes, sentence=_FINDINGS[kind]),
        },
    }
