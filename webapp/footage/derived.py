"""What follows for a race's footage from a change to its timing."""

from webapp.footage.matching import match_clips
from webapp.footage.scans import rematch_race
from webapp.races.models import Race


def follow_timing(race: Race, have_entries_changed: bool, delay_seconds: float) -> None:
    if have_entries_changed:
        match_clips(race, race.clips.all())
    rematch_race(race, delay_seconds)
