"""Raw recordings and passages as the video work would leave them."""

import hashlib
from dataclasses import asdict

import numpy as np
from django.core.files.base import ContentFile

from ml.tracking.appearance import unit
from ml.video import VideoInfo
from tests.site.support import run_jobs, url
from webapp.actions.runners import add_runner
from webapp.actions.times import type_time
from webapp.footage.models import Passage, Recording, Scan
from webapp.footage.scans import match_again, place_scans

CRT = 30000


def stored_scan(race, name, camera_time=None, seconds=3600):
    digest = hashlib.sha256(name.encode()).hexdigest()
    info = VideoInfo(640, 360, 640, 360, seconds, 0, allow_damage=True)
    recording = Recording.objects.create(
        event=race.event, name=name, sha256=digest, size_bytes=1, measured=asdict(info)
    )
    scan = Scan.objects.create(
        recording=recording, race=race, part_count=1, camera_time=camera_time
    )
    scan.still.save("still.jpg", ContentFile(b"still"))
    place_scans(race)
    return Scan.objects.get(pk=scan.pk)


def read_passage(scan, seconds, bib=None):
    track = scan.recording.tracks.create(
        start_frame=round(seconds * 25), boxes=np.zeros((25, 4)).tobytes(), interest=1
    )
    colours = unit(np.random.default_rng(round(seconds * 10)).random(648)).astype("<f4")
    match_again(scan.recording.camera)
    return scan.passages.create(
        track=track,
        seconds=seconds,
        views=[],
        colours=colours.tobytes(),
        confidences={bib: 0.85} if bib else {},
    )


def enter(race, bib, seconds, point=None):
    runner = race.runners.filter(bib=bib).first()
    runner = runner or add_runner(race, {"bib": bib, "name": f"Runner {bib}"})
    if seconds is not None:
        type_time(runner, point or race.points.first(), "in", CRT + seconds, None)
    return runner


def matched(*passages):
    run_jobs("default")
    found = [Passage.objects.get(pk=passage.pk) for passage in passages]
    return [passage.clip.bib if passage.clip else "" for passage in found]


def camera_url(race, scan):
    return url("camera", race, scan.recording.camera_id)
