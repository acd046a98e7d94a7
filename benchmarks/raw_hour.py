"""A simulated 1080p hour at a checkpoint, through the real site from its upload to predictions."""

import os
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.support.apart import apart
from benchmarks.support.camera_files import Encoding, camera_file, decoding_seconds
from benchmarks.support.live_site import import_splits, live_site, new_race
from benchmarks.support.raw_scores import Found, score
from ml.simulator.recording import RawRecording, plan_recording
from webapp.footage.models import Passage
from webapp.jobs.models import PENDING
from webapp.races.models import Camera

CPU_MINUTES = 20
_SEED = 2029
_STARTS_AT = datetime(2024, 3, 2, 18, 30, tzinfo=UTC)
_RACED_SECONDS = 10 * 3600
# No prediction waits for these.
_AFTERWARDS = ("cut_passage", "preview", "embed_context")
_RUNNERS_A_MINUTE = 2.5
_DECODED_SECONDS = 120


def planned() -> RawRecording:
    """RAW_MINUTES chooses another length, with as many runners a minute."""
    minutes = int(os.environ.get("RAW_MINUTES", 60))
    runners = round(_RUNNERS_A_MINUTE * minutes)
    return plan_recording(_SEED, _STARTS_AT, seconds=60 * minutes, runners=runners)


def run() -> dict[str, Any]:
    recording = planned()
    path = camera_file(recording, Encoding())
    share = min(1, _DECODED_SECONDS / recording.seconds)
    baseline = decoding_seconds(path, share * recording.seconds)
    return {
        "simulated": True,
        "seed": _SEED,
        "gigabytes": round(path.stat().st_size / 1e9, 1),
        "decoding_alone_from_a_sample": {k: round(v / share) for k, v in baseline.items()},
        **apart(measure, recording, path, SPLITSIGHT_WEIGHTS="paper"),
    }


def measure(recording: RawRecording, path: Path) -> dict[str, Any]:
    with live_site() as site:
        race = new_race(recording.starts_at - timedelta(seconds=_RACED_SECONDS))
        splits = (
            (each.runner.bib, None if each.mat_missed else _RACED_SECONDS + each.mat_seconds)
            for each in recording.crossings
            if each.runner.bib
        )
        import_splits(race, recording.point.name, splits)
        began = time.perf_counter()
        site.upload(race, f"{recording.point.name}/GX010001.MP4", path, "raw")
        upload_seconds = time.perf_counter() - began
        site.wait_for_jobs(besides=_AFTERWARDS)
        return {
            "minutes_to_predictions": round((time.perf_counter() - began) / 60, 1),
            "upload_seconds": round(upload_seconds, 1),
            "stages": site.stages(race),
            "peak_memory_mb": site.peak_memory_mb(),
            "clips": race.clips.count(),
            "clips_predicted": race.clips.exclude(predictions=None).count(),
            "previews_and_controls_left": race.jobs.filter(status__in=PENDING).count(),
            "scores": score(recording, _found(), Camera.objects.get().clock_offset_seconds),
        }


def _found() -> list[Found]:
    return [
        Found(
            passage.seconds,
            [(view["seconds"], view["box"]) for view in passage.views],
            (passage.clip.bib, 1) if passage.clip and passage.clip.bib else None,
        )
        for passage in Passage.objects.select_related("clip")
    ]
