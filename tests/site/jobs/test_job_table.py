from datetime import timedelta

import pytest
from django.utils import timezone

from ml.errors import InputError
from tests.live.servers import free_port
from webapp.jobs import broker, claims
from webapp.jobs.models import Job
from webapp.jobs.outlook import outlooks
from webapp.jobs.queue import cancel, enqueue, retry
from workers import runner


def status(job):
    job.refresh_from_db()
    return job.status


def lose_the_worker():
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(seconds=claims.SILENT_SECONDS + 1))
    claims.recover_lost_jobs()


def test_asking_twice_makes_one_job_that_is_claimed_once(race):
    assert enqueue("train", race.pk) == enqueue("train", race.pk)
    assert claims.claim_next("default")
    assert claims.claim_next("default") is None


def test_asking_while_it_runs_makes_it_run_again(race):
    job = enqueue("train", race.pk)
    running = claims.claim_next("default")
    enqueue("train", race.pk)
    claims.finish(running)
    assert status(job) == "waiting"
    claims.finish(claims.claim_next("default"))
    assert status(job) == "done"


def test_a_delayed_job_waits_and_later_requests_do_not_put_it_off(race):
    first = enqueue("train", race.pk, delay_seconds=60)
    assert claims.claim_next("default") is None
    assert enqueue("train", race.pk, delay_seconds=600).due_at == first.due_at


def test_predictions_come_before_previews(race):
    enqueue("preview", race.pk)
    enqueue("embed", race.pk)
    assert claims.claim_next("video").kind == "embed"


def test_a_job_with_a_living_worker_is_left_alone(race):
    job = enqueue("train", race.pk)
    claims.claim_next("default")
    claims.recover_lost_jobs()
    assert status(job) == "running"


def test_a_dead_workers_job_comes_back_and_that_worker_can_no_longer_write(race):
    job = enqueue("train", race.pk)
    stale = claims.claim_next("default")
    lose_the_worker()
    assert claims.claim_next("default") == job
    with pytest.raises(claims.ClaimLost), claims.saving_results(stale):
        pass
    claims.finish(stale)
    assert status(job) == "running"


def test_a_job_that_keeps_killing_its_worker_fails(race):
    job = enqueue("train", race.pk)
    for _ in range(claims.MAX_ATTEMPTS):
        assert claims.claim_next("default")
        lose_the_worker()
    assert status(job) == "failed"
    assert "worker died" in job.reason


def run_as(monkeypatch, race, task):
    job = enqueue("train", race.pk)
    monkeypatch.setattr(runner, "task_for", lambda kind: task)
    runner.run(claims.claim_next("default"))
    return job


def test_cancelling_stops_a_running_job_and_retry_brings_it_back(race, monkeypatch):
    reached = []

    def task(job, progress):
        cancel(Job.objects.all())
        progress("Training", 0.5)
        reached.append("the end")

    job = run_as(monkeypatch, race, task)
    assert (status(job), reached) == ("cancelled", [])
    retry(Job.objects.all())
    assert status(job) == "waiting"


@pytest.mark.parametrize(
    ("error", "reason"),
    [(InputError("The file is empty."), "The file is empty."), (KeyError("secret"), "went wrong")],
)
def test_only_a_users_error_is_shown_to_the_user(race, monkeypatch, error, reason):
    def task(job, progress):
        raise error

    job = run_as(monkeypatch, race, task)
    assert status(job) == "failed"
    assert reason in job.reason
    assert "secret" not in job.reason


def test_a_waiting_job_says_what_it_waits_for(race):
    first, second = (enqueue("embed", race.pk, key=key) for key in "ab")
    assert "none is running" in outlooks()[first.pk].sentence
    claims.note_presence("video")
    running = claims.claim_next("video")
    assert outlooks()[second.pk].sentence == "Waiting behind 1 other job"
    claims.report(running, stage="Downloading yolox_nano.onnx")
    assert "weights" in outlooks()[second.pk].sentence


def test_time_left_comes_from_finished_jobs(race):
    now = timezone.now()
    done, _, last = (enqueue("embed", race.pk, key=key) for key in "abc")
    Job.objects.filter(pk=done.pk).update(
        status="done", started_at=now - timedelta(seconds=10), finished_at=now
    )
    claims.note_presence("video")
    assert outlooks()[last.pk].seconds_left == 20


def test_work_is_kept_while_redis_is_down(
    race, settings, django_capture_on_commit_callbacks, caplog
):
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}/0"
    broker.celery_app.cache_clear()
    with django_capture_on_commit_callbacks(execute=True):
        job = enqueue("train", race.pk)
    broker.celery_app.cache_clear()
    assert status(job) == "waiting"
    assert "Redis is out of reach" in caplog.text
