"""Making, finding and revoking API keys."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from webapp.accounts.models import Role, Team
from webapp.audit.trail import record_for_team
from webapp.keys.models import Key
from webapp.races.models import Race

_PREFIX_LENGTH = 10
# Noting every use would make each read a write.
_USE_NOTED_EVERY = timedelta(minutes=10)


def _sha256(secret: str) -> str:
    # The secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def create_key(team: Team, name: str, role: Role, race: Race | None = None) -> tuple[Key, str]:
    """Returns the key and its secret, which cannot be had again."""
    secret = f"ssk_{secrets.token_urlsafe(32)}"
    key = team.keys.create(
        name=name, role=role, race=race, prefix=secret[:_PREFIX_LENGTH], sha256=_sha256(secret)
    )
    record_for_team(team.pk, key.coded, new=role.label + (f" of {race}" if race else ""))
    return key, secret


def use_key(secret: str) -> Key | None:
    key, now = Key.objects.filter(sha256=_sha256(secret), revoked_at=None).first(), timezone.now()
    if key and (key.used_at is None or now - key.used_at > _USE_NOTED_EVERY):
        Key.objects.filter(pk=key.pk).update(used_at=now)
    return key


def revoke_key(key: Key) -> None:
    if Key.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record_for_team(key.team_id, key.coded, key.get_role_display(), "Revoked")
