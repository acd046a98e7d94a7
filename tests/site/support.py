"""Steps that many site tests share."""

import base64
import hashlib
from dataclasses import replace

import numpy as np
from django.urls import reverse
from django.utils import timezone

from ml.encoders import gait
from ml.encoders.recipe import BACKBONES, VERSION
from ml.encoders.recipe import Recipe as RecipeValue
from tests.ml.regression.races import steady_gait
from webapp.actions.times import type_time
from webapp.analysis.models import Analysis, Embedding, Recipe, packed
from webapp.footage.models import Recording
from webapp.jobs.models import Job, Queue
from webapp.timing.importing import import_file
from webapp.timing.reading import File
from workers import claims, runner

TUS = {"Tus-Resumable": "1.0.0"}


def url(name, race, *args):
    return reverse(name, args=[race.pk, *args])


def text(response):
    return " ".join(response.content.decode().split())


def imported(race, content, choices=None, **options):
    """Imports text as a timing file, and returns its record."""
    return import_file(race, File("splits.csv", content.encode()), choices, **options)


def run_jobs(*queues):
    """Do all waiting work now, delays or not."""
    while True:
        Job.objects.filter(status=Job.Status.WAITING).update(due_at=timezone.now())
        job = next(filter(None, map(claims.claim_next, queues or Queue.values)), None)
        if job is None:
            return
        runner.run(job)


def begin_upload(client, race, name, size):
    metadata = "filename " + base64.b64encode(name.encode()).decode()
    headers = {**TUS, "Upload-Length": str(size), "Upload-Metadata": metadata}
    return client.post(url("uploads", race), headers=headers)


def send_part(client, location, content, offset=0):
    headers = {**TUS, "Upload-Offset": str(offset)}
    return client.patch(location, content, "application/offset+octet-stream", headers=headers)


def upload(client, race, name, content):
    """Returns the clip that holds this content."""
    location = begin_upload(client, race, name, len(content))["Location"]
    if content:
        assert send_part(client, location, content).status_code == 204
    return race.clips.get(recording__sha256=hashlib.sha256(content).hexdigest())


def embedded_clip(race, bib, point, crt_seconds, *, has_split=True, scene=None):
    """A clip as the video work would leave it, with made-up features that follow its CRT.

    With a `scene` it has the latest recipe, and otherwise the first.
    """
    value = RecipeValue("inflated-resnet18", "dis", "d" * 64, "r" * 64, None, "test", version=1)
    if scene is not None:
        value = replace(value, pooling=BACKBONES[value.backbone].pooling, version=VERSION)
    recipe, _ = Recipe.objects.get_or_create(
        fingerprint=value.fingerprint, defaults={"settings": vars(value)}
    )
    Analysis.objects.get_or_create(race=race, defaults={"recipe": recipe})
    entrant, _ = race.runners.get_or_create(bib=bib, defaults={"name": f"Runner {bib}"})
    if has_split:
        type_time(entrant, point, "in", crt_seconds, None)
    name = f"{point.name}/{bib}.mp4"
    recording = Recording.objects.create(
        event=race.event, name=name, sha256=hashlib.sha256(name.encode()).hexdigest(), size_bytes=1
    )
    track = recording.tracks.create(start_frame=0, boxes=np.zeros((25, 4)).tobytes(), interest=1)
    clip = race.clips.create(recording=recording, track=track, bib=bib, runner=entrant, point=point)
    direction = np.random.default_rng(0).normal(size=(2, 512))
    noise = np.random.default_rng(int(crt_seconds)).normal(size=(2, 512))
    rgb, flow = (direction * crt_seconds / 3600 + noise).astype(np.float32)
    scenery = np.random.default_rng(clip.pk).normal(size=512).astype(np.float32)
    contexts = {
        "sb": {"sb_rgb_512": rgb, "sb_flow_512": flow, "gait": steady_gait(int(crt_seconds))},
        "bg": {"bg_rgb_512": scenery, "bg_flow_512": np.zeros_like(scenery)},
    }
    if scene is not None:
        contexts["sb"] |= {"scene": scene, "gait": contexts["sb"]["gait"][: gait.MAP]}
    for context, vectors in contexts.items():
        Embedding.objects.create(clip=clip, recipe=recipe, context=context, vectors=packed(vectors))
    return clip
