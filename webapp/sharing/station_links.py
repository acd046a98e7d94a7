from django.db.models import F

from webapp.races.models import Event
from webapp.sharing.models import VolunteerLink


def station_links(event: Event) -> dict[int, VolunteerLink]:
    """By place, the oldest working link that names no person, so that a reprint is the same."""
    links = VolunteerLink.objects.filter(race__event=event, race__points__place=F("place"), note="")
    return {link.place_id: link for link in links.order_by("-created_at")}
