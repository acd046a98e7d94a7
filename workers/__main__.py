"""`python -m workers QUEUE`: one worker, which ends when its standard input closes."""

import os
import signal
import sys
import threading

import django


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def main(queue: str) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
    # Threads that spin between two layers slow to a crawl when another process needs their core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    django.setup()
    threading.Thread(target=_stop_with_parent, daemon=True).start()

    from django.conf import settings

    if settings.REDIS_URL:
        from workers.celery import work
    else:
        from workers.embedded import work
    work(queue)


if __name__ == "__main__":
    main(sys.argv[1])
