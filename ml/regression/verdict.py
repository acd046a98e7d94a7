"""A model beside its baselines, and what that comes to in plain words."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ml.encoders import gait
from ml.language import gettext
from ml.regression import baselines
from ml.regression.evaluation import LEAST_LEAD_SHARE, errors, is_scorable, lead
from ml.regression.fitting import DEFAULT, Inputs, Learner
from ml.regression.labels import Labels
from ml.regression.protocols import Fold

# Other predictions of the same clips, named as in `baselines.BASELINES`, or "gait".
Rivals = Mapping[str, np.ndarray]
Leads = Mapping[str, Mapping[str, Any]]

# With fewer, resampling runners gives intervals that are too narrow to judge by.
CLIPS_TO_JUDGE = 30
RUNNERS_TO_JUDGE = 10
# Under these a model can beat its control by knowing the runner, or because the scene is new.
_UNFAIR_TO_CONTROL = ("paper", "by_point")


def _standing(model_lead: Mapping[str, Any], model_minutes: float) -> str:
    """How a rival that the model does not clearly beat stands against it."""
    if -model_lead["minutes"] > LEAST_LEAD_SHARE * model_minutes:
        return "clearly_better" if model_lead["interval_minutes"][1] < 0 else "better"
    rival_minutes = model_minutes + model_lead["minutes"]
    return "worse" if model_lead["minutes"] > LEAST_LEAD_SHARE * rival_minutes else "level"


def _beside_guessing(standing: str) -> str:
    return {
        "clearly_better": gettext(
            "Guessing the usual time does clearly better, so do not rely on this model."
        ),
        "better": gettext(
            "Guessing the usual time does better on these clips, so nothing shows that this "
            "model has found anything in the video."
        ),
        "level": gettext(
            "Guessing the usual time does about as well, so nothing shows that this model has "
            "found anything in the video."
        ),
        "worse": gettext(
            "That is better than guessing the usual time, but the lead could be chance."
        ),
    }[standing]


def _beside_scenery(standing: str) -> str:
    if standing == "clearly_better":
        return gettext("The scenery alone does clearly better, so the light could explain it all.")
    if standing == "better":
        return gettext(
            "The scenery alone does better on these clips, so the light could explain it all."
        )
    return gettext("The scenery alone does about as well, so the light could explain it all.")


def _finding(kind: str, leads: Leads, model_minutes: float) -> str:
    if kind == "nothing":
        return _beside_guessing(_standing(leads["model_over_median"], model_minutes))
    if kind in ("scenery", "both"):
        comparison = _beside_scenery(_standing(leads["model_over_background"], model_minutes))
        conclusion = (
            gettext("Nothing shows that this model reads the runner.")
            if kind == "scenery"
            else gettext(
                "But the gait alone also beats guessing, so this model may be reading the "
                "runner too."
            )
        )
        return f"{comparison} {conclusion}"
    return {
        "too_few": gettext(
            "There are too few clips to tell whether this model reads the runner or the "
            "scenery: that takes {clips_to_judge} tested clips of {runners_to_judge} "
            "runners."
        ).format(clips_to_judge=CLIPS_TO_JUDGE, runners_to_judge=RUNNERS_TO_JUDGE),
        "no_control": gettext(
            "That beats guessing the usual time, but without the scenery alone to "
            "compare, it cannot tell whether this model reads the runner or the light."
        ),
        "runner": gettext("The scenery alone does clearly worse, so this model reads the runner."),
        "unproven": gettext(
            "The scenery alone does worse, but this protocol cannot tell why: the model "
            "may only recognise the runners, or the light on them. Folds by runner can "
            "tell."
        ),
        "unclear": gettext(
            "That beats guessing the usual time, but these clips cannot tell whether the "
            "runner adds anything to the scenery."
        ),
    }[kind]


def worded(kind: str, leads: Leads, model_minutes: float) -> dict[str, str]:
    """The verdict in the reader's language, from its numbers alone."""
    finding, minutes = _finding(kind, leads, model_minutes), round(model_minutes)
    text = (
        gettext("Off by {minutes} minutes on average. {sentence}")
        if minutes > 1
        else gettext("Off by under 2 minutes on average. {sentence}")
    )
    return {
        "kind": kind,
        "finding": finding,
        "text": text.format(minutes=minutes, sentence=finding),
    }


def _kind(protocol: str, tested: Labels, leads: Leads) -> str:
    if len(tested) < CLIPS_TO_JUDGE or tested.runner_count < RUNNERS_TO_JUDGE:
        return "too_few"
    if not leads["model_over_median"]["clear"]:
        return "nothing"
    if "model_over_background" not in leads:
        return "no_control"
    if leads["model_over_background"]["clear"]:
        return "unproven" if protocol in _UNFAIR_TO_CONTROL else "runner"
    # A large lead that could be chance is no evidence that the scenery does as well.
    if leads["model_over_background"]["sizeable"] or not leads["background_over_median"]["clear"]:
        return "unclear"
    return "both" if leads.get("gait_over_median", {}).get("clear") else "scenery"


def _mean_minutes(labels: Labels, predicted: np.ndarray) -> float:
    return float(np.nanmean(np.abs(predicted - labels.crt_seconds))) / 60


def judge(protocol: str, labels: Labels, predicted: np.ndarray, rivals: Rivals) -> dict[str, Any]:
    """The leads and the verdict. `rivals` has the two medians at least."""
    median = min(
        (rivals["overall_median"], rivals["point_median"]),
        key=lambda seconds: _mean_minutes(labels, seconds),
    )
    leads = {"model_over_median": lead(labels, predicted, median)}
    if "background" in rivals and is_scorable(rivals["background"]):
        leads["model_over_background"] = lead(labels, predicted, rivals["background"])
        leads["background_over_median"] = lead(labels, rivals["background"], median)
    if "gait" in rivals:
        leads["gait_over_median"] = lead(labels, rivals["gait"], median)
    kind = _kind(protocol, labels[np.isfinite(np.atleast_2d(predicted)[0])], leads)
    return {"leads": leads, "verdict": worded(kind, leads, _mean_minutes(labels, predicted))}


def assess(protocol: str, labels: Labels, predicted: np.ndarray, rivals: Rivals) -> dict[str, Any]:
    """`judge`, with the errors of the model and of each baseline."""
    scores = {
        name: errors(labels, rivals[name])
        for name in baselines.BASELINES
        if name in rivals and is_scorable(rivals[name])
    }
    judged = judge(protocol, labels, predicted, rivals)
    return {"model": errors(labels, predicted), "baselines": scores, **judged}


def rivals_of(
    protocol: str,
    labels: Labels,
    repeats: list[list[Fold]],
    predicted: np.ndarray,
    background: np.ndarray | None,
    inputs: Inputs | None = None,
) -> dict[str, np.ndarray]:
    """`repeats` holds the folds that each row of `predicted` and `background` came from.

    The model's `inputs` say whether it could have read the gait.
    """
    rivals = {
        rival.__name__: np.array([rival(labels, folds) for folds in repeats])
        for rival in (baselines.overall_median, baselines.point_median, baselines.previous_split)
    }
    if background is None:
        return rivals
    rivals["background"] = background
    kind = judge(protocol, labels, predicted, rivals)["verdict"]["kind"]
    if kind == "scenery" and inputs and inputs.gait_columns:
        # Cadence, bounce and speed are blind to the light, which the embedding is not.
        measures = Inputs(inputs.values[:, -inputs.gait_columns :][:, : gait.RHYTHM], streams=1)
        rivals["gait"] = Learner(DEFAULT).held_out(measures, labels, repeats[0])
    return rivals
