from django.db import models

from webapp.accounts.models import Role, Team, User
from webapp.base.codes import Coded
from webapp.keys import codes
from webapp.races.models import NAME_LENGTH, Race

IDEMPOTENCY_KEY_LENGTH = 200


class Key(models.Model):
    """Belongs to a team, so that it can outlive its maker. Only its hash is kept."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="keys")
    race = models.ForeignKey(Race, models.CASCADE, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=NAME_LENGTH)
    # None for a key from the command line. Its maker alone has seen its secret.
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    role = models.PositiveSmallIntegerField(choices=Role)
    # Its first characters, by which a person can tell which key a program holds.
    prefix = models.CharField(max_length=12)
    sha256 = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    # Its latest minute of requests, for the rate limit.
    counted_since = models.DateTimeField(null=True)
    request_count = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name

    @property
    def coded(self) -> Coded:
        return codes.KEY(name=self.name)


class Replay(models.Model):
    """The answer to a write, kept for a client that sends the same write again."""

    key = models.ForeignKey(Key, models.CASCADE, related_name="replays", db_index=False)
    idempotency_key = models.CharField(max_length=IDEMPOTENCY_KEY_LENGTH)
    # Answers name runners, so they go with their race.
    race = models.ForeignKey(Race, models.CASCADE, null=True, related_name="replays")
    request_sha256 = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField(null=True)
    body = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key", "idempotency_key"], name="answered_once")
        ]
