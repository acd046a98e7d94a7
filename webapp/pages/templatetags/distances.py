from django.template import Library
from django.urls import reverse

from webapp.races.access import RaceRequest
from webapp.races.models import Race

register = Library()

# The tabs whose first page has another name.
_FIRST_PAGES = {"overview": "race", "settings": "race_settings"}


@register.simple_tag
def same_page_of(race: Race, request: RaceRequest, tab: str) -> str:
    """From the page of one runner or clip, or from a form's answer, it is the tab's first page."""
    match = request.resolver_match
    is_of_the_race = match and request.method == "GET" and match.kwargs.keys() == {"race_id"}
    name = match.view_name if match and is_of_the_race else _FIRST_PAGES.get(tab, tab or "race")
    return reverse(name, args=[race.pk]) + "?only" * (name == "board")
