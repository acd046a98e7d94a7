"""What must follow a change, across the apps. Call these inside the change's own transaction."""

from webapp.footage.matching import match_clips
from webapp.footage.models import Clip
from webapp.footage.scans import rematch_race
from webapp.jobs.kinds import FROM_A_RECORDING
from webapp.jobs.queue import enqueue
from webapp.races.doubts import flag_doubts
from webapp.races.models import Race
from webapp.races.sightings import attach_waiting
from webapp.races.stamps import renew_stamp

# Corrections come in bursts, and each would start the training over.
_SETTLE_SECONDS = 2


def labels_changed(race: Race) -> None:
    """The model is trained again if its clips or their labels differ. No video work is repeated."""
    enqueue("train", race.pk, delay_seconds=_SETTLE_SECONDS)


def timing_changed(race: Race) -> None:
    """After any change to the course, the runners or a start, with or without their splits."""
    attach_waiting(race)
    match_clips(race, race.clips.all())
    renew_stamp(race)
    times_changed(race)


def times_changed(race: Race) -> None:
    """After a change to sightings or splits alone, which leaves every name meaning what it did."""
    flag_doubts(race)
    rematch_race(race, _SETTLE_SECONDS)
    labels_changed(race)


def clip_joined_race(clip: Clip) -> None:
    """After a clip is made for a race or moved to one. Only another recipe repeats video work."""
    clip.jobs.all().delete()
    clip.predictions.all().delete()
    enqueue("embed", clip.race_id, clip_id=clip.pk, priority=FROM_A_RECORDING)
