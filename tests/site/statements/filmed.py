"""Videos that are a table of who goes by, with stand-ins for the work on their frames.

Finding passages again, replacing a damaged copy and matching run as the real jobs. A picture is
the text of who can be seen in it.
"""

import hashlib
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from uuid import uuid4

import numpy as np
from django.core.files.base import ContentFile
from django.test import TestCase

from ml.bibs.views import View
from ml.tracking.appearance import unit
from ml.tracking.passages import Passage as Found
from ml.tracking.trails import boxes_at, difference
from ml.video import FPS, VideoInfo
from webapp.actions.core import event_action
from webapp.actions.footage import record_video
from webapp.analysis.versions import choose_model
from webapp.footage.erased import erasure_of, hidden_in
from webapp.footage.intake import stored_original
from webapp.footage.models import Clip, Passage, Recording, Scan, Track
from webapp.footage.scans import find_again, match_again
from webapp.footage.stretches import with_neighbours
from webapp.jobs.models import Job
from workers import runner
from workers.claims import ClaimLost, saving_results
from workers.tasks import TASKS
from workers.tasks.pictures import Picture, saving_with
from workers.tasks.recordings import job_scan

GUN = datetime(2024, 3, 1, 5, tzinfo=UTC)
FAST_SECONDS = 200
_MOST_JOBS = 400


class Person(NamedTuple):
    label: str
    seconds: float
    read_bib: str = ""
    # People in different lanes are in view together, and are told apart by their boxes.
    lane: int = 0

    @property
    def trail(self):
        top = 0.1 + 0.5 * self.lane
        return np.array(
            [[self.seconds + n, 0.45 + n / 5, top, 0.55 + n / 5, top + 0.3] for n in range(-2, 3)]
        )

    @property
    def found(self):
        start_frame = round(self.seconds * FPS) - FPS // 2
        boxes = boxes_at(self.trail, (start_frame + np.arange(FPS)) / FPS)
        nobody = np.empty((0, 4))
        colours = unit(np.random.default_rng(list(self.label.encode())).random(648) ** 6)
        views = [View(self.seconds, boxes[0], nobody, nobody)]
        return Found(start_frame, boxes, 1, self.seconds, self.trail, views, colours)


class Video(NamedTuple):
    people: tuple[Person, ...]
    # Of a raw recording: its first frame after the gun, by its camera's clock.
    stamp_seconds: float | None = None
    is_raw: bool = False
    lost_seconds: float = 0

    @property
    def content(self):
        """A damaged copy has the bytes of the good one, but for its end."""
        noise = np.random.default_rng(list(self.people[0].label.encode())).bytes(4096)
        return noise[:-1] if self.lost_seconds else noise


_FIRST = (
    Person("<a1>", 60, "101"),
    Person("<a2>", 120, "102"),
    Person("<a3>", 121, lane=1),
    Person("<a4>", 180, "103"),
    Person("<a5>", 240, "104", lane=1),
)
_SECOND = (Person("<b1>", 1), Person("<b2>", 120, "201"))
VIDEOS = {
    "Hut/a.mp4": Video(_FIRST, 3600 + FAST_SECONDS, True, lost_seconds=20),
    "Hut/b.mp4": Video(_SECOND, 3900 + FAST_SECONDS, True),
    "Again/a.mp4": Video(_FIRST, 3600 + FAST_SECONDS, True),
    "Card/c.mp4": Video((Person("<c1>", 60, "101"), Person("<c2>", 120, "102")), None, True),
    "Ridge/101.mp4": Video((Person("<d1>", 3),)),
    "Day/102.mp4": Video((Person("<e1>", 3), Person("<e2>", 3, lane=1))),
    "Day/Finish 103.mp4": Video((Person("<f1>", 3),)),
    "Finish/201.mp4": Video((Person("<g1>", 3),)),
    "Day/106.mp4": Video((Person("<h1>", 3),)),
}


def video_of(recording):
    return VIDEOS[recording.name]


def person_of(track):
    people = video_of(track.recording).people
    return next(p for p in people if difference(p.trail, track.trail) is not None)


def sha256_of(name):
    return hashlib.sha256(VIDEOS[name].content).hexdigest()


