"""Making, finding and revoking API keys."""

import hashlib
import secrets
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.accounts.models import Role, Team
from webapp.actions.core import event_action, fresh, team_action
from webapp.audit.codes import REVOKED
from webapp.audit.trail import record_for_team
from webapp.keys import codes
from webapp.keys.models import Key
from webapp.races.models import Race

_PREFIX_LENGTH = 10
# Long enough for a double click or a reload. Later, the browser's history must not show a secret.
_SHOWN_AGAIN_FOR = timedelta(minutes=2)


def _sha256(secret: str) -> str:
    # The secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def hold_race(race: Race | None) -> None:
    """In a team's action that refers to a race: raises Gone, or keeps it from being deleted."""
    if race:
        with event_action(race.event_id):
            fresh(race)


def require_still_owner(team: Team, user_id: int | None) -> None:
    """In a team's action: a way in must not be made just after its maker's were all ended."""
    if user_id and not team.memberships.filter(user=user_id, role=Role.OWNER).exists():
        raise PermissionDenied(gettext("Only the team's owners can do that."))


def _secret(submission: str | None) -> str:
    """The same form sent again gives the same secret, though neither is stored."""
    seed = submission or secrets.token_hex()
    digest = salted_hmac("api-key", seed, algorithm="sha256").digest()
    return f"ssk_{urlsafe_base64_encode(digest)}"


def create_key(
    team: Team,
    name: str,
    role: Role,
    race: Race | None = None,
    *,
    user_id: int | None = None,
    submission: str | None = None,
) -> tuple[Key, str]:
    """Returns the key and its secret. A repeated `submission` makes no second key."""
    secret = _secret(submission)
    with team_action(team.pk):
        require_still_owner(team, user_id)
        hold_race(race)
        fields = {"name": name, "role": role, "race": race, "made_by_id": user_id}
        key, is_new = team.keys.get_or_create(
            sha256=_sha256(secret), defaults=fields | {"prefix": secret[:_PREFIX_LENGTH]}
        )
        if is_new:
            rights = codes.ROLE_IN_RACE(role=role.coded, race=race.name) if race else role.coded
            record_for_team(team.pk, key.coded, new=rights)
        elif key.revoked_at or key.used_at or timezone.now() - key.created_at > _SHOWN_AGAIN_FOR:
            sentence = gettext("This form has already made the key {name}, so no other was made.")
            raise InputError(sentence.format(name=key))
    return key, secret


def use_key(secret: str) -> Key | None:
    return Key.objects.filter(sha256=_sha256(secret), revoked_at=None).first()


def revoke_key(key: Key) -> None:
    with team_action(key.team_id):
        if Key.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
            record_for_team(key.team_id, key.coded, Role(key.role).coded, REVOKED())
