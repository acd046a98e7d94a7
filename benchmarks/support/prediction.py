"""From a stored clip to its stored prediction, by the worker's own code. Use it within `apart`."""

import os
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from django.core.files.base import ContentFile
from django.db import connection, transaction

from benchmarks.support.camera_files import decoding_seconds
from benchmarks.support.live_site import import_splits, new_race
from ml import video
from webapp.actions.core import event_action
from webapp.analysis.models import Embedding, Prediction, packed, unpacked
from webapp.base.database import migrate
from webapp.footage.intake import record, stored_original
from webapp.footage.models import Recording
from webapp.jobs.models import Job, Queue
from webapp.races.models import Race
from workers import claims, runner

_POINT, _LABELLED = "Summit", 40


def to_prediction(path: Path, rounds: int) -> dict[str, Any]:
    """Medians, from the start of the clip's job, beside only decoding the clip on all cores."""
    migrate()
    race, laps = _race_with_a_model(path), []
    for bib in range(_LABELLED + 1, _LABELLED + 1 + rounds):
        predicted, embedded = _timed(_job_for(race, bib, path))
        decoding = decoding_seconds(path, video.probe(path).seconds)
        laps.append([*predicted, *embedded, decoding["seconds"], decoding["cpu_seconds"]])
    medians = np.reshape([median(each) for each in zip(*laps, strict=True)], (3, 2))
    rows = {"to the prediction": medians[0], "to the embedding": medians[1], "decoding": medians[2]}
    return {
        name: dict(zip(("seconds", "cpu_seconds"), row.round(2).tolist(), strict=True))
        for name, row in (rows | {"prediction / decoding": medians[0] / medians[2]}).items()
    }


def _job_for(race: Race, bib: int, path: Path) -> Job:
    # An MP4 may end in a box that means nothing. The same bytes would be taken only once.
    content = path.read_bytes() + (24).to_bytes(4) + b"free" + os.urandom(16)
    Job.objects.all().delete()
    with stored_original(race, ContentFile(content), "clip") as original:
        record(race, f"{_POINT}/{bib}.mp4", original)
    job = claims.claim_next(Queue.VIDEO)
    assert job
    return job


def _timed(job: Job) -> tuple[np.ndarray, np.ndarray]:
    """Seconds and CPU seconds until the prediction is committed, and until the job has ended."""

    def now() -> np.ndarray:
        return np.array([time.perf_counter(), time.process_time()])

    def watching(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if sql.startswith(f'INSERT INTO "{Prediction._meta.db_table}"'):
            transaction.on_commit(lambda: predicted.append(now()))
        return execute(sql, *rest)

    predicted: list[np.ndarray] = []
    began = now()
    with connection.execute_wrapper(watching):
        runner.run(job)
    return predicted[0] - began, now() - began


def _race_with_a_model(path: Path) -> Race:
    """Trained on made-up variations of the clip's own embedding, which cost the same to read."""
    race, random = new_race(datetime(2024, 3, 2, tzinfo=UTC)), np.random.default_rng(0)
    import_splits(race, _POINT, ((str(bib), 20_000 + 300 * bib) for bib in range(1, 100)))
    runner.run(_job_for(race, 1, path))
    first = Embedding.objects.get()
    for entrant in race.runners.filter(bib__in=[str(bib) for bib in range(2, _LABELLED + 1)]):
        recording = Recording.objects.create(event=race.event, sha256=entrant.bib, size_bytes=1)
        clip = race.clips.create(recording=recording, runner=entrant, point=first.clip.point)
        vectors = {
            name: (array * random.normal(1, 0.05, array.shape)).astype(np.float32)
            for name, array in unpacked(first.vectors).items()
        }
        clip.embeddings.create(recipe=first.recipe, context="sb", vectors=packed(vectors))
    with event_action(race.event_id) as touched:
        touched.labels(race.pk)
    Job.objects.update(due_at=race.start)
    while job := claims.claim_next(Queue.DEFAULT):
        runner.run(job)
    return race