def upload(race, name):
    with stored_original(race, ContentFile(VIDEOS[name].content)) as original:
        return record_video(race, name, original, VIDEOS[name].is_raw)[0]


def claim(job):
    Job.objects.filter(pk=job.pk).update(status=Job.Status.RUNNING, claim=uuid4())
    return Job.objects.select_related("race__event").get(pk=job.pk)


def work():
    """Does all waiting work now. Fails if a job does, or if jobs keep asking for each other."""
    waiting = Job.objects.filter(status=Job.Status.WAITING).order_by("priority", "pk")
    with TestCase.captureOnCommitCallbacks(execute=True):
        for _ in range(_MOST_JOBS):
            if not (job := waiting.only("pk").first()):
                break
            runner.run(claim(job))
    unfinished = Job.objects.exclude(status__in=[Job.Status.DONE, Job.Status.CANCELLED])
    assert not list(unfinished.values_list("kind", "status", "reason")), "a job did not finish"


def stand_in(monkeypatch):
    monkeypatch.setattr("workers.tasks.passages._found", _found)
    for task in (open_recording, read_bib, cut_passage, embed, preview, train):
        monkeypatch.setitem(TASKS, task.__name__, f"{__name__}.{task.__name__}")


def _found(scan, rules, progress):
    for person in video_of(scan.recording).people:
        seconds, left, _, right, bottom = person.trail.T
        feet = np.c_[(left + right) / 2, bottom]
        if rules.heeds(feet).any() and (not rules.line or rules.crossing_seconds(seconds, feet)):
            yield person.found


def _picture(row, field, recording, seconds):
    hidden = hidden_in(recording)
    seen = [
        person.label
        for person in video_of(recording).people
        if abs(person.seconds - seconds) <= 2
        and all(difference(person.trail, trail) is None for trail in hidden)
    ]
    return Picture(row, field, " ".join(["picture of", *seen]).encode())


def open_recording(job, progress):
    scan = job_scan(job)
    video, own = video_of(scan.recording), Scan.objects.filter(pk=scan.pk)
    info = VideoInfo(640, 360, 640, 360, 300, 0, allow_damage=True)
    with saving_with(job, [] if scan.still else [_picture(scan, "still", scan.recording, 0)]):
        if not scan.part_count:
            Recording.objects.filter(pk=scan.pk).update(measured=asdict(info))
            own.update(part_count=1, lost=[[0, video.lost_seconds]] if video.lost_seconds else [])
            if video.stamp_seconds:
                stamp = GUN + timedelta(seconds=video.stamp_seconds)
                own.filter(camera_time=None).update(camera_time=stamp)
            scan.parts.create(index=0, content=b"")
            find_again(with_neighbours(job_scan(job)))


def _passage(job):
    passages = Passage.objects.select_related("track__recording__camera")
    if passage := passages.filter(pk=job.arguments["passage"]).first():
        return passage
    raise ClaimLost


def read_bib(job, progress):
    passage = _passage(job)
    track, bib = passage.track, person_of(passage.track).read_bib
    with saving_results(job):
        match_again(track.recording.camera)
        Passage.objects.filter(pk=passage.pk).update(confidences={bib: 0.85} if bib else {})


def cut_passage(job, progress):
    passage = _passage(job)
    track = passage.track
    with saving_with(job, [_picture(track, "video", track.recording, passage.seconds)]):
        pass


def embed(job, progress):
    clip = job.clip
    if clip.track_id:
        return
    recording = clip.recording
    with event_action(recording.event_id), saving_results(job):
        if not recording.tracks.exists():
            people = [p for p in video_of(recording).people if not erasure_of(recording, p.trail)]
            Track.objects.bulk_create(Track.of(recording, person.found) for person in people)
        Clip.objects.filter(pk=clip.pk, track=None).update(track=recording.tracks.first())
    preview(job, progress)


def preview(job, progress):
    tracks = job.clip.own_tracks.filter(still="")
    with saving_with(job, [_picture(each, "still", each.recording, 3) for each in tracks]):
        pass


def train(job, progress):
    with event_action(job.race.event_id), saving_results(job):
        choose_model(job.race)
