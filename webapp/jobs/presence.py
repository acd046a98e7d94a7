"""Which workers are alive."""

import socket
from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet

from webapp.jobs.clock import database_now
from webapp.jobs.models import Job, Worker
from webapp.storage import disk

HEARTBEAT_SECONDS = 3
SILENT_SECONDS = 20
# With less room a worker takes no job, which leaves the rest to the database.
LEAST_FREE_BYTES = 50 * 1024**2
# Long enough for someone to see on the status page that it went missing.
_REMEMBERED_FOR = timedelta(hours=1)


def beat(worker_id: UUID, queue: str, device: str = "") -> Worker:
    now = database_now()
    signs = {"seen_at": now, "free_bytes": disk.free_bytes()}
    identity = {"host": socket.gethostname(), "queue": queue, "device": device, "started_at": now}
    return Worker.objects.update_or_create(signs, signs | identity, pk=worker_id)[0]


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=database_now() - timedelta(seconds=SILENT_SECONDS))


def served_queues() -> set[str]:
    return set(live_workers().values_list("queue", flat=True))


def forget_lost_workers() -> None:
    """One that still holds a job is kept, since its laptop may just have woken."""
    held = Job.objects.filter(status=Job.Status.RUNNING).values("claim")
    lost = Worker.objects.filter(seen_at__lt=database_now() - _REMEMBERED_FOR)
    lost.exclude(claim__in=held).delete()
