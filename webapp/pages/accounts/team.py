"""The team's page: its members and its invitations."""

from functools import partial

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.accounts.access import require_role, teams_of
from webapp.accounts.models import Membership, Role, Team, User
from webapp.actions import teams
from webapp.actions.credentials import credentials_beyond
from webapp.pages.accounts.forms import InvitationForm, NewTeamForm, RenameTeamForm, RoleForm
from webapp.races.access import role_needed


def _team(request: HttpRequest, team_id: int, least_role: Role) -> tuple[Team, Role]:
    role = require_role(request, team_id, least_role)
    return Team.objects.get(pk=team_id), role


def own_team(request: HttpRequest) -> HttpResponse:
    if team := teams_of(request, Role.VIEWER).order_by("pk").first():
        return redirect(team)
    messages.error(request, gettext("You are in no team. Ask an owner for an invitation."))
    return redirect("home")


def new_team(request: HttpRequest) -> HttpResponse:
    """For owners only, or anyone who was ever invited could fill the disk."""
    if not isinstance(request.user, User) or not teams_of(request, Role.OWNER).exists():
        raise PermissionDenied(gettext("Only a team's owners can make another team."))
    form = NewTeamForm(request.POST or None)
    if form.is_valid():
        return redirect(teams.create_team(owner=request.user, **form.arguments(request)))
    return render(request, "accounts/new_team.html", {"form": form})


def team_page(request: HttpRequest, team_id: int) -> HttpResponse:
    team, role = _team(request, team_id, role_needed(request, Role.VIEWER, Role.OWNER))
    action = request.POST.get("action")
    naming = RenameTeamForm(
        request.POST if action == "rename" else None, initial={"name": team.name}
    )
    inviting = InvitationForm(request.POST if action == "invite" else None)
    if naming.saved_by(partial(teams.rename_team, team)):
        return redirect(team)
    if inviting.is_valid():
        teams.invite(team, user_id=request.user.pk, **inviting.arguments(request))
        return redirect(team)
    is_owner = role == Role.OWNER
    invitations = teams.open_invitations(team) if is_owner else []
    context = {
        "team": team,
        "is_owner": is_owner,
        "own_teams": teams_of(request, Role.VIEWER).order_by("pk"),
        "members": team.memberships.select_related("user").order_by("-role", "user__email"),
        "roles": Role.choices,
        "invitations": [(each, each.address(request)) for each in invitations],
        "invitation_days": teams.INVITATION_DAYS,
        "naming": naming,
        "inviting": inviting,
    }
    return render(request, "accounts/team.html", context)


def _set_role(request: HttpRequest, member: Membership, role: Role | None) -> HttpResponse:
    shown = {str(each.value): each for each in Role}.get(request.POST.get("shown_role", ""))
    try:
        teams.check_role_change(member, role, shown)
        credentials = credentials_beyond(member, role)
        if any(each.id not in request.POST for each in credentials):
            context = {"member": member, "role": role, "credentials": credentials}
            return render(request, "accounts/credentials.html", context)
        kept = {each.id for each in credentials if request.POST[each.id] == "keep"}
        teams.set_role(member, role, kept, shown)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(member.team)
    outcome = {
        Role.VIEWER: gettext("{email} is now viewer of {team}."),
        Role.EDITOR: gettext("{email} is now editor of {team}."),
        Role.OWNER: gettext("{email} is now owner of {team}."),
        None: gettext("{email} is no longer in {team}."),
    }[role]
    messages.success(request, outcome.format(email=member.user, team=member.team))
    has_left = role is None and member.user == request.user
    return redirect("home" if has_left else member.team)


def change_member(request: HttpRequest, team_id: int, member_id: int) -> HttpResponse:
    team, _ = _team(request, team_id, Role.OWNER)
    member, form = get_object_or_404(team.memberships, pk=member_id), RoleForm(request.POST)
    if "remove" in request.POST:
        return _set_role(request, member, None)
    if form.is_valid():
        return _set_role(request, member, form.cleaned_data["role"])
    return redirect(team)


def leave(request: HttpRequest, team_id: int) -> HttpResponse:
    team, _ = _team(request, team_id, Role.VIEWER)
    if request.method != "POST":
        return redirect(team)
    return _set_role(request, get_object_or_404(team.memberships, user=request.user.pk), None)


def revoke_invitation(request: HttpRequest, team_id: int, invitation_id: str) -> HttpResponse:
    team, _ = _team(request, team_id, Role.OWNER)
    invitation = get_object_or_404(team.invitations, pk=invitation_id)
    if request.method == "POST":
        try:
            teams.revoke_invitation(invitation)
            messages.success(request, gettext("That invitation no longer works."))
        except InputError as error:
            messages.error(request, str(error))
    return redirect(team)
