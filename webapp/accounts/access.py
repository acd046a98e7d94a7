"""The one access rule: a member of a team may use its things, as far as their role goes."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from webapp.accounts.models import Membership, Role, Team


def _memberships(request: HttpRequest) -> QuerySet[Membership]:
    return Membership.objects.filter(user_id=request.user.pk or 0)


def teams_of(request: HttpRequest, least_role: Role) -> QuerySet[Team]:
    allowed = _memberships(request).filter(role__gte=least_role)
    return Team.objects.filter(pk__in=allowed.values("team_id"))


def require_role(request: HttpRequest, team_id: int, least_role: Role) -> Role:
    """The caller's role. To an outsider, a team's things look as if they did not exist."""
    membership = _memberships(request).filter(team_id=team_id).first()
    if membership is None:
        raise Http404
    if membership.role < least_role:
        raise PermissionDenied(f"Only the team's {least_role.label.lower()}s can do that.")
    return Role(membership.role)
