"""`python -m workers QUEUE ID`: one worker, which ends when its standard input closes."""

import os
import signal
import sys
import threading
from uuid import UUID

import django


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    # It leads a group, which holds the processes that its job has started.
    os.killpg(os.getpid(), signal.SIGKILL)


def main(queue: str, worker_id: UUID) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    django.setup()

    from django.conf import settings

    from workers.loop import WorkerLoop

    if settings.REDIS_URL:
        from workers.celery import work
    else:
        from workers.embedded import work
    work(WorkerLoop(queue, worker_id))


if __name__ == "__main__":
    main(sys.argv[1], UUID(sys.argv[2]))
