"""What a pending job is waiting for, and how long it has left."""

from dataclasses import dataclass
from datetime import timedelta
from statistics import median

from django.utils import timezone
from django.utils.translation import gettext, ngettext

from ml.weights import DOWNLOADING
from webapp.formats import roughly
from webapp.jobs.claims import SILENT_SECONDS
from webapp.jobs.models import PENDING, Job, QueueHeartbeat
from webapp.language.stored import translated

_RECENT_JOBS = 15


@dataclass(frozen=True)
class Outlook:
    sentence: str
    share_done: float = 0
    seconds_left: float | None = None


def _typical_seconds(kind: str) -> float | None:
    recent = Job.objects.filter(kind=kind, status=Job.Status.DONE).order_by("-finished_at")
    spans = recent.values_list("started_at", "finished_at")[:_RECENT_JOBS]
    seconds = [(end - start).total_seconds() for start, end in spans if start and end]
    return median(seconds) if seconds else None


def served_queues() -> set[str]:
    since = timezone.now() - timedelta(seconds=SILENT_SECONDS)
    return set(QueueHeartbeat.objects.filter(seen_at__gt=since).values_list("queue", flat=True))


def outlooks() -> dict[int, Outlook]:
    """By id, for every pending job: all teams share the queues, so all count toward the wait."""
    now = timezone.now()
    served = served_queues()
    pending = Job.objects.filter(status__in=PENDING).order_by("status", "priority", "due_at", "pk")
    jobs = list(pending.only("kind", "queue", "status", "due_at", "stage", "share_done"))
    typical = {kind: _typical_seconds(kind) for kind in {job.kind for job in jobs}}
    result = {}
    for queue in {job.queue for job in jobs}:
        running = [j for j in jobs if j.queue == queue and j.status == Job.Status.RUNNING]
        download = next((j.stage for j in running if j.stage.startswith(DOWNLOADING)), "")
        ahead, work_seconds = 0, 0.0
        for job in (job for job in jobs if job.queue == queue):
            own_seconds = (typical[job.kind] or 0) * (1 - job.share_done)
            if queue not in served:
                result[job.pk] = Outlook(gettext("Waiting for a worker: none is running"))
            elif job in running:
                result[job.pk] = Outlook(
                    translated(job.stage) or gettext("Starting"),
                    job.share_done,
                    own_seconds or None,
                )
            elif job.due_at > now:
                wait = roughly((job.due_at - now).total_seconds())
                result[job.pk] = Outlook(
                    gettext("Waiting {wait} for more changes").format(wait=wait)
                )
                continue
            elif download:
                result[job.pk] = Outlook(gettext("Waiting for the weights to download"))
            else:
                left = work_seconds / max(1, len(running)) + own_seconds if own_seconds else None
                sentence = ngettext(
                    "Waiting behind {count} other job", "Waiting behind {count} other jobs", ahead
                ).format(count=ahead)
                result[job.pk] = Outlook(sentence if ahead else gettext("Next in line"), 0, left)
            ahead, work_seconds = ahead + 1, work_seconds + own_seconds
    return result
