"""How often a simulated clip needs a person to say who the runner is, or gets the wrong one."""

from collections import Counter, defaultdict
from typing import Any

from benchmarks.support import gaits

CPU_MINUTES = 6


def run() -> dict[str, Any]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for race in gaits.untuned_races():
        for passage in race.passages:
            counts[passage.company or "alone"][gaits.filmed(race, passage).outcome] += 1
    return {"simulated": True, **{company: dict(own) for company, own in counts.items()}}
