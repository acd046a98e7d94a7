import errno
import sqlite3
from contextlib import closing

import psycopg
import pytest
from django.db import OperationalError, connection, transaction

from ml.errors import InputError
from tests.live.servers import free_port
from tests.site.jobs.steps import a_worker, run_as, status
from webapp.jobs import transient_errors
from webapp.jobs.models import Job
from webapp.jobs.outlook import outlooks
from webapp.jobs.queue import cancel, enqueue, retry
from webapp.storage.errors import StorageUnavailable
from workers import claims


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


def test_a_job_whose_subject_is_gone_does_not_come_back(race, monkeypatch):
    def task(job, progress):
        raise claims.ClaimLost

    assert status(run_as(monkeypatch, race, task)) == "cancelled"


def fill_the_database():
    with connection.wrap_database_errors, closing(sqlite3.connect(":memory:")) as database:
        database.execute("PRAGMA max_page_count = 1")
        database.execute("CREATE TABLE big (content)")


def fill_the_disk_under_a_library():
    raise InputError("It could not be saved.") from OSError(errno.EDQUOT, "Disk quota exceeded")


def lose_the_storage():
    raise StorageUnavailable


def lose_postgres():
    try:
        psycopg.connect(host="127.0.0.1", port=free_port())
    except psycopg.Error as error:
        raise OperationalError from error


@pytest.mark.parametrize(
    ("fault", "waits_for"),
    [
        (fill_the_database, transient_errors.NO_ROOM),
        (fill_the_disk_under_a_library, transient_errors.NO_ROOM),
        (lose_the_storage, transient_errors.NO_STORAGE),
        (lose_postgres, transient_errors.NO_DATABASE),
    ],
)
def test_passing_trouble_pauses_a_job_and_costs_no_attempt(race, monkeypatch, fault, waits_for):
    job = run_as(monkeypatch, race, lambda job, progress: fault())
    assert (status(job), job.attempts) == ("waiting", 0)
    a_worker("default")
    assert outlooks([job.pk])[job.pk].sentence == waits_for
    assert claims.claim_next("default") is None
    Job.objects.update(due_at=job.started_at)
    assert claims.claim_next("default").reason == ""


def test_a_wrong_query_is_not_waited_out(race, monkeypatch):
    def task(job, progress):
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT * FROM no_such_table")

    assert status(run_as(monkeypatch, race, task)) == "failed"
