from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from webapp.accounts.access import require_role
from webapp.accounts.models import Role, Team
from webapp.audit.models import Change
from webapp.base.paging import page_of, search_text
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race


def _listing(request: HttpRequest, changes: QuerySet[Change]) -> dict[str, Any]:
    kind, query = request.GET.get("kind", ""), search_text(request)
    if kind in Change.Kind.values:
        changes = changes.filter(kind=kind)
    if query:
        changes = changes.filter(subject__icontains=query) | changes.filter(who__icontains=query)
    return {"page": page_of(request, changes), "kind": kind, "query": query}


@race_view(read=Role.EDITOR)
def race_trail(request: RaceRequest, race: Race) -> HttpResponseBase:
    listing = _listing(request, race.changes.all())
    return race_page(request, "audit/race.html", "settings", kinds=Change.Kind.choices, **listing)


def team_trail(request: HttpRequest, team_id: int) -> HttpResponseBase:
    require_role(request, team_id, Role.OWNER)
    team = get_object_or_404(Team, pk=team_id)
    listing = _listing(request, team.changes.filter(race=None))
    return render(request, "audit/team.html", {"team": team, **listing})
