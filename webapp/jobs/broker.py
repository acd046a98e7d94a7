"""Waking Celery workers. A message says only "look at this queue", so losing one loses nothing."""

import logging
from functools import cache
from typing import Any

from django.conf import settings

RUN_NEXT_TASK = "splitsight.run_next"

logger = logging.getLogger(__name__)


@cache
def celery_app() -> Any:
    from celery import Celery  # only the full stack pays for this import

    app = Celery("splitsight", broker=settings.REDIS_URL)
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 1},
    )
    return app


def wake(queue: str) -> None:
    """Embedded workers need no waking: they watch the table."""
    if not settings.REDIS_URL:
        return
    app = celery_app()
    try:
        # By default a publisher keeps trying for seconds, and a page would wait with it.
        with app.connection_for_write(transport_options={"max_retries": 0}) as connection:
            app.send_task(RUN_NEXT_TASK, [queue], queue=queue, connection=connection)
    except Exception as error:  # kombu passes some of the Redis client's errors through as they are
        logger.warning("Redis is out of reach, so jobs wait until it is back: %s", error)
