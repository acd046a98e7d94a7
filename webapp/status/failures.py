"""The failed and the paused jobs of some races."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, QuerySet
from django.utils.translation import gettext, gettext_noop

from webapp.footage.models import Scan
from webapp.jobs.models import Job
from webapp.races.models import Race

_LISTED_A_RACE = 10
# For the work that has no file to be known by.
_WORK = {
    "match_camera": gettext_noop("Matching passages to runners"),
    "train": gettext_noop("Training the model"),
    "train_team_model": gettext_noop("Training a team model"),
    "study": gettext_noop("A study"),
    "switch_weights": gettext_noop("Switching weights"),
    "expire_footage": gettext_noop("Deleting footage"),
}


@dataclass(frozen=True)
class RaceFailures:
    race: Race
    count: int
    latest_at: datetime | None
    # The latest few, each with what it was working on.
    listed: list[tuple[Job, str]]

    @property
    def unlisted_count(self) -> int:
        return self.count - len(self.listed)


def _with_subjects(jobs: list[Job]) -> list[tuple[Job, str]]:
    scans = Scan.objects.filter(pk__in=[job.arguments.get("scan", 0) for job in jobs])
    names = dict(scans.values_list("pk", "recording__name"))

    def subject(job: Job) -> str:
        if job.clip:
            return job.clip.recording.name
        if job.kind in _WORK:
            return gettext(_WORK[job.kind])
        return names.get(job.arguments.get("scan"), job.kind)

    return [(job, subject(job)) for job in jobs]


def failures_by_race(races: QuerySet[Race]) -> list[RaceFailures]:
    """The race with the latest failure first."""
    failed = Job.objects.filter(status=Job.Status.FAILED)
    totals = failed.filter(race__in=races).values_list("race")
    rows = list(totals.annotate(Count("pk"), latest=Max("finished_at")).order_by("-latest"))
    by_id = races.in_bulk([race_id for race_id, *_ in rows])
    newest = failed.select_related("clip__recording").order_by("-finished_at", "-pk")
    return [
        RaceFailures(
            by_id[race_id],
            count,
            latest_at,
            _with_subjects(list(newest.filter(race=race_id)[:_LISTED_A_RACE])),
        )
        for race_id, count, latest_at in rows
    ]


def pauses(races: QuerySet[Race]) -> list[tuple[str, int]]:
    """Each transient error that jobs are waiting out, and how many of them."""
    paused = Job.objects.filter(race__in=races, status=Job.Status.WAITING).exclude(reason="")
    return list(paused.values_list("reason").annotate(Count("pk")).order_by("reason"))
