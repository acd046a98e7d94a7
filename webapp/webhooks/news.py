"""Putting news in the outbox. Call these inside the transaction that makes it true."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q

from webapp.jobs.clock import database_now
from webapp.jobs.kinds import STEPS, URGENT
from webapp.jobs.models import Job
from webapp.webhooks.models import Delivery, Topic, Webhook

# By subject. A webhook hears of each subject once, and of None every time.
News = dict[str | None, dict[str, Any]]


def listeners(race_id: int, topic: Topic) -> list[Webhook]:
    own = Webhook.objects.filter(team__events__races=race_id, is_active=True)
    return [hook for hook in own.filter(Q(race=None) | Q(race=race_id)) if topic in hook.topics]


def announce(race_id: int, topic: Topic, news: News, is_step: bool = False) -> None:
    now = database_now()
    deliveries = [
        Delivery(
            webhook=webhook,
            race_id=race_id,
            topic=topic,
            subject=subject,
            payload={"race": race_id, **payload},
            due_at=now,
        )
        for webhook in listeners(race_id, topic)
        if webhook.includes_steps or not is_step
        for subject, payload in news.items()
    ]
    Delivery.objects.bulk_create(deliveries, ignore_conflicts=True)


def job_finished(job: Job, status: str) -> None:
    payload = {"job": job.pk, "kind": job.kind, "status": status, "clip": job.clip_id}
    is_step = (job.kind in STEPS or job.priority < URGENT) and status == Job.Status.DONE
    announce(job.race_id, Topic.JOB_FINISHED, {None: payload}, is_step)


def predictions_created(race_id: int, model_id: int, clip_ids: Iterable[int]) -> None:
    """One message for a batch, since a new model predicts every clip of the race."""
    if clips := sorted(clip_ids):
        announce(race_id, Topic.PREDICTION_CREATED, {None: {"model": model_id, "clips": clips}})


def report_created(race_id: int, model_id: int, report_id: int) -> None:
    payload = {"report": report_id, "model": model_id}
    announce(race_id, Topic.REPORT_CREATED, {f"report/{report_id}": payload})
