"""Training and testing the kernel ensemble beside scikit-learn, and the estimate."""

from typing import Any

from benchmarks.support.training import estimate_cost, made_up_race, scikit_learn, splitsight


def run() -> dict[str, Any]:
    results = {}
    for runners in (152, 1520):
        race = made_up_race(runners)
        ours, theirs = splitsight(race), scikit_learn(race)
        ratio = round(theirs["cpu_seconds"] / ours["cpu_seconds"], 2)
        results[f"{3 * runners} clips"] = ours | {"scikit-learn": theirs, "ratio": ratio}
        results[f"{3 * runners} clips, the estimate"] = estimate_cost(race)
    return results
