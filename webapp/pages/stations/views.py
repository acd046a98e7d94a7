from dataclasses import asdict

from django.db.models import QuerySet
from django.http import HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page

from ml.errors import InputError
from webapp.accounts.models import Role
from webapp.actions.stations import accept
from webapp.board.expected import station_list
from webapp.pages.stations.forms import MOST_ENTRIES, read_batch
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.course import stations_of
from webapp.races.models import BIB_LENGTH, Place, Race, Runner
from webapp.stations.models import NOTE_LENGTH, Drop, Note

# A laptop's address allows no service worker, so the browser's cache opens the page without signal.
KEPT_SECONDS = 3 * 24 * 3600


@race_view(read=Role.EDITOR)
def stations(request: RaceRequest, race: Race) -> HttpResponseBase:
    """Every place of the event. Each opens under this race, if this race passes there."""
    places = [
        (place, next((p for p in points if p.race_id == race.pk), points[0]).race_id)
        for place, points in stations_of(race.event)
    ]
    return race_page(request, "stations/places.html", "board", places=places)


@race_view(read=Role.EDITOR)
@cache_control(private=True, max_age=KEPT_SECONDS)
def station(request: RaceRequest, race: Race, place_id: int, token: str = "") -> HttpResponseBase:
    """`token` is that of the volunteer's link which opened it, if one did."""
    return race_page(
        request,
        "stations/station.html",
        "board",
        place=get_object_or_404(_places(race), pk=place_id),
        token=token,
        bib_length=BIB_LENGTH,
        batch_size=MOST_ENTRIES,
        note_length=NOTE_LENGTH,
        reasons=Drop.Reason.choices,
        answers=Note.Answer.choices,
    )


@race_view(read=Role.EDITOR)
@conditional_page
def roster(
    request: RaceRequest, race: Race, place_id: int, with_names: bool = True
) -> HttpResponseBase:
    """The bibs of every race that passes here. Without names it still catches a mistyped one."""
    place = get_object_or_404(_places(race), pk=place_id)
    races = Race.objects.filter(pk__in=place.points.values("race")).order_by("pk")
    runners = Runner.objects.filter(race__in=races).exclude(bib="").order_by("race", "pk")
    nameless = gettext("On the start list")
    names = [
        (bib, name if with_names else nameless, race_id)
        for bib, name, race_id in runners.values_list("bib", "name", "race")
    ]
    return JsonResponse(
        {
            "names": names,
            "races": {each.pk: each.name for each in races},
            "has_start": all(each.start for each in races),
        }
    )


@race_view(read=Role.EDITOR)
@cache_control(private=True, no_cache=True)
@gzip_page
@conditional_page
def expected(request: RaceRequest, race: Race, place_id: int) -> HttpResponseBase:
    return JsonResponse(station_list(get_object_or_404(_places(race), pk=place_id)))


@race_view(read=Role.EDITOR)
@never_cache
def entries(request: RaceRequest, race: Race, place_id: int) -> HttpResponseBase:
    """GET tells the time. POST takes entries, and with `here` counts as contact with the place."""
    place = get_object_or_404(_places(race), pk=place_id)
    if request.method != "POST":
        return JsonResponse({"now_ms": round(timezone.now().timestamp() * 1000)})
    try:
        batch = read_batch(request.body)
    except InputError as error:
        return JsonResponse({"problem": str(error)}, status=400)
    receipts = accept(race, place, batch, request.user.pk, is_contact="here" in request.GET)
    return JsonResponse({"receipts": [asdict(receipt) for receipt in receipts]})


def _places(race: Race) -> QuerySet[Place]:
    return Place.objects.filter(pk__in=race.points.values("place"))
