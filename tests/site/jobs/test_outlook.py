from datetime import timedelta

from django.utils import timezone

from ml.progress import DOWNLOADING
from tests.site.jobs.steps import a_worker, another_teams_race
from webapp.jobs.models import Job, Worker
from webapp.jobs.outlook import outlooks
from webapp.jobs.queue import enqueue
from webapp.storage import disk
from workers import claims


def outlook(job):
    return outlooks([job.pk])[job.pk]


def test_a_waiting_job_says_what_it_waits_for(race):
    first, second = (enqueue("embed", race.pk, key=key) for key in "ab")
    assert "none is running" in outlook(first).sentence
    running = claims.claim_next("video", a_worker("video"))
    assert outlook(second).sentence == "Waiting behind 1 other job"
    claims.report(running, stage=DOWNLOADING.format(name="yolox_nano.onnx"))
    assert "weights" in outlook(second).sentence
    Worker.objects.update(free_bytes=1000)
    assert outlook(second).sentence == "Waiting for room on the disk"


def test_a_disk_too_full_for_heartbeats_is_named_as_the_cause(race, monkeypatch):
    monkeypatch.setattr(disk, "free_bytes", lambda: 0)
    assert outlook(enqueue("embed", race.pk)).sentence == "Waiting for room on the disk"


def test_time_left_comes_from_finished_jobs_and_allows_for_other_teams(race):
    now = timezone.now()
    done, _, last = (enqueue("embed", race.pk, key=key) for key in "abc")
    Job.objects.filter(pk=done.pk).update(
        status="done", started_at=now - timedelta(seconds=10), finished_at=now
    )
    a_worker("video")
    assert outlook(last).seconds_left == 20
    enqueue("embed", another_teams_race().pk)
    assert outlook(last).seconds_left == 30
