import uuid

from django.db import models

from ml.language import is_made_from
from ml.progress import DOWNLOADING
from webapp.base.codes import WordsField


class Queue(models.TextChoices):
    VIDEO = "video"
    DEFAULT = "default"


class Job(models.Model):
    """One piece of work. This table is the truth; a broker only wakes the workers.

    Asking for the same work again re-arms the same row, so there is never a second one to race.
    """

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    # A name in `kinds.KINDS`.
    kind = models.CharField(max_length=30)
    # Tells this work from other work of its kind.
    key = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    race = models.ForeignKey("races.Race", models.CASCADE, related_name="jobs")
    clip = models.ForeignKey("footage.Clip", models.CASCADE, null=True, related_name="jobs")

    queue = models.CharField(max_length=10, choices=Queue)
    # Lower goes first.
    priority = models.SmallIntegerField()
    due_at = models.DateTimeField()
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    # Its inputs changed while it ran.
    run_again = models.BooleanField(default=False)

    # New at each claim, so that a worker which was given up for dead can no longer write.
    claim = models.UUIDField(null=True)
    # How often it was started, not counting starts that were handed back, and how many of those
    # starts killed the worker.
    attempts = models.PositiveSmallIntegerField(default=0)
    crashes = models.PositiveSmallIntegerField(default=0)
    started_at = models.DateTimeField(null=True)
    # When it last reported progress.
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    stage = WordsField(blank=True)
    share_done = models.FloatField(default=0)
    # Why it failed or is paused, in one sentence for the user.
    reason = WordsField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_job_per_key")]
        indexes = [
            models.Index(fields=["status", "queue", "race", "priority", "due_at", "id"]),
            models.Index(fields=["kind", "finished_at"]),
        ]

    @property
    def is_pending(self) -> bool:
        return self.status in PENDING

    @property
    def is_downloading(self) -> bool:
        return is_made_from(self.stage, DOWNLOADING)


PENDING = (Job.Status.WAITING, Job.Status.RUNNING)


class Worker(models.Model):
    """One worker process. Its times are the database's."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    host = models.CharField(max_length=255)
    queue = models.CharField(max_length=10, choices=Queue)
    # Blank until a job has loaded torch.
    device = models.CharField(max_length=100, blank=True)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    # On its machine's disk.
    free_bytes = models.BigIntegerField(default=0)
    # What it is working on. These outlast a job that is cancelled or deleted, until it has stopped.
    job = models.ForeignKey(
        Job, models.DO_NOTHING, null=True, db_constraint=False, related_name="+"
    )
    claim = models.UUIDField(null=True)


class Turn(models.Model):
    """Of the teams with work in a queue, the one with the earliest `next_at` is served next."""

    team = models.ForeignKey("accounts.Team", models.CASCADE, related_name="+")
    queue = models.CharField(max_length=10, choices=Queue)
    next_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "queue"], name="one_turn_per_team")]
