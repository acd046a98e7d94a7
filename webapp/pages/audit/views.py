from operator import itemgetter
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils import translation

from webapp.accounts.access import require_role
from webapp.accounts.models import Role, Team
from webapp.audit.models import Change
from webapp.base.codes import all_in_words, all_parsed
from webapp.base.paging import page_by_ids, search_text
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.bulk import plain_rows
from webapp.races.models import Race
from webapp.races.search import folded


def _ids_matching(changes: QuerySet[Change], query: str) -> list[int]:
    """Those with a cell that holds the query in any of the site's languages."""
    rows = plain_rows(changes.order_by(), "pk", "subject", "old", "new", "who")
    cells = list(set().union(*(map(itemgetter(column), rows) for column in range(1, 5))) - {""})
    sources = all_parsed(cells)
    wanted, found = folded(query), set()
    for language, _ in settings.LANGUAGES:
        with translation.override(language):
            texts = zip(cells, all_in_words(sources), strict=True)
        found |= {cell for cell, text in texts if wanted in folded(text)}
    return sorted((row[0] for row in rows if not found.isdisjoint(row)), reverse=True)


def _listing(request: HttpRequest, changes: QuerySet[Change]) -> dict[str, Any]:
    kind, query = request.GET.get("kind", ""), search_text(request)
    if kind in Change.Kind.values:
        changes = changes.filter(kind=kind)
    ids = _ids_matching(changes, query) if query else changes.values_list("pk", flat=True)
    return {"page": page_by_ids(request, ids, changes), "kind": kind, "query": query}


@race_view(read=Role.EDITOR)
def race_trail(request: RaceRequest, race: Race) -> HttpResponseBase:
    listing = _listing(request, race.changes.all())
    return race_page(request, "audit/race.html", "settings", kinds=Change.Kind.choices, **listing)


def team_trail(request: HttpRequest, team_id: int) -> HttpResponseBase:
    require_role(request, team_id, Role.OWNER)
    team = get_object_or_404(Team, pk=team_id)
    listing = _listing(request, team.changes.filter(race=None))
    return render(request, "audit/team.html", {"team": team, **listing})
