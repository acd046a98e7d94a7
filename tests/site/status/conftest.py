import pytest

from webapp.jobs.broker import celery_app
from webapp.jobs.clock import database_now
from webapp.jobs.models import Queue, Worker
from webapp.status import health


@pytest.fixture
def workers(db):
    """One for each queue, on a roomy disk."""
    now = database_now()
    return [
        Worker.objects.create(
            queue=queue, host="tent-laptop", started_at=now, seen_at=now, free_bytes=10**11
        )
        for queue in Queue.values
    ]


@pytest.fixture
def free_bytes(monkeypatch):
    """Sets the server's free space."""
    return lambda count: monkeypatch.setattr("webapp.storage.disk.free_bytes", lambda: count)


@pytest.fixture(autouse=True)
def fresh_checks(monkeypatch, free_bytes):
    free_bytes(10**11)
    monkeypatch.setattr(health, "FRESH_SECONDS", 0)
    monkeypatch.setattr(health, "PATIENCE_SECONDS", 60)


@pytest.fixture
def redis_down(settings, tmp_path):
    settings.REDIS_URL = f"redis+socket://{tmp_path}/nobody.sock"
    celery_app.cache_clear()
    yield
    celery_app.cache_clear()
