"""Training, evaluating and calibrating the default model and its control, beside scikit-learn."""

from typing import Any

from benchmarks.support.training import made_up_race, scikit_learn, splitsight


def run() -> dict[str, Any]:
    results = {}
    for runners in (152, 1520):
        race = made_up_race(runners)
        ours, theirs = splitsight(race), scikit_learn(race)
        ratio = round(theirs["cpu_seconds"] / ours["cpu_seconds"], 2)
        results[f"{3 * runners} clips"] = ours | {"scikit-learn": theirs, "ratio": ratio}
    return results
