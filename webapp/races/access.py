from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django_htmx.middleware import HtmxDetails

from webapp.accounts.access import require_role
from webapp.accounts.models import Role, User
from webapp.races.models import Race

View = Callable[..., HttpResponseBase]


class RaceRequest(HttpRequest):
    """What a request to a race's page carries, for views and templates."""

    user: User
    race: Race
    can_edit: bool
    is_owner: bool
    htmx: HtmxDetails


def race_view(read: Role = Role.VIEWER, write: Role = Role.EDITOR) -> Callable[[View], View]:
    """Fetch the race that the URL names and check access, in one step that no page can skip."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: RaceRequest, race_id: int, **kwargs: Any) -> HttpResponseBase:
            race = get_object_or_404(Race.objects.select_related("event"), pk=race_id)
            needed = read if request.method in ("GET", "HEAD", "OPTIONS") else max(read, write)
            role = require_role(request, race.event.team_id, needed)
            request.race = race
            request.can_edit, request.is_owner = role >= Role.EDITOR, role >= Role.OWNER
            timezone.activate(race.event.zone)
            return view(request, race, **kwargs)

        return guarded

    return decorate


def race_page(request: RaceRequest, template: str, tab: str, **context: Any) -> HttpResponseBase:
    return render(request, template, {"race": request.race, "tab": tab, **context})
