"""A seeded race of drawn runners, written as ordinary video files and a timing file."""

from ml.simulator.field import PlannedPass, Point, Runner, SimulatedRace, plan_race
from ml.simulator.filming import film, true_boxes
from ml.simulator.scene import Actor, Scene, stage_passage, stage_together
from ml.simulator.writing import labels_csv, timing_csv, write_clip, write_scene

__all__ = [
    "Actor",
    "PlannedPass",
    "Point",
    "Runner",
    "Scene",
    "SimulatedRace",
    "film",
    "labels_csv",
    "plan_race",
    "stage_passage",
    "stage_together",
    "timing_csv",
    "true_boxes",
    "write_clip",
    "write_scene",
]
