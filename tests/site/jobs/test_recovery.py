from datetime import timedelta

import pytest
from django.db.models import F

from tests.site.jobs.steps import a_worker, status
from webapp.jobs import presence
from webapp.jobs.models import Job, Worker
from webapp.jobs.outlook import outlooks
from webapp.jobs.queue import enqueue, retry
from workers import claims, recovery, sweeper

SILENCE = timedelta(seconds=presence.SILENT_SECONDS + 1)


def fall_silent():
    Job.objects.update(heartbeat_at=F("heartbeat_at") - SILENCE)
    Worker.objects.update(seen_at=F("seen_at") - SILENCE)


def claimed():
    worker_id = a_worker("default")
    return worker_id, claims.claim_next("default", worker_id)


def test_a_job_stays_with_a_worker_that_beats_however_long_its_step(race):
    job = enqueue("train", race.pk)
    worker_id, _ = claimed()
    fall_silent()
    assert presence.beat(worker_id, "default").job == job
    recovery.recover_lost_jobs()
    assert status(job) == "running"


def test_a_silent_workers_job_comes_back_and_that_worker_can_no_longer_write(race):
    job = enqueue("train", race.pk)
    _, stale = claimed()
    fall_silent()
    recovery.recover_lost_jobs()
    assert claimed()[1] == job
    with pytest.raises(claims.ClaimLost), claims.saving_results(stale):
        pass
    claims.finish(stale)
    claims.release(stale)
    claims.drop(stale)
    assert status(job) == "running"


def test_a_job_that_keeps_killing_its_worker_lets_others_by_and_fails(race):
    job = enqueue("train", race.pk)
    innocent = enqueue("train", race.pk, key="innocent")
    recovery.take_back(claimed()[0], has_crashed=True)
    assert claimed()[1] == innocent
    recovery.take_back(claimed()[0], has_crashed=True)
    assert "worker died" in outlooks([job.pk])[job.pk].sentence
    Job.objects.update(due_at=F("started_at"))
    recovery.take_back(claimed()[0], has_crashed=True)
    assert status(job) == "failed"
    assert "died or hung 3 times" in job.reason
    retry(Job.objects.all())
    assert (status(job), job.crashes) == ("waiting", 0)


def test_it_takes_ten_power_cuts_to_fail_a_job_and_no_number_of_restarts(race):
    job = enqueue("train", race.pk)
    for _ in range(recovery.MAX_ATTEMPTS):
        recovery.take_back(claimed()[0])
        assert claimed()[1] == job
        fall_silent()
        recovery.recover_lost_jobs()
    assert status(job) == "failed"
    assert "machine stopped 10 times" in job.reason


def test_after_an_outage_workers_get_time_to_beat_before_their_jobs_are_taken(race, monkeypatch):
    job, own = enqueue("train", race.pk), sweeper.Sweeper()

    def sweep_at(*instants):
        for seconds in instants:
            monkeypatch.setattr(sweeper, "wall_seconds", lambda now=seconds: now)
            own.sweep()

    claimed()
    sweep_at(0, 3, 6, 9)
    fall_silent()
    sweep_at(100, 103, 106)
    assert status(job) == "running"
    sweep_at(109)
    assert status(job) == "waiting"


def test_a_night_of_sleep_costs_a_laptop_no_job(race):
    job = enqueue("train", race.pk)
    (busy, _), gone = claimed(), a_worker("video")
    Job.objects.update(heartbeat_at=F("heartbeat_at") - timedelta(hours=8))
    Worker.objects.update(seen_at=F("seen_at") - timedelta(hours=8))
    sweeper.Sweeper().sweep()
    presence.beat(busy, "default")
    recovery.recover_lost_jobs()
    assert status(job) == "running"
    assert not Worker.objects.filter(pk=gone).exists()
