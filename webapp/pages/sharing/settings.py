"""The page on which a team says who else may see a race."""

import io
from typing import Any

import segno
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from ml.errors import InputError
from ml.timing.spreadsheet_text import as_text
from webapp.accounts.models import Role
from webapp.actions import links
from webapp.actions.core import BasedOn, Stale
from webapp.actions.publishing import publish, publish_event, published_states, unpublish
from webapp.actions.retention import keep_footage_until
from webapp.base.lan import link_address
from webapp.pages.csv_download import csv_download
from webapp.pages.sharing.forms import RetentionForm, VolunteerLinkForm
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race
from webapp.sharing.codes import PUBLIC_EXTRAS
from webapp.sharing.models import Publication, Retention, RunnerLink, VolunteerLink

_FRAME = '<iframe src="{}" title="{}" width="100%" height="700"></iframe>'


@race_view(read=Role.EDITOR)
def sharing(request: RaceRequest, race: Race) -> HttpResponseBase:
    volunteer = VolunteerLinkForm(race, request.POST or None)
    if volunteer.is_valid():
        try:
            links.link_volunteer(race, **volunteer.arguments(request))
            return redirect("sharing", race.pk)
        except InputError as error:
            volunteer.add_error(None, str(error))
    return _page(request, race, volunteer)


def _page(
    request: RaceRequest,
    race: Race,
    volunteer: VolunteerLinkForm,
    keeping: RetentionForm | None = None,
) -> HttpResponseBase:
    publication = Publication.objects.filter(race=race).first()
    address = publication and link_address(request, publication.get_absolute_url())
    retention = Retention.objects.filter(race=race).first()
    # A link serves every distance that passes its place, whichever it was made under.
    of_event = VolunteerLink.objects.filter(race__event=race.event_id)
    volunteer_links = of_event.select_related("place").order_by("-created_at")
    return race_page(
        request,
        "sharing/settings.html",
        "settings",
        publication=publication,
        states=published_states(race),
        distances=race.event.races.select_related("publication").order_by("pk"),
        address=address,
        frame=_FRAME.format(address, gettext("Leaderboard")),
        volunteer=volunteer,
        volunteer_links=[(link, link.address(request)) for link in volunteer_links],
        runner_link_count=RunnerLink.objects.filter(runner__race=race).count(),
        retention=retention,
        is_overdue=retention and retention.last_day < timezone.localdate(),
        keeping=keeping or RetentionForm(initial={"last_day": retention and retention.last_day}),
    )


@race_view(write=Role.OWNER)
@require_POST
def set_publication(request: RaceRequest, race: Race) -> HttpResponseBase:
    action = request.POST.get("action")
    ticked = {name: name in request.POST for name in ("shows_names", *PUBLIC_EXTRAS)}
    try:
        if action == "publish":
            publish(race, based_on=request.POST.get(f"shown-{race.pk}"), **ticked)
            messages.success(request, gettext("The leaderboard is public."))
        elif action == "publish_event":
            seen = {pk: request.POST.get(f"shown-{pk}", "unseen") for pk in published_states(race)}
            publish_event(race, seen, **ticked)
            messages.success(request, gettext("Every distance is public, on one page."))
        else:
            unpublish(race)
            messages.success(request, gettext("The leaderboard is private."))
    except Stale as error:
        messages.error(request, str(error))
    return redirect("sharing", race.pk)


@race_view(write=Role.OWNER)
@require_POST
def set_retention(request: RaceRequest, race: Race) -> HttpResponseBase:
    def save(wanted: dict[str, Any], based_on: BasedOn) -> None:
        if wanted:
            keep_footage_until(race, wanted["last_day"], based_on)

    form = RetentionForm(request.POST)
    if not form.saved_by(save):
        return _page(request, race, VolunteerLinkForm(race), form)
    messages.success(request, gettext("Saved."))
    return redirect("sharing", race.pk)


@race_view(read=Role.EDITOR)
def volunteer_link(request: RaceRequest, race: Race, link_id: str) -> HttpResponseBase:
    """GET gives its QR code, and POST revokes it."""
    link = get_object_or_404(race.volunteer_links, pk=link_id)
    if request.method == "POST":
        links.revoke_volunteer(link)
        messages.success(request, gettext("That link no longer works."))
        return redirect("sharing", race.pk)
    picture: Any = io.BytesIO()
    segno.make_qr(link.address(request)).save(picture, kind="png", scale=8)
    return HttpResponse(picture.getvalue(), content_type="image/png")


@race_view()
@require_POST
def all_runner_links(request: RaceRequest, race: Race) -> HttpResponseBase:
    if request.POST.get("action") == "revoke":
        links.revoke_all_runners(race)
        messages.success(request, gettext("No runner's link works any more."))
        return redirect("sharing", race.pk)
    made = links.link_all_runners(race).select_related("runner").order_by("runner_id")
    rows = [
        (as_text(each.runner.bib), as_text(each.runner.name), each.address(request))
        for each in made
    ]
    return csv_download("runner-links.csv", [("bib", "name", "link"), *rows])
