"""100 simulated clips through upload, queue and database to predictions, beside `embed`."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings

from benchmarks.support.apart import apart
from benchmarks.support.clips import HEADLINE, clip_file
from benchmarks.support.live_site import live_site, new_race
from benchmarks.support.timed import timed
from ml import simulator
from webapp.timing.importing import import_file
from webapp.timing.reading import File

CPU_MINUTES = 15
_AFTERWARDS = ("preview", "embed_context")


def run() -> dict[str, Any]:
    return {"3 s, 360p": compare(is_large=False), "7 s, 1080p": compare(is_large=True)}


def compare(is_large: bool) -> dict[str, Any]:
    plan = simulator.plan_race(811, runners=50, points=2, clip_seconds=3)
    with TemporaryDirectory() as folder:
        for passage in plan.passages:
            path = Path(folder, passage.file)
            path.parent.mkdir(exist_ok=True)
            if is_large:
                _copy_unlike_the_others(clip_file(HEADLINE), path)
            else:
                simulator.write_clip(plan, passage, path)
        return apart(_measure, plan, Path(folder), SPLITSIGHT_WEIGHTS="paper")


def _copy_unlike_the_others(source: Path, path: Path) -> None:
    """An MP4 may end in a box that means nothing. The same bytes would be taken only once."""
    path.write_bytes(source.read_bytes() + (24).to_bytes(4) + b"free" + os.urandom(16))


def _measure(plan: simulator.SimulatedRace, folder: Path) -> dict[str, Any]:
    names = [passage.file for passage in plan.passages]
    embed = [sys.executable, str(settings.BASE_DIR / "manage.py"), "embed", *names]
    options = ["--weights=paper", "--out=clips.npz"]
    command = timed(lambda: subprocess.run([*embed, *options], cwd=folder, check=True))["seconds"]
    with live_site() as site:
        race = new_race(plan.start)
        timing = File("timing.csv", simulator.timing_csv(plan).encode())
        import_file(race, timing, {"time_kind": "elapsed"})

        def to_predictions() -> None:
            for name in names:
                site.upload(race, name, folder / name)
            site.wait_for_jobs(besides=_AFTERWARDS)

        seconds = timed(to_predictions)["seconds"]
        return {
            "clips": len(names),
            "clips_predicted": race.clips.exclude(predictions=None).count(),
            "site_seconds": seconds,
            "embed_seconds": command,
            "site_slower_by": round(seconds / command - 1, 2),
            "stages": site.stages(race),
            "peak_memory_mb": site.peak_memory_mb(),
        }
