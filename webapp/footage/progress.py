"""Where each raw recording stands, from its jobs."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet

from ml.weights import DOWNLOADING
from webapp.footage.models import Passage, Scan, ScanPart
from webapp.jobs.models import PENDING, Job
from webapp.jobs.outlook import Outlook, outlooks

_STAGES = {
    "open_recording": "Measuring",
    "scan_part": "Scanning",
    "find_passages": "Finding passages",
    "read_bib": "Reading bibs",
    "cut_passage": "Cutting previews",
}


@dataclass(frozen=True)
class ScanProgress:
    scan: Scan
    by_verdict: Counter[str]
    outlook: Outlook | None
    # Why some of its work has stopped.
    failure: str

    @property
    def passage_count(self) -> int:
        return self.by_verdict.total()


def unfinished_jobs(scans: list[Scan]) -> QuerySet[Job]:
    jobs = Job.objects.filter(kind__in=_STAGES, race__in={scan.race_id for scan in scans})
    own = jobs.filter(arguments__scan__in=[scan.pk for scan in scans])
    return own.exclude(status=Job.Status.DONE)


def scan_progress(scans: list[Scan]) -> list[ScanProgress]:
    jobs: dict[int, list[Job]] = defaultdict(list)
    for job in unfinished_jobs(scans).order_by("status", "priority", "pk"):
        jobs[job.arguments["scan"]].append(job)
    waits = outlooks() if jobs else {}
    parts = ScanPart.objects.filter(scan__in=scans).values_list("scan").annotate(Count("pk"))
    parts_done = dict(parts)
    verdicts: dict[int, Any] = defaultdict(Counter)
    passages = Passage.objects.filter(scan__in=scans).order_by().values_list("scan", "verdict")
    for scan_id, verdict, count in passages.annotate(Count("pk")):
        verdicts[scan_id][verdict] = count

    def progress(scan: Scan) -> ScanProgress:
        pending = [job for job in jobs[scan.pk] if job.status in PENDING and job.pk in waits]
        stopped = [job.reason or "Cancelled." for job in jobs[scan.pk] if job.status not in PENDING]
        outlook = _outlook(scan, pending, waits, parts_done.get(scan.pk, 0)) if pending else None
        return ScanProgress(scan, verdicts[scan.pk], outlook, next(iter(stopped), ""))

    return [progress(scan) for scan in scans]


def _outlook(scan: Scan, jobs: list[Job], waits: dict[int, Outlook], parts_done: int) -> Outlook:
    first = jobs[0]
    is_running = first.status == Job.Status.RUNNING
    alike = [job for job in jobs if job.kind == first.kind]
    sentence = _STAGES[first.kind] if is_running else waits[first.pk].sentence
    if is_running and first.stage.startswith(DOWNLOADING):
        sentence = first.stage
    elif "passage" in first.arguments:
        sentence += f" · {len(alike)} to go"
    parts_done_share = sum(job.share_done for job in jobs if job.kind == "scan_part") + parts_done
    seconds_left = max(waits[job.pk].seconds_left or 0 for job in jobs)
    return Outlook(sentence, parts_done_share / (scan.part_count or 1), seconds_left or None)
