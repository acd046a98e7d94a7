from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponseBase

from webapp.analysis import watching
from webapp.analysis.status import model_status
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race

# Each entry plays two videos.
_ENTRIES_PER_PAGE = 10


@race_view()
def watch_list(request: RaceRequest, race: Race) -> HttpResponseBase:
    entries: list[Any] = watching.watch_list(race)
    page = Paginator(entries, _ENTRIES_PER_PAGE).get_page(request.GET.get("page"))
    page.object_list = watching.with_clips(race, list(page))
    status = model_status(race)
    # With a model the page plays videos, which a refresh would start over.
    context: dict[str, Any] = {"status": status, "page": page, "is_changing": not status.model}
    return race_page(request, "analysis/watch.html", "report", **context)
