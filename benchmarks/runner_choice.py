"""How often a simulated clip needs a person to say who the runner is, or gets the wrong one."""

from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ml import simulator
from ml.encoders.pipeline import Pipeline, find_passages, load_pipeline, open_footage
from ml.encoders.recipe import obtain_recipe
from ml.errors import InputError
from ml.simulator.camera import HEIGHT_PX, WIDTH_PX
from ml.tracking.passages import doubt
from ml.tracking.tracks import overlaps
from webapp.footage.weight_folders import weight_folders

CPU_MINUTES = 5
_RACES = (
    simulator.plan_race(1001, runners=41, trouble_share=0.1),
    simulator.plan_race(1001, runners=41, trouble_share=0.1, edition=1, cloud=0.8),
)


def outcome(scene: simulator.Scene, path: Path, pipeline: Pipeline) -> str:
    try:
        ranked = find_passages(open_footage(path, pipeline), pipeline)
    except InputError:
        return "refused"
    if doubt(ranked):
        return "asked"
    chosen = ranked[0]
    true = simulator.true_boxes(scene, scene.runners[0])[chosen.start_frame : chosen.stop_frame]
    overlap = overlaps(chosen.boxes * np.tile((WIDTH_PX, HEIGHT_PX), 2), true).diagonal()
    return "right" if (overlap > 0.4).mean() > 0.5 else "wrong"


def run() -> dict[str, Any]:
    folders = weight_folders()
    pipeline = load_pipeline(obtain_recipe(folders, weight_set="paper"), folders)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")
        for race in _RACES:
            for passage in race.passages:
                scene = simulator.stage_passage(race, passage)
                simulator.write_scene(scene, path)
                counts[passage.company or "alone"][outcome(scene, path, pipeline)] += 1
    return {"simulated": True, **{company: dict(own) for company, own in counts.items()}}
