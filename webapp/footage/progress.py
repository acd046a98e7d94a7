"""Where each raw recording stands, from its jobs."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet
from django.utils.translation import gettext, gettext_noop, ngettext

from webapp.footage.models import Passage, Scan, ScanPart
from webapp.jobs.models import PENDING, Job
from webapp.jobs.outlook import Outlook, outlooks
from webapp.races.models import Camera, Race

_STAGES = {
    "open_recording": gettext_noop("Measuring"),
    "scan_part": gettext_noop("Scanning"),
    "scan_live": gettext_noop("Scanning"),
    "find_passages": gettext_noop("Finding passages"),
    "read_bib": gettext_noop("Reading bibs"),
    "cut_passage": gettext_noop("Cutting previews"),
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


def why_stopped(job: Job) -> str:
    return job.reason or gettext("Cancelled.")


def stopped_matching(race: Race) -> list[tuple[Camera, Job, str]]:
    """The race's cameras whose passages are not being given to runners, and why."""
    jobs = Job.objects.filter(kind="match_camera", race__event=race.event_id)
    stopped = jobs.filter(status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
    by_camera = {job.arguments["camera"]: job for job in stopped}
    cameras = Camera.objects.filter(pk__in=by_camera, place__in=race.points.values("place"))
    return [(each, by_camera[each.pk], why_stopped(by_camera[each.pk])) for each in cameras]


def why_not_cut(passage: Passage) -> str:
    """Why its preview is not coming. Nothing, if it is there or on its way."""
    if passage.track.video:
        return ""
    cuts = unfinished_jobs([passage.scan]).filter(kind="cut_passage")
    job = cuts.filter(arguments__passage=passage.pk).first()
    if job is None:
        return gettext("Its clip has not been cut.")
    if job.is_pending:
        return ""
    return f"{gettext('Its clip has not been cut.')} {why_stopped(job)}"


def scan_progress(scans: list[Scan]) -> list[ScanProgress]:
    jobs: dict[int, list[Job]] = defaultdict(list)
    for job in unfinished_jobs(scans).order_by("status", "priority", "pk"):
        jobs[job.arguments["scan"]].append(job)
    waits = outlooks(job.pk for own in jobs.values() for job in own)
    parts = ScanPart.objects.filter(scan__in=scans).values_list("scan").annotate(Count("pk"))
    parts_done = dict(parts)
    verdicts: dict[int, Any] = defaultdict(Counter)
    passages = Passage.objects.filter(scan__in=scans).order_by().values_list("scan", "verdict")
    for scan_id, verdict, count in passages.annotate(Count("pk")):
        verdicts[scan_id][verdict] = count

    def progress(scan: Scan) -> ScanProgress:
        pending = [job for job in jobs[scan.pk] if job.status in PENDING and job.pk in waits]
        stopped = [job for job in jobs[scan.pk] if job.status not in PENDING]
        failure = why_stopped(stopped[0]) if stopped else ""
        outlook = _outlook(scan, pending, waits, parts_done.get(scan.pk, 0)) if pending else None
        return ScanProgress(scan, verdicts[scan.pk], outlook, failure)

    return [progress(scan) for scan in scans]


def _outlook(scan: Scan, jobs: list[Job], waits: dict[int, Outlook], parts_done: int) -> Outlook:
    first = jobs[0]
    is_running = first.status == Job.Status.RUNNING
    alike = [job for job in jobs if job.kind == first.kind]
    is_at_work = is_running and not first.is_downloading
    sentence = gettext(_STAGES[first.kind]) if is_at_work else waits[first.pk].sentence
    if "passage" in first.arguments:
        to_go = ngettext("{count} to go", "{count} to go", len(alike)).format(count=len(alike))
        sentence += f" · {to_go}"
    parts_done_share = sum(job.share_done for job in jobs if job.kind == "scan_part") + parts_done
    seconds_left = max(waits[job.pk].seconds_left or 0 for job in jobs)
    return Outlook(sentence, parts_done_share / (scan.part_count or 1), seconds_left or None)
