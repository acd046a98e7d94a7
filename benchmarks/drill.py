"""A simulated race through the full stack under seeded faults, beside the same race in calm."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmarks.support.drill import faults
from benchmarks.support.drill.race_day import film_camera
from benchmarks.support.drill.run import Plan, faults_found, film, side_by_side

CPU_MINUTES = 25
# The product needs a runner for a second, and the detector may miss them in a first or last look.
_CLIP_SECONDS = 1.4
# So that the live camera films for about as long as the faults go on.
_SECONDS_A_FAULT = 12


def run() -> dict[str, Any]:
    """DRILL_CLIPS, DRILL_FAULTS and DRILL_SEED choose another drill."""
    clip_count, fault_count, seed = (
        int(os.environ.get(f"DRILL_{name}", usual))
        for name, usual in (("CLIPS", 200), ("FAULTS", 50), ("SEED", 1))
    )
    folder = Path(tempfile.mkdtemp(prefix="drill-"))
    variables = {
        "SPLITSIGHT_MODELS": str(settings.WEIGHTS_SUPPLIED_DIR or ""),
        "SPLITSIGHT_WEIGHTS": settings.NEW_RACE_WEIGHT_SET or "",
    }
    card = film(folder / "card", clip_count, seed, _CLIP_SECONDS)
    schedule = faults.schedule(faults.FULL_STACK, fault_count, seed)
    live = film_camera(folder / "camera.mp4", seed, _SECONDS_A_FAULT * fault_count)
    plans = {
        "calm": Plan(is_full_stack=True),
        "drilled": Plan(is_full_stack=True, faults=schedule, live=live),
    }
    calm, drilled = side_by_side(folder, card, plans, seed, variables)
    if found := faults_found(card, calm, drilled):
        raise RuntimeError("\n".join([f"The drill failed; its logs are in {folder}.", *found]))
    shutil.rmtree(folder)
    results = [result for (result,) in drilled.results.values()]
    return {
        "uploads_with_one_result_equal_to_calm": len(results),
        "of_them_embedded": sum(bool(result["embeddings"]) for result in results),
        "of_them_predicted": sum(bool(result["predictions"]) for result in results),
        **drilled.figures,
    }
