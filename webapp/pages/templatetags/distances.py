from typing import Any

from django.template import Library
from django.urls import reverse

from webapp.races.access import RaceRequest
from webapp.races.models import Race, Runner
from webapp.races.search import runners_matching

register = Library()

# The tabs whose first page has another name.
_FIRST_PAGES = {"overview": "race", "settings": "race_settings"}
_MOST_ELSEWHERE = 5


@register.simple_tag
def same_page_of(race: Race, request: RaceRequest, tab: str) -> str:
    """From the page of one runner or clip, or from a form's answer, it is the tab's first page."""
    match = request.resolver_match
    is_of_the_race = match and request.method == "GET" and match.kwargs.keys() == {"race_id"}
    name = match.view_name if match and is_of_the_race else _FIRST_PAGES.get(tab, tab or "race")
    return reverse(name, args=[race.pk]) + "?only" * (name == "board")


@register.inclusion_tag("races/elsewhere.html")
def found_elsewhere(race: Race, query: str) -> dict[str, Any]:
    """For a page that searches one race: who matches in the event's others."""
    others = [each for each in race.event.distances if each != race]
    if not (others and (matching := runners_matching(query))):
        return {}
    runners = Runner.objects.filter(matching, race__in=others).select_related("race")
    found = list(runners[: _MOST_ELSEWHERE + 1])
    return {"found": found[:_MOST_ELSEWHERE], "has_more": len(found) > _MOST_ELSEWHERE}
