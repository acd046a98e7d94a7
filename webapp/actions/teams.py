"""Who is in a team, and as what. A team always has an owner."""

from collections.abc import Container
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from ml.errors import InputError
from webapp.accounts.models import Invitation, Membership, Role, Team, User
from webapp.actions.credentials import holdings
from webapp.audit.trail import record_for_team

INVITATION_DAYS = 7


@transaction.atomic
def create_team(name: str, owner: User) -> Team:
    team = Team.objects.create(name=name)
    team.memberships.create(user=owner, role=Role.OWNER)
    record_for_team(team.pk, owner.email, new=Role.OWNER.label)
    return team


def require_an_owner_left(membership: Membership, role: Role | None) -> None:
    others = membership.team.memberships.exclude(pk=membership.pk)
    if role != Role.OWNER and not others.filter(role=Role.OWNER).exists():
        raise InputError(gettext("A team needs an owner; make someone else one first."))


@transaction.atomic
def set_role(membership: Membership, role: Role | None, kept: Container[str] = ()) -> None:
    """None takes them out of the team. Their holdings end too, but for those whose id is `kept`."""
    # Two owners who step down together take turns here.
    team = Team.objects.select_for_update(no_key=True).get(pk=membership.team_id)
    own = team.memberships.filter(pk=membership.pk)
    if (current := own.first()) is None:
        return
    require_an_owner_left(current, role)
    if current.role == Role.OWNER and role != Role.OWNER:
        # An owner has seen every open invitation, and could come back by one.
        for invitation in open_invitations(team):
            revoke_invitation(invitation)
    for holding in holdings(current, role):
        if holding.id in kept:
            outcome = gettext_noop("Kept, though {email} may have it").format(email=current.user)
            record_for_team(team.pk, holding.name, gettext_noop("Open"), outcome)
        else:
            holding.end()
    new = role.label if role else gettext_noop("Removed")
    record_for_team(team.pk, current.user.email, current.get_role_display(), new)
    if role:
        own.update(role=role)
    else:
        own.delete()


def open_invitations(team: Team) -> QuerySet[Invitation]:
    return team.invitations.filter(expires_at__gt=timezone.now()).order_by("-created_at")


@transaction.atomic
def invite(team: Team, role: Role, note: str = "") -> Invitation:
    now = timezone.now()
    team.invitations.filter(expires_at__lte=now).delete()
    invitation = team.invitations.create(
        role=role, note=note, expires_at=now + timedelta(days=INVITATION_DAYS)
    )
    record_for_team(team.pk, str(invitation), new=role.label)
    return invitation


@transaction.atomic
def revoke_invitation(invitation: Invitation) -> None:
    record_for_team(
        invitation.team_id, str(invitation), invitation.get_role_display(), gettext_noop("Revoked")
    )
    invitation.delete()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """A member leaves it unused, so that an owner who tries the link out does not spend it."""
    team = invitation.team
    if team.memberships.filter(user=user).exists():
        raise InputError(
            gettext("You are in {team} already, so the invitation is still unused.").format(
                team=team
            )
        )
    if not open_invitations(team).filter(pk=invitation.pk).delete()[0]:
        raise InputError(gettext("This invitation has been used; ask for another."))
    team.memberships.create(user=user, role=invitation.role)
    record_for_team(team.pk, user.email, str(invitation), invitation.get_role_display())
