import base64
import json
import secrets
import uuid

import httpx2
from django.db import models
from django.utils.translation import gettext_lazy, pgettext_lazy

from webapp.accounts.models import Team, User
from webapp.base.codes import Coded, WordsField
from webapp.base.made_once import MadeOnce
from webapp.races.models import Race
from webapp.webhooks import codes

URL_LENGTH = 1000


class Topic(models.TextChoices):
    JOB_FINISHED = "job.finished", gettext_lazy("A job has finished or failed")
    PREDICTION_CREATED = "prediction.created", gettext_lazy("There are new predictions")
    REPORT_CREATED = "report.created", gettext_lazy("There is a new report")
    RUNNER_OVERDUE = "runner.overdue", gettext_lazy("A runner is overdue")


def new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(24)).decode()}"


class Webhook(MadeOnce):
    team = models.ForeignKey(Team, models.CASCADE, related_name="webhooks")
    race = models.ForeignKey(Race, models.CASCADE, null=True, blank=True, related_name="+")
    url = models.CharField(max_length=URL_LENGTH)
    topics = models.JSONField()
    # Whether `job.finished` also tells of each job in `kinds.STEPS` that went well.
    includes_steps = models.BooleanField(default=True)
    # Kept as it is, since every message is signed with it.
    secret = models.CharField(max_length=50, default=new_secret)
    is_active = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # Each member who made it or changed what it sends where, in person or with a key of theirs.
    set_up_by = models.ManyToManyField(User, related_name="+")

    @property
    def host(self) -> str:
        return httpx2.URL(self.url).host

    @property
    def coded(self) -> Coded:
        return codes.WEBHOOK(id=str(self.pk))

    @property
    def coded_state(self) -> Coded:
        """With only the host, since a path may hold the receiver's own secret."""
        values = {"host": self.host} | (
            {"topics": ", ".join(self.topics)} if self.is_active else {}
        )
        if self.race:
            code = codes.ON_IN_RACE if self.is_active else codes.OFF_IN_RACE
            return code(**values, race=self.race.name)
        return (codes.ON if self.is_active else codes.OFF)(**values)


class Delivery(models.Model):
    """One message to one webhook. It holds ids and times, and never a name."""

    class Status(models.TextChoices):
        WAITING = "waiting", pgettext_lazy("delivery", "Waiting")
        DELIVERED = "delivered", pgettext_lazy("delivery", "Delivered")
        FAILED = "failed", pgettext_lazy("delivery", "Failed")

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    race = models.ForeignKey(Race, models.CASCADE, related_name="+")
    message_id = models.UUIDField(default=uuid.uuid4)
    topic = models.CharField(max_length=30, choices=Topic)
    # Set for news that is noticed again and again, and must be told once.
    subject = models.CharField(max_length=60, null=True)
    payload = models.JSONField()
    status = models.CharField(max_length=9, choices=Status, default=Status.WAITING)
    failures = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["webhook", "subject"], name="told_once")]
        indexes = [models.Index(fields=["status", "due_at"])]

    @property
    def payload_text(self) -> str:
        return json.dumps(self.payload)


class Attempt(models.Model):
    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="attempts")
    at = models.DateTimeField(auto_now_add=True)
    # None if no answer came. An answer's body is never read.
    http_status = models.PositiveSmallIntegerField(null=True)
    problem = WordsField(blank=True)

    class Meta:
        ordering = ["pk"]
