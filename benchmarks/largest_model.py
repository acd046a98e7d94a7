"""As `default_model`, on 20,001 clips. scikit-learn's cubic time rules it out as a baseline."""

from typing import Any

from benchmarks.support.training import made_up_race, splitsight

CPU_MINUTES = 5
_RUNNERS = 6667


def run() -> dict[str, Any]:
    return {f"{3 * _RUNNERS} clips": splitsight(made_up_race(_RUNNERS))}
