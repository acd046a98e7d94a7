"""Waking Celery workers. A message says only "look at this queue", so losing one loses nothing."""

import logging
import ssl
import threading
import time
from functools import cache
from typing import Any

from django.conf import settings

RUN_NEXT_TASK = "splitsight.run_next"
# One wakes one worker, who then works until nothing is due, so more would only pile up.
MOST_WAITING_MESSAGES = 8
_TIMEOUT_SECONDS = 5

logger = logging.getLogger(__name__)


@cache
def celery_app() -> Any:
    from celery import Celery  # only the full stack pays for this import

    # Celery's Django fixup would load every view, and close the database around each message.
    app = Celery("splitsight", broker=settings.REDIS_URL, fixups=[])
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        # Kombu sets none, and would wait for ever on a Redis that hangs.
        broker_transport_options={
            "socket_connect_timeout": _TIMEOUT_SECONDS,
            "socket_timeout": _TIMEOUT_SECONDS,
        },
    )
    if settings.REDIS_URL.lower().startswith("rediss:"):
        # Kombu would accept any certificate. Options in the address replace these.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    return app


def publish(queue: str) -> None:
    app = celery_app()
    with app.connection_for_write(transport_options={"max_retries": 0}) as connection:
        if connection.default_channel.queue_declare(queue).message_count < MOST_WAITING_MESSAGES:
            app.send_task(RUN_NEXT_TASK, [queue], queue=queue, connection=connection)


def _keep_publishing(queue: str, wanted: threading.Event) -> None:
    is_reachable = True
    while wanted.wait():
        wanted.clear()
        try:
            publish(queue)
            is_reachable = True
        except Exception as error:  # kombu passes some of the Redis client's errors through
            if is_reachable:
                logger.warning("Redis is out of reach, so jobs start a moment later: %s", error)
            is_reachable = False
            time.sleep(_TIMEOUT_SECONDS)


@cache
def _publisher_signal(queue: str) -> threading.Event:
    wanted = threading.Event()
    threading.Thread(target=_keep_publishing, args=[queue, wanted], daemon=True).start()
    return wanted


def wake(queue: str) -> None:
    """From a thread of its own, so that no page waits for Redis. Embedded workers need none."""
    if settings.REDIS_URL:
        _publisher_signal(queue).set()
