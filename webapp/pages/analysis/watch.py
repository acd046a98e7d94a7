from django.core.paginator import Paginator
from django.http import HttpResponseBase

from ml.regression.watch import LEAST_CLIPS
from webapp.analysis.watching import entries, most_pressing_first, race_gaits
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race

# Each entry plays two videos.
_ENTRIES_PER_PAGE = 10


@race_view()
def watch_list(request: RaceRequest, race: Race) -> HttpResponseBase:
    gaits = race_gaits(race)
    page = Paginator(most_pressing_first(race, gaits), _ENTRIES_PER_PAGE).get_page(
        request.GET.get("page")
    )
    return race_page(
        request,
        "analysis/watch.html",
        "report",
        gaits=gaits,
        page=page,
        entries=entries(race, [gaits.doing(pk) for pk in page]),
        least_clips=LEAST_CLIPS,
        is_changing=True,
    )
