"""A clip is predicted as soon as its scene and gait are known, before the backbone runs."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from ml.encoders.pipeline import ESTIMATE_ENCODERS
from ml.errors import InputError
from tests.site.analysis.test_team_models import HOURS, film
from tests.site.support import run_jobs
from webapp.analysis.models import Analysis, unpacked
from webapp.jobs.kinds import LIVE
from webapp.jobs.queue import enqueue
from workers import claims, runner


def test_the_prediction_comes_before_the_backbone_and_is_the_same(race, monkeypatch):
    film(race, HOURS)
    clip = film(race, [12.2], has_split=False)[0]
    arrays = unpacked(clip.embeddings.get(context="sb").vectors)
    fields = ["model", "crt_seconds", "low_seconds", "is_out_of_range", "rivals"]
    expected, recipe = clip.predictions.values(*fields).get(), Analysis.objects.get().recipe.value
    other_track = clip.recording.tracks.create(
        start_frame=9, boxes=np.zeros(100).tobytes(), interest=0
    )

    def embed(recipe=recipe, meanwhile=lambda: None):
        def measured(shot, encoders, progress=None):
            if encoders is not ESTIMATE_ENCODERS:
                raise InputError("The GPU has no room for one clip.")
            meanwhile()
            return {name: arrays[name] for name in ("gait", "scene")}

        monkeypatch.setattr("ml.encoders.pipeline.encode", measured)
        pipeline = SimpleNamespace(recipe=recipe)
        monkeypatch.setattr("workers.tasks.clips.race_pipeline", lambda *_: pipeline)
        clip.predictions.all().delete()
        enqueue("embed", race.pk, clip_id=clip.pk)
        run_jobs("video")
        return list(clip.predictions.values(*fields))

    clip.embeddings.all().delete()
    monkeypatch.setattr("workers.tasks.clips._is_raw_after_all", lambda *_: False)
    monkeypatch.setattr("workers.tasks.clips.clip_footage", lambda *_: None)
    monkeypatch.setattr("ml.encoders.pipeline.shot_of", lambda *_: None)
    assert embed() == [expected]
    assert embed(replace(recipe, flow="tvl1")) == []
    assert embed(meanwhile=lambda: race.clips.filter(pk=clip.pk).update(track=other_track)) == []


def test_a_live_clips_backbone_waits_for_the_next_runners_prediction(race, monkeypatch):
    film(race, HOURS)
    clips = film(race, [12.2, 12.3], has_split=False)
    arrays, steps = unpacked(clips[0].embeddings.get(context="sb").vectors), []

    def measured(shot, encoders, progress=None):
        steps.append((shot, "first" if encoders is ESTIMATE_ENCODERS else "backbone"))
        return arrays

    pipeline = SimpleNamespace(recipe=Analysis.objects.get().recipe.value)
    monkeypatch.setattr("ml.encoders.pipeline.encode", measured)
    monkeypatch.setattr("workers.tasks.clips.race_pipeline", lambda *_: pipeline)
    monkeypatch.setattr("workers.tasks.clips._is_raw_after_all", lambda *_: False)
    monkeypatch.setattr("workers.tasks.clips.clip_footage", lambda clip, _: clip)
    monkeypatch.setattr("ml.encoders.pipeline.shot_of", lambda clip, _: clip)
    for clip in clips:
        clip.embeddings.all().delete()
        clip.predictions.all().delete()
        enqueue("embed", race.pk, clip_id=clip.pk, priority=LIVE["embed"], delay_seconds=-5)
    for _ in range(3):
        runner.run(claims.claim_next("video"))
    one, other = clips
    assert steps == [
        *((one, "first"), (other, "first"), (other, "backbone")),
        *((one, "first"), (one, "backbone")),
    ]
    assert all(clip.embeddings.count() == clip.predictions.count() == 1 for clip in clips)
