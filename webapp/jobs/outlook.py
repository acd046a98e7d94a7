"""What a pending job is waiting for, and how long it has left."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from statistics import median

from django.db.models import F, QuerySet
from django.utils.translation import gettext, ngettext

from webapp.base.codes import in_words
from webapp.base.formats import roughly
from webapp.jobs import presence, turns
from webapp.jobs.clock import database_now
from webapp.jobs.models import PENDING, Job
from webapp.jobs.transient_errors import NO_ROOM
from webapp.storage import disk

_RECENT_JOBS = 15
# A page does not count further along a line than this.
_LONGEST_LINE = 5000


@dataclass(frozen=True)
class Outlook:
    sentence: str
    share_done: float = 0
    seconds_left: float | None = None


def _typical_seconds(kind: str) -> float:
    recent = Job.objects.filter(kind=kind, status=Job.Status.DONE).order_by("-finished_at")
    spans = recent.values_list("started_at", "finished_at")[:_RECENT_JOBS]
    seconds = [(end - start).total_seconds() for start, end in spans if start and end]
    return median(seconds) if seconds else 0


def outlooks(job_ids: Iterable[int]) -> dict[int, Outlook]:
    """By id, for those of these jobs that are pending."""
    pending = Job.objects.filter(pk__in=list(job_ids)).annotate(team=F("race__event__team"))
    lines: dict[tuple[str, int], list[Job]] = defaultdict(list)
    # Not filtered by status in the query, which would tempt SQLite to read all that wait.
    for job in pending.defer("arguments"):
        if job.status in PENDING:
            lines[job.queue, job.team].append(job)
    found: dict[int, Outlook] = {}
    for (queue, team_id), jobs in lines.items():
        found |= _in_line(jobs, queue, team_id, database_now())
    return found


def first_and_last(jobs: QuerySet[Job]) -> list[Outlook]:
    """Of those that are pending: one says what goes on, and the other how long all will take."""
    ids = jobs.filter(status__in=PENDING).order_by("status", *turns.LINE_ORDER).values_list("pk")
    ends = [end[0] for end in (ids.first(), ids.last()) if end]
    found = outlooks(ends)
    return [found[pk] for pk in ends if pk in found]


def _in_line(jobs: list[Job], queue: str, team_id: int, now: datetime) -> dict[int, Outlook]:
    free_bytes_by_worker = list(
        presence.live_workers().filter(queue=queue).values_list("free_bytes", flat=True)
    )
    # A database on a full disk takes no heartbeats.
    is_full = max(free_bytes_by_worker or [disk.free_bytes()]) < presence.LEAST_FREE_BYTES
    if not free_bytes_by_worker:
        no_worker = gettext("Waiting for a worker: none is running")
        return {job.pk: Outlook(in_words(NO_ROOM) if is_full else no_worker) for job in jobs}
    typical = cache(_typical_seconds)
    running = list(Job.objects.filter(status=Job.Status.RUNNING, queue=queue).defer("arguments"))
    is_downloading = any(job.is_downloading for job in running)

    def seconds_left(job: Job) -> float:
        return typical(job.kind) * (1 - job.share_done)

    @cache
    def places() -> dict[int, tuple[int, float]]:
        """For each job of the team, how many go before it and how many seconds those take."""
        due = turns.due_jobs(queue, now)
        teams = set(turns.first_of_each_race(due).values_list("race__event__team", flat=True))
        line = due.filter(race__event__team=team_id).order_by(*turns.LINE_ORDER)
        found, seconds = {}, sum(map(seconds_left, running))
        for ahead, (pk, kind) in enumerate(line.values_list("pk", "kind")[:_LONGEST_LINE]):
            found[pk] = len(running) + ahead, seconds / len(free_bytes_by_worker)
            # Each of the other teams gets as much time meanwhile.
            seconds += typical(kind) * len(teams)
        return found

    def outlook(job: Job) -> Outlook:
        if job.status == Job.Status.RUNNING:
            stage = job.stage or gettext("Starting")
            return Outlook(stage, job.share_done, seconds_left(job) or None)
        if is_full or job.reason:
            return Outlook(in_words(NO_ROOM) if is_full else job.reason)
        if job.due_at > now:
            wait = roughly((job.due_at - now).total_seconds())
            if job.crashes:
                return Outlook(gettext("Its worker died; trying again in {wait}").format(wait=wait))
            return Outlook(gettext("Waiting {wait} for more changes").format(wait=wait))
        if is_downloading:
            return Outlook(gettext("Waiting for the weights to download"))
        if job.pk not in places():
            # Unless it is that far back, a worker has only just taken it.
            is_far_back = len(places()) == _LONGEST_LINE
            return Outlook(
                gettext("Waiting in a long line") if is_far_back else gettext("Starting")
            )
        ahead, seconds = places()[job.pk]
        sentence = ngettext(
            "Waiting behind {count} other job", "Waiting behind {count} other jobs", ahead
        ).format(count=ahead)
        left = seconds + typical(job.kind) if typical(job.kind) else None
        return Outlook(sentence if ahead else gettext("Next in line"), 0, left)

    return {job.pk: outlook(job) for job in jobs}
