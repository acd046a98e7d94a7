import socket
import ssl

import pytest
import redis

from tests.live import servers
from webapp.jobs import broker
from webapp.jobs.queue import enqueue


@pytest.fixture(autouse=True)
def own_celery_app():
    broker.celery_app.cache_clear()
    yield
    broker.celery_app.cache_clear()


def test_messages_do_not_pile_up_while_nobody_takes_them(settings):
    with servers.redis() as settings.REDIS_URL, redis.from_url(settings.REDIS_URL) as client:
        for _ in range(3 * broker.MOST_WAITING_MESSAGES):
            broker.publish("video")
        assert client.llen("video") == broker.MOST_WAITING_MESSAGES


def test_asking_for_work_does_not_wait_for_a_redis_that_hangs(
    race, settings, django_capture_on_commit_callbacks
):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        mute.settimeout(60)
        settings.REDIS_URL = f"redis://127.0.0.1:{mute.getsockname()[1]}/0"
        with django_capture_on_commit_callbacks(execute=True):
            enqueue("train", race.pk)
        with mute.accept()[0] as caller:
            assert caller.recv(1 << 16)
            # The publisher has not hung up, so it is still waiting while the request is over.
            with pytest.raises(BlockingIOError):
                caller.recv(1, socket.MSG_DONTWAIT)


def test_redis_over_tls_must_prove_who_it_is(settings):
    settings.REDIS_URL = "rediss://:secret@127.0.0.1:6379/0"
    app = broker.celery_app()
    for connection in (app.connection_for_read(), app.connection_for_write()):
        assert connection.ssl == {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
