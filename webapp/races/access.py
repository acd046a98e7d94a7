from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django_htmx.middleware import HtmxDetails

from webapp.accounts.access import grant_of, require_role, teams_of
from webapp.accounts.models import Role, User
from webapp.races.models import Race, Runner

View = Callable[..., HttpResponseBase]


class RaceRequest(HttpRequest):
    """What a request to a race's page carries, for views and templates."""

    user: User
    race: Race
    can_edit: bool
    is_owner: bool
    htmx: HtmxDetails


def races_of(request: HttpRequest, least_role: Role = Role.VIEWER) -> QuerySet[Race]:
    races, grant = (
        Race.objects.filter(event__team__in=teams_of(request, least_role)),
        grant_of(request),
    )
    return races.filter(pk=grant.race_id) if grant and grant.race_id else races


def role_needed(request: HttpRequest, read: Role, write: Role) -> Role:
    return read if request.method in ("GET", "HEAD", "OPTIONS") else max(read, write)


def open_race(request: HttpRequest, race_id: int, least_role: Role) -> tuple[Race, Role]:
    """The race, and the caller's role in it, for pages and the API alike."""
    race = get_object_or_404(Race.objects.select_related("event"), pk=race_id)
    return race, require_role(request, race.event.team_id, least_role, race.pk)


def runner_of_event(race: Race, runner_id: int) -> Runner:
    """They may have moved to another distance since the page was shown."""
    return get_object_or_404(Runner, race__event=race.event_id, pk=runner_id)


def race_view(read: Role = Role.VIEWER, write: Role = Role.EDITOR) -> Callable[[View], View]:
    """Fetch the race that the URL names and check access, in one step that no page can skip."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: RaceRequest, race_id: int, **kwargs: Any) -> HttpResponseBase:
            race, role = open_race(request, race_id, role_needed(request, read, write))
            request.race = race
            request.can_edit, request.is_owner = role >= Role.EDITOR, role >= Role.OWNER
            timezone.activate(race.event.zone)
            return view(request, race, **kwargs)

        return guarded

    return decorate


def race_page(request: RaceRequest, template: str, tab: str, **context: Any) -> HttpResponseBase:
    return render(request, template, {"race": request.race, "tab": tab, **context})
