"""The public page. A crowd may ask for it, so each answer is kept for a few seconds."""

import hashlib
import re
import threading
import time
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.cache import get_conditional_response
from django.utils.http import urlencode
from django.utils.translation import get_language
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from webapp.analysis.results import uses_simulated_model
from webapp.base.middleware import EMBEDDABLE_POLICY
from webapp.base.paging import ROWS_PER_PAGE, query_number, search_text
from webapp.board.ranking import Selection
from webapp.races.models import NAME_LENGTH
from webapp.sharing.models import Publication
from webapp.sharing.results import Followed, PublicRace, search, video_seconds, wearers_of

KEPT_SECONDS = 5
MOST_FAVOURITES = 30
# When a page expires, one thread makes the next and the others wait for it.
_making = threading.Lock()


class _Edition(NamedTuple):
    """A race's publication, for as long as what was made from it is kept."""

    race_id: int
    stamp: UUID
    period: int


class _Asked(NamedTuple):
    race_id: int
    language: str
    point_id: int | None
    page: int | None
    selection: Selection
    runner_id: int | None
    favourite_ids: tuple[int, ...] | None


@login_not_required
@csrf_exempt
@require_safe
def results(request: HttpRequest, race_id: int) -> HttpResponseBase:
    editions, asked = _editions(race_id), _asked(request, race_id)
    with _making:
        content, etag = _page(editions, asked)
    response = get_conditional_response(request, etag) or HttpResponse(content)
    response["ETag"] = etag
    # A proxy cannot tell that a cookie chose the language.
    audience = "private" if settings.LANGUAGE_COOKIE_NAME in request.COOKIES else "public"
    response["Cache-Control"] = f"{audience}, max-age={KEPT_SECONDS}"
    response["Content-Security-Policy"] = EMBEDDABLE_POLICY
    return response


def _editions(race_id: int) -> tuple[_Edition, ...]:
    """Of the races on this one's page, in one query."""
    of_event = Publication.objects.filter(race__event__races=race_id).order_by("pk")
    rows = list(of_event.values_list("pk", "stamp", "joins_event"))
    joined = {pk: joins_event for pk, _, joins_event in rows}
    if race_id not in joined:
        raise Http404
    period = int(time.time() // KEPT_SECONDS)
    return tuple(
        _Edition(pk, stamp, period)
        for pk, stamp, joins_event in rows
        if pk == race_id or (joins_event and joined[race_id])
    )


def _asked(request: HttpRequest, race_id: int) -> _Asked:
    texts = (request.GET.get("sex", ""), request.GET.get("category", ""), search_text(request))
    numbers = re.findall("[0-9]{1,18}", request.GET.get("favourites", ""))[:MOST_FAVOURITES]
    return _Asked(
        race_id,
        get_language() or settings.LANGUAGE_CODE,
        query_number(request, "point"),
        query_number(request, "page"),
        Selection(*(text[:NAME_LENGTH] for text in texts)),
        query_number(request, "runner"),
        tuple(dict.fromkeys(map(int, numbers))) if "favourites" in request.GET else None,
    )


@lru_cache(maxsize=16)
def _public_race(edition: _Edition) -> PublicRace:
    publications = Publication.objects.select_related("race__event")
    if not (publication := publications.filter(pk=edition.race_id).first()):
        raise Http404
    return PublicRace(publication)


@lru_cache(maxsize=256)
def _page(editions: tuple[_Edition, ...], asked: _Asked) -> tuple[bytes, str]:
    """Made without the request, so that nothing of one visitor's can reach another."""
    races = [_public_race(edition) for edition in editions]
    own = next(each for each in races if each.race.pk == asked.race_id)
    if asked.favourite_ids is not None:
        template, context = "sharing/favourites.html", _favourites(races, asked.favourite_ids)
    elif asked.runner_id is not None:
        template, context = "sharing/followed.html", _runner(races, asked.runner_id)
    else:
        template, context = "sharing/results.html", _list(races, own, asked)
    shared = {
        "race": own.race,
        "races": races,
        "own": own,
        "changed_at": max(filter(None, (each.changed_at for each in races)), default=None),
        "allows_following": any(each.publication.allows_following for each in races),
        "most_favourites": MOST_FAVOURITES,
        "units": own.race.event.units,
        "language": asked.language,
        "languages": settings.LANGUAGES,
    }
    with timezone.override(own.race.event.zone):
        content = render_to_string(template, shared | context).encode()
    return content, f'"{hashlib.sha256(content).hexdigest()[:32]}"'


def _list(races: list[PublicRace], own: PublicRace, asked: _Asked) -> dict[str, Any]:
    query = asked.selection.query
    # A point or a category is one distance's own, and would hide the same bib in another.
    is_event_search = bool(query) and len(races) > 1
    ranking = own.ranking_at(None if is_event_search else asked.point_id)
    selection = Selection(query=query) if is_event_search else own.selection(*asked.selection)
    rows = search(races, query) if is_event_search else own.rows(ranking, selection)
    page = Paginator(rows, ROWS_PER_PAGE).get_page(asked.page)
    estimates = video_seconds(page)
    filmed = {row.of for row, each in zip(page, estimates, strict=True) if each is not None}
    has_podiums = selection == Selection() and not ranking.chosen and page.number == 1
    kept = {"point": ranking.chosen.pk if ranking.chosen else "", "q": query}
    kept |= {"sex": selection.sex, "category": selection.category, "language": asked.language}
    return {
        "ranking": ranking,
        "selection": selection,
        "is_event_search": is_event_search,
        "wearer_count": is_event_search and wearers_of(query, page),
        "shows_names": any(each.publication.shows_names for each in races),
        "page": page,
        "query_string": urlencode({name: value for name, value in kept.items() if value}),
        "rows": [(*row, seconds) for row, seconds in zip(page, estimates, strict=True)],
        "has_video": bool(filmed),
        "simulated_race": next(
            (each.race for each in races if each in filmed and uses_simulated_model(each.race)),
            None,
        ),
        "podiums": has_podiums and own.podiums(),
        "category_podiums": has_podiums and own.podiums(by_category=True),
    }


def _followed(races: list[PublicRace], runner_id: int) -> Followed | None:
    """By id, so that a link or a favourite outlasts a new bib and a move to another distance."""
    return next(filter(None, (each.followed(runner_id) for each in races)), None)


def _runner(races: list[PublicRace], runner_id: int) -> dict[str, Any]:
    if not (followed := _followed(races, runner_id)):
        raise Http404
    own = followed.of
    shown = {"own": own, "race": own.race, "changed_at": own.changed_at}
    return shown | followed._asdict() | {"runner_ids": [runner_id]}


def _favourites(races: list[PublicRace], runner_ids: tuple[int, ...]) -> dict[str, Any]:
    found = list(filter(None, (_followed(races, pk) for pk in runner_ids)))
    on_course = {
        race: [
            each.result.runner_id for each in found if each.of is race and each.progress.arrivals
        ]
        for race in races
    }
    return {"favourites": found, "routes": [each for each in on_course.items() if each[1]]}
