"""How much work each queue holds, over all teams."""

from dataclasses import dataclass

from django.db.models import Count, Min, Q

from webapp.jobs.clock import database_now
from webapp.jobs.models import Job, Queue
from webapp.jobs.presence import live_workers


@dataclass(frozen=True)
class QueueLoad:
    name: str
    workers: int
    waiting: int
    running: int
    failed: int
    # Of the job that has been due for longest.
    wait_seconds: float


def queue_loads() -> list[QueueLoad]:
    now, workers = database_now(), list(live_workers().values_list("queue", flat=True))
    statuses = (Job.Status.WAITING, Job.Status.RUNNING, Job.Status.FAILED)
    loads = []
    for name in Queue.values:
        counts = Job.objects.filter(queue=name, status__in=statuses).aggregate(
            since=Min("due_at", filter=Q(status=Job.Status.WAITING, due_at__lte=now)),
            **{status.value: Count("pk", filter=Q(status=status)) for status in statuses},
        )
        wait_seconds = (now - (counts.pop("since") or now)).total_seconds()
        loads.append(QueueLoad(name, workers.count(name), wait_seconds=wait_seconds, **counts))
    return loads
