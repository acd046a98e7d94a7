"""The one access rule: a team's members and keys may use its things, as far as their role goes."""

from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.utils.translation import gettext

from webapp.accounts.models import Membership, Role, Team


@dataclass(frozen=True)
class Grant:
    """What a caller without an account may do. It is `request.grant`, and no cookie adds to it."""

    team_id: int
    role: Role
    # None for every race of the team, and for what belongs to no race.
    race_id: int | None = None


def grant_of(request: HttpRequest) -> Grant | None:
    return getattr(request, "grant", None)


def _memberships(request: HttpRequest) -> QuerySet[Membership]:
    return Membership.objects.filter(user_id=request.user.pk or 0)


def teams_of(request: HttpRequest, least_role: Role) -> QuerySet[Team]:
    if grant := grant_of(request):
        return Team.objects.filter(pk=grant.team_id if grant.role >= least_role else 0)
    allowed = _memberships(request).filter(role__gte=least_role)
    return Team.objects.filter(pk__in=allowed.values("team_id"))


def _role(request: HttpRequest, team_id: int, race_id: int | None) -> int | None:
    grant = grant_of(request)
    if grant is None:
        return _memberships(request).filter(team_id=team_id).values_list("role", flat=True).first()
    if grant.team_id != team_id:
        return None
    if grant.race_id and race_id is None:
        raise PermissionDenied("That concerns the whole team, and this key is for one race.")
    return grant.role if grant.race_id in (None, race_id) else None


def require_role(
    request: HttpRequest, team_id: int, least_role: Role, race_id: int | None = None
) -> Role:
    """The caller's role. To an outsider, a team's things look as if they did not exist."""
    role = _role(request, team_id, race_id)
    if role is None:
        raise Http404
    if role < least_role:
        raise PermissionDenied(
            gettext("Only the team's owners can do that.")
            if least_role == Role.OWNER
            else gettext("Only the team's editors can do that.")
        )
    return Role(role)
