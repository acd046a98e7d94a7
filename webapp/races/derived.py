"""What follows within a race from a change to its course, start list or starts."""

from webapp.races.models import Race
from webapp.races.sightings import attach_waiting
from webapp.races.stamps import renew_stamp


def follow_entries(race: Race) -> None:
    attach_waiting(race)
    renew_stamp(race)
