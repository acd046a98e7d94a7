"""Seeded corruptions of small videos, timing files and an archive, through their real entries.

Each must end in a result or a clear error, within a cap on memory and on CPU time.
"""

from collections.abc import Iterable
from typing import Any

from django.core.management import CommandError

from benchmarks.support.apart import apart

CPU_MINUTES = 2


def run(seeds: Iterable[int] = range(1000)) -> dict[str, Any]:
    figures, faults = apart(
        _counted, list(seeds), OMP_NUM_THREADS="1", SPLITSIGHT_LOG_LEVEL="error"
    )
    if faults:
        raise CommandError("\n".join([*faults, f"Faults: {len(faults)}."]))
    return figures


def _counted(seeds: list[int]) -> tuple[dict[str, Any], list[str]]:
    # Only once Django is set up in the other process.
    from benchmarks.support.corruption.cases import kind_of, tried

    ended = dict(zip(seeds, tried(seeds), strict=True))
    figures = {}
    for kind in dict.fromkeys(map(kind_of, seeds)):
        own = [ending for seed, ending in ended.items() if kind_of(seed) == kind]
        figures[kind] = {
            "results": sum(not (each.refusal or each.fault) for each in own),
            "clear errors": sum(bool(each.refusal and not each.fault) for each in own),
            "faults": sum(bool(each.fault) for each in own),
            "most_cpu_seconds": round(max(each.cpu_seconds for each in own), 1),
            "peak_mb": max(each.peak_mb for each in own),
        }
    faults = [f"Seed {seed}, {kind_of(seed)}: {e.fault}" for seed, e in ended.items() if e.fault]
    return figures, faults
