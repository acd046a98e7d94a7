"""What must follow a change, across the apps. Call these inside the change's own transaction."""

from django.db import transaction

from webapp.board.models import renew_stamp
from webapp.footage.intake import delete_clips
from webapp.footage.matching import match_clips
from webapp.footage.models import Clip, Track
from webapp.footage.scans import release_scans, rematch_race
from webapp.footage.uploads import discard
from webapp.jobs.kinds import URGENT
from webapp.jobs.queue import enqueue
from webapp.races.doubts import flag_doubts
from webapp.races.models import Event, Race
from webapp.races.sightings import attach_waiting

# Corrections come in bursts, and each would start the training over.
_SETTLE_SECONDS = 2


def labels_changed(race: Race) -> None:
    """The model is trained again if its clips or their labels differ. No video work is repeated."""
    enqueue("train", race.pk, delay_seconds=_SETTLE_SECONDS)


def timing_changed(race: Race) -> None:
    """After any change to the course, the runners or their splits."""
    attach_waiting(race)
    flag_doubts(race)
    renew_stamp(race)
    match_clips(race, race.clips.all())
    rematch_race(race, _SETTLE_SECONDS)
    labels_changed(race)


@transaction.atomic
def choose_track(clip: Clip, track: Track) -> None:
    if clip.track_id == track.pk:
        return
    Clip.objects.filter(pk=clip.pk).update(track=track)
    clip.embeddings.all().delete()
    clip.predictions.all().delete()
    enqueue("embed", clip.race_id, clip_id=clip.pk, priority=URGENT)
    labels_changed(clip.race)


@transaction.atomic
def delete_race(race: Race) -> None:
    discard(race.uploads.all())
    release_scans(race)
    delete_clips(race.clips.all())
    race.delete()
    Event.objects.filter(pk=race.event_id, races=None).delete()
