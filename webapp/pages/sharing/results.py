"""The published leaderboard. A crowd may ask for it, so each page is kept for a few seconds."""

import hashlib
import threading
import time
from functools import lru_cache
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.utils.cache import get_conditional_response
from django.utils.translation import get_language
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from webapp.base.middleware import EMBEDDABLE_POLICY
from webapp.base.paging import ROWS_PER_PAGE, search_text
from webapp.races.models import NAME_LENGTH
from webapp.sharing.models import Publication
from webapp.sharing.results import Results, results_of

KEPT_SECONDS = 5
# When a page expires, one thread makes the next and the others wait for it.
_making = threading.Lock()


@login_not_required
@csrf_exempt
@require_safe
def results(request: HttpRequest, race_id: int) -> HttpResponseBase:
    stamp = Publication.objects.filter(pk=race_id).values_list("stamp", flat=True).first()
    if stamp is None:
        raise Http404
    edition = (stamp, int(time.time() // KEPT_SECONDS))
    point_id, page = _number(request, "point"), _number(request, "page")
    query = search_text(request)[:NAME_LENGTH]
    with _making:
        content, etag = _page(race_id, edition, point_id, page, query, get_language())
    response = get_conditional_response(request, etag) or HttpResponse(content)
    response["ETag"] = etag
    # A proxy cannot tell that a cookie chose the language.
    audience = "private" if settings.LANGUAGE_COOKIE_NAME in request.COOKIES else "public"
    response["Cache-Control"] = f"{audience}, max-age={KEPT_SECONDS}"
    response["Content-Security-Policy"] = EMBEDDABLE_POLICY
    return response


def _number(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text[:18]) if text.isdecimal() else None


@lru_cache(maxsize=32)
def _results(
    race_id: int, edition: tuple[UUID, int], point_id: int | None
) -> tuple[Publication, Results]:
    publication = Publication.objects.select_related("race__event").filter(pk=race_id).first()
    if publication is None:
        raise Http404
    return publication, results_of(publication.race, publication.shows_names, point_id)


@lru_cache(maxsize=256)
def _page(
    race_id: int,
    edition: tuple[UUID, int],
    point_id: int | None,
    page: int | None,
    query: str,
    language: str,
) -> tuple[bytes, str]:
    """Made without the request, so that nothing of one visitor's can reach another."""
    publication, found = _results(race_id, edition, point_id)
    rows = found.matching(query)
    context = {
        "race": publication.race,
        "shows_names": publication.shows_names,
        "results": found,
        "has_video": any(row.video_seconds is not None for row in found.rows),
        "page": Paginator(rows, ROWS_PER_PAGE).get_page(page),
        "query": query,
        "language": language,
        "languages": settings.LANGUAGES,
    }
    content = render_to_string("sharing/results.html", context).encode()
    return content, f'"{hashlib.sha256(content).hexdigest()[:32]}"'
