"""One sheet with a QR code for every station of an event."""

from django.http import HttpResponseBase
from django.shortcuts import redirect

from webapp.accounts.models import Role
from webapp.actions.links import link_all_stations
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.course import stations_of
from webapp.races.models import Race
from webapp.sharing.station_links import station_links


@race_view(read=Role.EDITOR)
def station_sheet(request: RaceRequest, race: Race) -> HttpResponseBase:
    if request.method == "POST":
        link_all_stations(race.event)
        return redirect("station_sheet", race.pk)
    slips, unlinked, links = [], [], station_links(race.event)
    for station in stations_of(race.event):
        if link := links.get(station.place.pk):
            slips.append((station, link, link.address(request)))
        else:
            unlinked.append(station.place)
    return race_page(
        request, "sharing/station_sheet.html", "settings", slips=slips, unlinked=unlinked
    )
