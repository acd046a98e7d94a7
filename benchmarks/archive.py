"""Exporting, importing and verifying a simulated race, beside a plain copy of its data folder."""

import hashlib
import io
import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import transaction
from django.db.models import F

from benchmarks.support.apart import apart
from benchmarks.support.stored_race import store_times
from benchmarks.support.timed import peak_memory_mb, timed
from ml.encoders.recipe import Recipe as RecipeValue
from ml.timing.model import Point
from webapp.accounts.first_account import first_team
from webapp.actions.races import create_race
from webapp.analysis.models import Recipe, packed
from webapp.races.bulk import insert_rows
from webapp.races.models import Race, Sighting, Split

CPU_MINUTES = 4
_SIZES = {"usual": 1, "ten times": 10}
_RUNNERS, _POINTS, _CLIPS = 2500, 25, 456
_RECORDING_BYTES, _PREVIEW_BYTES = 500_000, 30_000


def _store_race(scale: int) -> None:
    """Every runner has every split, each with its sighting. The footage is noise."""
    call_command("migrate", verbosity=0)
    points = [Point(f"Point {order}", 7 * order) for order in range(1, _POINTS + 1)]
    with transaction.atomic():
        race = create_race(first_team().events.create(name="Benchmark"), "Benchmark", None, points)
        legs = np.random.default_rng(0).uniform(4000, 6000, (scale * _RUNNERS, _POINTS))
        store_times(race, legs.round().cumsum(axis=1))
        splits = Split.objects.values_list("pk", "runner", "runner__bib", "point", "point__place")
        seconds = dict(Split.objects.values_list("pk", "in_seconds"))
        columns = "id runner_id bib point_id place_id elapsed_seconds side source standing"
        rows = [(*row, seconds[row[0]], "in", "file", 0, False) for row in splits]
        insert_rows(Sighting, [*columns.split(), "point_is_inferred"], rows)
        Split.objects.update(in_sighting=F("pk"))
        _film(race, scale * _CLIPS)


def _film(race: Race, clips: int) -> None:
    random = np.random.default_rng(0)
    value = RecipeValue("i3d", "dis", "d" * 64, "e" * 64, None, "benchmark")
    recipe = Recipe.objects.create(fingerprint=value.fingerprint, settings=asdict(value))
    for split in Split.objects.order_by("pk")[:clips]:
        content = random.bytes(_RECORDING_BYTES)
        recording = race.event.recordings.create(
            name=f"{split.pk}.mp4",
            file=default_storage.save(f"recordings/{split.pk}", ContentFile(content)),
            sha256=hashlib.sha256(content).hexdigest(),
            size_bytes=len(content),
        )
        preview = ContentFile(content[:_PREVIEW_BYTES])
        previews = {
            kind: default_storage.save(f"previews/{split.pk}-{kind}", preview)
            for kind in ("still", "video", "masked_video")
        }
        boxes = random.random((175, 4)).tobytes()
        track = recording.tracks.create(start_frame=0, boxes=boxes, interest=1, **previews)
        clip = race.clips.create(
            recording=recording, track=track, runner_id=split.runner_id, point_id=split.point_id
        )
        for context in ("sb", "bg"):
            lengths = {f"{context}_{s}_{n}": n for s in ("rgb", "flow") for n in (400, 1024)}
            vectors = {key: random.random(length, np.float32) for key, length in lengths.items()}
            clip.embeddings.create(recipe=recipe, context=context, vectors=packed(vectors))


def _measured(*command: str) -> dict[str, float]:
    figures = timed(lambda: call_command(*command, stdout=io.StringIO(), stderr=io.StringIO()))
    return figures | {"peak_mb": peak_memory_mb()}


def _at_scale(scale: int) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        old, new, copy, archive = (f"{folder}/{name}" for name in ("old", "new", "copy", "zip"))
        apart(_store_race, scale, SPLITSIGHT_HOME=old)
        figures: dict[str, Any] = {"plain copy": timed(lambda: shutil.copytree(old, copy))}
        shutil.rmtree(copy)
        figures["empty site"] = apart(_measured, "migrate", SPLITSIGHT_HOME=new)
        steps = {
            "export": (old, "export_race", "Benchmark", "--out", archive),
            "import": (new, "import_race", archive),
            "verify": (new, "verify"),
        }
        for name, (home, *command) in steps.items():
            figures[name] = apart(_measured, *command, SPLITSIGHT_HOME=home)
        return figures | {"archive_mb": round(Path(archive).stat().st_size / 1e6)}


def run() -> dict[str, Any]:
    return {name: _at_scale(scale) for name, scale in _SIZES.items()}
