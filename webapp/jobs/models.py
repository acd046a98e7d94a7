from django.db import models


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
    attempts = models.PositiveSmallIntegerField(default=0)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    stage = models.CharField(max_length=200, blank=True)
    share_done = models.FloatField(default=0)
    # Why it failed, in one sentence for the user.
    reason = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_job_per_key")]
        indexes = [
            models.Index(fields=["status", "queue", "priority", "due_at"]),
            models.Index(fields=["kind", "finished_at"]),
        ]

    @property
    def is_pending(self) -> bool:
        return self.status in PENDING


PENDING = (Job.Status.WAITING, Job.Status.RUNNING)


class QueueHeartbeat(models.Model):
    """When a worker last looked at a queue, so that a page can say when none is running."""

    queue = models.CharField(max_length=10, choices=Queue, primary_key=True)
    seen_at = models.DateTimeField()
