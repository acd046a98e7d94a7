"""Who is in a team, and as what. A team always has an owner."""

from collections.abc import Container
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.accounts import codes
from webapp.accounts.first_account import first_team
from webapp.accounts.models import Invitation, Membership, Role, Team, User
from webapp.actions.core import BasedOn, Stale, Versions, edit, fresh, team_action
from webapp.actions.credentials import credentials_beyond
from webapp.actions.keys import require_still_owner
from webapp.audit.codes import OPEN, REVOKED
from webapp.audit.trail import acting_as, record_for_team
from webapp.base.codes import Text

INVITATION_DAYS = 7


def _add_member(team: Team, user: User, role: Role, came_by: Text = "") -> None:
    team.memberships.create(user=user, role=role)
    record_for_team(team.pk, user.email, came_by, role.coded)


@transaction.atomic
def create_team(name: str, owner: User, submission: str | None = None) -> Team:
    team, is_new = Team.create_once(submission, name=name)
    if is_new:
        with team_action(team.pk):
            _add_member(team, owner, Role.OWNER)
    return team


def create_first_account(user: User) -> None:
    """Saves the user, as the owner of the first team."""
    team = first_team()
    with team_action(team.pk), acting_as(user.email):
        if User.objects.exists():
            raise InputError(gettext("The first account has been made already."))
        user.save()
        _add_member(team, user, Role.OWNER)


def rename_team(team: Team, wanted: dict[str, str], based_on: BasedOn | None = None) -> None:
    with team_action(team.pk):
        if names := edit(fresh(team), wanted, based_on).get("name"):
            record_for_team(team.pk, codes.TEAM_NAME(), *names)


def check_role_change(member: Membership, role: Role | None, based_on: Role | None = None) -> None:
    """`based_on` is the role that the caller saw."""
    if based_on not in (None, member.role) and role != member.role:
        sentence = gettext(
            "Someone made {email} “{theirs}” while your page was open, so your change to "
            "“{yours}” was not saved."
        ).format(
            email=member.user,
            theirs=member.get_role_display(),
            yours=role.label if role else gettext("Removed"),
        )
        raise Stale({"role": Versions(member.role, role)}, sentence)
    others = member.team.memberships.exclude(pk=member.pk)
    if role != Role.OWNER and not others.filter(role=Role.OWNER).exists():
        raise InputError(gettext("A team needs an owner; make someone else one first."))


def set_role(
    member: Membership, role: Role | None, kept: Container[str] = (), based_on: Role | None = None
) -> None:
    """None takes them out of the team. Their credentials end too, unless their id is in `kept`."""
    with team_action(member.team_id):
        if role is None and not Membership.objects.filter(pk=member.pk).exists():
            return
        member = fresh(member)
        check_role_change(member, role, based_on)
        if member.role == Role.OWNER and role != Role.OWNER:
            # An owner has seen every open invitation, and could come back by one.
            for invitation in open_invitations(member.team):
                revoke_invitation(invitation)
        email = member.user.email
        for credential in credentials_beyond(member, role):
            if credential.id in kept:
                outcome = codes.CREDENTIAL_KEPT(email=email)
                record_for_team(member.team_id, credential.name, OPEN(), outcome)
            else:
                credential.end()
        new = role.coded if role else codes.REMOVED()
        record_for_team(member.team_id, email, Role(member.role).coded, new)
        if role:
            edit(member, {"role": role})
        else:
            member.delete()


def open_invitations(team: Team) -> QuerySet[Invitation]:
    unused = team.invitations.filter(used_by=None, expires_at__gt=timezone.now())
    return unused.order_by("-created_at")


def invite(
    team: Team,
    role: Role,
    note: str = "",
    submission: str | None = None,
    user_id: int | None = None,
) -> Invitation:
    with team_action(team.pk):
        require_still_owner(team, user_id)
        now = timezone.now()
        team.invitations.filter(expires_at__lte=now).delete()
        expires_at = now + timedelta(days=INVITATION_DAYS)
        invitation, is_new = Invitation.create_once(
            submission, team=team, role=role, note=note, expires_at=expires_at
        )
        if is_new:
            record_for_team(team.pk, invitation.coded, new=role.coded)
        return invitation


def revoke_invitation(invitation: Invitation) -> None:
    with team_action(invitation.team_id):
        stored = Invitation.objects.filter(pk=invitation.pk)
        if used := stored.exclude(used_by=None).first():
            sentence = gettext("{email} has already used that invitation, and joined the team.")
            raise InputError(sentence.format(email=used.used_by))
        if stored.delete()[0]:
            role = Role(invitation.role).coded
            record_for_team(invitation.team_id, invitation.coded, role, REVOKED())


def accept(invitation: Invitation, user: User) -> None:
    """Saves the user, if they are new.

    A member leaves the invitation unused, so that an owner who tries it out does not spend it.
    """
    team = invitation.team
    with team_action(team.pk), acting_as(user.email):
        still_open = open_invitations(team).filter(pk=invitation.pk)
        if not still_open.exists():
            raise InputError(gettext("This invitation has been used; ask for another."))
        if user.pk is None:
            _save_new(user)
        elif team.memberships.filter(user=user).exists():
            sentence = gettext("You are in {team} already, so the invitation is still unused.")
            raise InputError(sentence.format(team=team))
        still_open.update(used_by=user)
        _add_member(team, user, Role(invitation.role), invitation.coded)


def _save_new(user: User) -> None:
    """Another invitation may have made an account with this address since the form was checked."""
    try:
        user.save()
    except IntegrityError as error:
        raise InputError(gettext("That address has an account; sign in first.")) from error
