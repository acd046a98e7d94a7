"""What must follow a change, across the apps. Call these inside the change's own transaction."""

from django.db import transaction
from django.utils.translation import gettext_noop

from webapp.analysis.models import StudyFile
from webapp.analysis.studies import OTHER_RACE
from webapp.audit.trail import Kind, record, record_for_team
from webapp.board.models import renew_stamp
from webapp.footage.intake import delete_clips
from webapp.footage.matching import match_clips
from webapp.footage.models import Clip, Recording, Track
from webapp.footage.removal import delete_recordings
from webapp.footage.scans import release_scans, rematch_race
from webapp.footage.uploads import discard
from webapp.jobs.kinds import FROM_A_RECORDING, URGENT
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


@transaction.atomic
def choose_track(clip: Clip, track: Track) -> None:
    if clip.track_id == track.pk:
        return
    # The jobs' rows first, as a worker locks its job before the clip and its predictions.
    enqueue("embed", clip.race_id, clip_id=clip.pk, priority=URGENT)
    labels_changed(clip.race)
    Clip.objects.filter(pk=clip.pk).update(track=track)
    subject, words = gettext_noop("Clip {id}, its person"), gettext_noop("Track {id}")
    old = words.format(id=clip.track_id) if clip.track_id else ""
    record(clip.race, Kind.MATCH, subject.format(id=clip.pk), old, words.format(id=track.pk))
    clip.embeddings.all().delete()
    clip.predictions.all().delete()


@transaction.atomic
def delete_race(race: Race) -> None:
    discard(race.uploads.all())
    release_scans(race)
    delete_clips(race.clips.all())
    subject = gettext_noop("Race {name}").format(name=race.name)
    record_for_team(race.event.team_id, subject, new=gettext_noop("Deleted"), kind=Kind.DELETION)
    # Another race's finished study keeps its results, but no copy of this race's embeddings.
    StudyFile.objects.filter(study__other_race=race, name__in=OTHER_RACE).delete()
    race.delete()
    emptied = Event.objects.filter(pk=race.event_id, races=None)
    delete_recordings(Recording.objects.filter(event__in=emptied))
    emptied.delete()
