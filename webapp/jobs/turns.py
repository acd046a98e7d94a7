"""Which job is next: live work, and then the teams in turn, each by its lowest priority."""

from datetime import datetime, timedelta

from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Least

from webapp.jobs.kinds import URGENT
from webapp.jobs.models import Job, Turn
from webapp.races.models import Race

LINE_ORDER = ("priority", "due_at", "pk")
_LONGEST_STEP_BACK = timedelta(minutes=10)
# Stopping and going on has its cost, so two long jobs do not swap more often than this.
_TURN = timedelta(seconds=30)
# An idle worker would have taken a job by then.
_UNTAKEN = timedelta(seconds=0.4)


def due_jobs(queue: str, now: datetime) -> QuerySet[Job]:
    return Job.objects.filter(status=Job.Status.WAITING, queue=queue, due_at__lte=now)


def first_of_each_race(due: QuerySet[Job]) -> QuerySet[Job]:
    """One look in the index for each race, however many jobs wait."""
    first = due.filter(race=OuterRef("pk")).order_by(*LINE_ORDER).values("pk")[:1]
    return Job.objects.filter(pk__in=Race.objects.values(job_id=Subquery(first)))


def next_in_turn(due: QuerySet[Job]) -> Job | None:
    turns = Turn.objects.filter(team=OuterRef("race__event__team"), queue=OuterRef("queue"))
    firsts = first_of_each_race(due).annotate(turn_at=Subquery(turns.values("next_at")))
    in_turn = firsts.order_by(
        Least("priority", URGENT), F("turn_at").asc(nulls_first=True), *LINE_ORDER
    )
    return in_turn.select_related("race__event").first()


def step_back(job: Job, now: datetime) -> None:
    """For as long as the job has run, so that teams get equal time, whatever their jobs' size.

    That only orders the teams that have work: no worker idles for it.
    """
    next_at = now + min(now - (job.started_at or now), _LONGEST_STEP_BACK)
    Turn.objects.bulk_create(
        [Turn(team_id=job.race.event.team_id, queue=job.queue, next_at=next_at)],
        update_conflicts=True,
        unique_fields=["team", "queue"],
        update_fields=["next_at"],
    )


def should_give_way(job: Job, now: datetime) -> bool:
    """For a long job that can stop and go on later: is more urgent work, or another team's, due?"""
    waiting = first_of_each_race(due_jobs(job.queue, now))
    if job.started_at and now - job.started_at > _TURN:
        others = waiting.exclude(race__event__team=job.race.event.team_id)
        if others.exists():
            return True
    return waiting.filter(priority__lt=job.priority).exists()


def is_live_work_waiting(job: Job, now: datetime) -> bool:
    return due_jobs(job.queue, now - _UNTAKEN).filter(priority__lt=URGENT).exists()
