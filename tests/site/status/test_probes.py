import sqlite3
import threading

import psycopg
import pytest
from django.db import OperationalError, connection
from django.urls import reverse
from prometheus_client.parser import text_string_to_metric_families

from tests.site.api.steps import program
from tests.site.support import text
from webapp.jobs.models import Worker
from webapp.jobs.queue import enqueue
from webapp.status import health

TOKEN = "scree-and-moraine-42"
WELL = {"database": "ok", "storage": "ok", "broker": "unused", "workers": "ok", "deletions": "ok"}


def readiness(client):
    answer = client.get("/readyz")
    return answer.status_code, answer.json()


def degraded(**checks):
    return 200, {"status": "degraded", "checks": WELL | checks}


def database_down():
    def refuse(*_):
        cause = psycopg.OperationalError("no route to db.internal")
        raise OperationalError(*cause.args) from cause

    return connection.execute_wrapper(refuse)


def scraped(client):
    text = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).content.decode()
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    return {(each.name, *each.labels.values()): each.value for each in samples}


def test_liveness_needs_no_database_known_host_or_https(client, settings):
    settings.SECURE_SSL_REDIRECT = True
    answer = client.get("/healthz", headers={"Host": "web:8000"})
    assert answer.json() == {"status": "ok"} and not answer.cookies


def test_readiness_wants_a_worker_for_each_queue(client, workers):
    assert readiness(client) == (200, {"status": "ok", "checks": WELL})
    Worker.objects.filter(queue="video").delete()
    assert readiness(client) == degraded(workers="failing")


def test_redis_being_down_keeps_the_site_in_use(client, workers, redis_down):
    assert readiness(client) == degraded(broker="failing")


def test_a_full_disk_and_a_lost_folder_are_told_apart(client, workers, free_bytes, settings):
    settings.MEDIA_ROOT.write_text("not a folder")
    assert readiness(client) == degraded(storage="failing")
    free_bytes(0)
    assert readiness(client) == degraded(storage="full")


def test_only_the_database_takes_the_site_out_of_use(client, workers):
    with database_down():
        checks = WELL | {"database": "failing", "workers": "unknown", "deletions": "unknown"}
        assert readiness(client) == (503, {"status": "down", "checks": checks})


def test_a_page_says_that_the_database_is_away_but_not_where(owner):
    owner.raise_request_exception = False
    with database_down():
        page = owner.get(reverse("home"))
    assert page.status_code == 503 and "Waiting for the database" in text(page)
    assert "db.internal" not in text(page)


def test_a_service_that_hangs_is_failing_and_is_asked_once(monkeypatch):
    released, asked = threading.Event(), []
    probe = health._Probe("storage", lambda: asked.append(released.wait()) or health.OK)
    monkeypatch.setattr(health, "PATIENCE_SECONDS", 0.01)
    states = [probe.begin()() for _ in range(3)]
    released.set()
    probe._thread.shutdown()
    assert states == ["failing"] * 3 and len(asked) == 1


@pytest.mark.parametrize(
    ("token", "header", "status"),
    [
        (None, "Bearer None", 404),
        (TOKEN, "", 401),
        (TOKEN, "Bearer é", 401),
        (TOKEN, f"Bearer {TOKEN[:-1]}", 401),
        (TOKEN, f"Basic {TOKEN}", 401),
    ],
)
def test_metrics_need_the_token(token, header, status, owner, settings):
    settings.METRICS_TOKEN = token
    answer = owner.get("/metrics", headers={"Authorization": header})
    assert (answer.status_code, answer.content) == (status, b"")


def test_metrics_come_from_the_tables(client, workers, race, settings):
    settings.METRICS_TOKEN = TOKEN
    enqueue("embed", race.pk, key="due", delay_seconds=-600)
    enqueue("train", race.pk, delay_seconds=600)
    race.jobs.filter(pk=enqueue("embed", race.pk, key="bad").pk).update(status="failed")
    found = scraped(client)
    statuses = ("waiting", "running", "failed")
    assert [found["splitsight_jobs", "video", status] for status in statuses] == [1, 0, 1]
    assert found["splitsight_queue_wait_seconds", "video"] >= 599
    assert found["splitsight_queue_wait_seconds", "default"] == 0
    assert found["splitsight_workers", "video"] == found["splitsight_healthy", "database"] == 1
    assert found["splitsight_worker_disk_free_bytes", "tent-laptop"] == 10**11
    with database_down():
        assert scraped(client)["splitsight_healthy", "database"] == 0


@pytest.mark.parametrize(
    ("code", "status"), [(sqlite3.SQLITE_BUSY, 503), (sqlite3.SQLITE_ERROR, 500)]
)
def test_the_api_answers_in_json_when_the_database_is_busy_or_fails(
    team, monkeypatch, code, status
):
    def fail(key):
        cause = sqlite3.OperationalError()
        cause.sqlite_errorcode = code
        raise OperationalError from cause

    api = program(team)
    api.raise_request_exception = False
    monkeypatch.setattr("webapp.api.requests.admit", fail)
    response = api.get("/api/v1/races/")
    assert (response.status_code, "Retry-After" in response) == (status, status == 503)
    assert response.json().keys() == {"code", "message", "problems"}
