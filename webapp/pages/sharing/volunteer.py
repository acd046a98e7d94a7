"""What a volunteer's link opens: the stations' and the uploads' own views, held to one place."""

from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import AnonymousUser
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

from webapp.accounts.access import Grant
from webapp.accounts.models import Role
from webapp.pages.live import phone
from webapp.pages.stations import views as stations
from webapp.races.access import View
from webapp.sharing.models import VolunteerLink
from webapp.transfer import tus


def _link_view(view: View) -> View:
    """The address is the whole proof, and no cookie counts, so there is no request to forge."""

    @login_not_required
    @csrf_exempt
    @wraps(view)
    def guarded(request: HttpRequest, volunteer_token: str, **kwargs: Any) -> HttpResponseBase:
        link = VolunteerLink.opened_by(volunteer_token)
        grant = Grant(link.race.event.team_id, Role.EDITOR, link.race_id)
        vars(request).update(user=AnonymousUser(), auth=link, grant=grant)
        return view(request, link, **kwargs)

    return guarded


@login_not_required
@csrf_exempt
def keypad(request: HttpRequest, volunteer_token: str) -> HttpResponseBase:
    """A dead link gets a page of its own, since the phone may still hold unsent entries."""
    try:
        return _keypad(request, volunteer_token)
    except Http404:
        return render(request, "sharing/dead_link.html", status=404)


@_link_view
def _keypad(request: HttpRequest, link: VolunteerLink) -> HttpResponseBase:
    return stations.station(request, link.race_id, place_id=link.place_id, token=link.token)


@_link_view
def roster(request: HttpRequest, link: VolunteerLink) -> HttpResponseBase:
    return stations.roster(request, link.race_id, place_id=link.place_id, with_names=False)


@_link_view
def expected(request: HttpRequest, link: VolunteerLink) -> HttpResponseBase:
    return stations.expected(request, link.race_id, place_id=link.place_id)


@_link_view
def entries(request: HttpRequest, link: VolunteerLink) -> HttpResponseBase:
    return stations.entries(request, link.race_id, place_id=link.place_id)


def _page(request: HttpRequest, link: VolunteerLink, template: str) -> HttpResponseBase:
    # A phone keeps its bibs, and its copy of the keypad, apart for http:// and https://.
    is_from_plain = request.GET.get("from") == "http"
    keypad_address = link.address(request) if is_from_plain else link.get_absolute_url()
    context = {"race": link.race, "link": link, "keypad_address": keypad_address}
    return render(request, template, context)


@_link_view
def video(request: HttpRequest, link: VolunteerLink) -> HttpResponseBase:
    return _page(request, link, "sharing/volunteer_video.html")


@_link_view
def camera(request: HttpRequest, link: VolunteerLink) -> HttpResponseBase:
    return _page(request, link, "live/phone.html")


@_link_view
def camera_state(request: HttpRequest, link: VolunteerLink) -> HttpResponseBase:
    return phone.state(request, link.race, link.place)


@_link_view
def camera_piece(request: HttpRequest, link: VolunteerLink) -> HttpResponseBase:
    return phone.receive(request, link.race, link.place)


@_link_view
def begin_upload(request: HttpRequest, link: VolunteerLink) -> HttpResponseBase:
    return tus.create(request, link.race_id, place=link.place)


@_link_view
def resume_upload(request: HttpRequest, link: VolunteerLink, upload_id: UUID) -> HttpResponseBase:
    return tus.resume(request, link.race_id, upload_id=upload_id, place=link.place)
