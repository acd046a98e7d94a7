"""Taking a video in, and what a person says of an uploaded clip."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.core import BasedOn, differing, edit, event_action, fresh
from webapp.audit.trail import Kind, record
from webapp.footage import codes, intake
from webapp.footage.audit import match_of, record_match
from webapp.footage.matching import match_clips
from webapp.footage.models import Clip, Recording, Statement, Track
from webapp.footage.scans import begin_scan, place_scans
from webapp.footage.statements import draft
from webapp.jobs import queue
from webapp.jobs.kinds import URGENT
from webapp.jobs.models import Job
from webapp.races.models import Place, Race, RecordingPoint


def record_video(
    race: Race,
    name: str,
    original: intake.Original,
    is_raw: bool = False,
    place: Place | None = None,
) -> tuple[Recording, bool]:
    """Returns its recording, and whether that is new."""
    with event_action(race.event_id):
        return intake.record(race, name, original, is_raw, place)


def uploaded_clip(clip: Clip) -> Clip:
    """The clip as it now stands, for the actions that only an uploaded one allows."""
    clip = fresh(clip)
    if passage := getattr(clip, "passage", None):
        sentence = gettext("This clip follows passage {id}; change that instead.")
        raise InputError(sentence.format(id=passage.pk))
    return clip


def correct_clip(clip: Clip, given: Mapping[str, Any], based_on: BasedOn | None = None) -> None:
    """`given` may hold a `bib` and a `point`, which the file's name then no longer decides."""
    with event_action(clip.race.event_id) as touched:
        clip = uploaded_clip(clip)
        before = match_of(clip)
        wanted = {name: given[name] for name in ("bib", "point") if name in given}
        changes = differing({"bib": clip.bib, "point": clip.point}, wanted, based_on)
        if "bib" in changes:
            edit(clip, {"bib": wanted["bib"], "bib_is_typed": True, "runner": None})
        if "point" in changes:
            point = wanted["point"] and fresh(wanted["point"])
            edit(clip, {"point": point, "point_name": "", "point_is_chosen": True})
        match_clips(clip.race, Clip.objects.filter(pk=clip.pk))
        record_match(clip.race, codes.CLIP(id=clip.pk), before, match_of(fresh(clip)))
        touched.labels(clip.race_id)


def unplaced_folders(race: Race) -> dict[int, str]:
    """The folder of each clip whose name gave no point."""
    names = race.clips.filter(point=None, point_is_chosen=False).values_list(
        "pk", "recording__name"
    )
    return {pk: PurePosixPath(name).parent.name for pk, name in names}


def place_folder(folder: str, point: RecordingPoint) -> None:
    """Give a point to the folder's videos that have none, now and as more arrive."""
    with event_action(point.race.event_id) as touched:
        point = fresh(point)
        race = point.race
        others = race.points.exclude(pk=point.pk)
        if other := next((each for each in others if folder in each.folder_names), None):
            sentence = gettext("Someone has just said that {folder} is {theirs}, not {yours}.")
            raise InputError(sentence.format(folder=folder, theirs=other, yours=point))
        unplaced = [pk for pk, name in unplaced_folders(race).items() if name == folder]
        # The point remembers a named folder, so its answer can be told from a clip's own choice.
        race.clips.filter(pk__in=unplaced).update(
            point=point, point_name=point.name, point_is_chosen=not folder
        )
        names = sorted({*point.folder_names, folder} - {""})
        if edit(point, {"folder_names": names}) or unplaced:
            record(race, Kind.MATCH, codes.UNPLACED_FOLDER(), new=point.name)
            place_scans(race)
            touched.labels(race.pk)


def withdraw_folder(folder: str, point: RecordingPoint) -> None:
    """Undo `place_folder`, so that the folder is asked about again. A repeat does nothing.

    A raw recording keeps its camera, which a person may have chosen or set up since.
    """
    with event_action(point.race.event_id) as touched:
        point = fresh(point)
        if not edit(point, {"folder_names": [n for n in point.folder_names if n != folder]}):
            return
        race = point.race
        for rows in (race.clips, race.deletions):
            unchosen = rows.filter(point=point, point_is_chosen=False)
            names = unchosen.values_list("pk", "recording__name")
            placed = [pk for pk, name in names if PurePosixPath(name).parent.name == folder]
            rows.filter(pk__in=placed).update(point=None, point_name="")
        match_clips(race, race.clips.filter(point=None))
        record(race, Kind.MATCH, codes.UNPLACED_FOLDER(), old=point.name)
        touched.labels(race.pk)


def choose_track(clip: Clip, track: Track, based_on: BasedOn | None = None) -> None:
    with event_action(clip.race.event_id) as touched:
        clip, wanted = uploaded_clip(clip), {"track_id": fresh(track).pk}
        if not differing({"track_id": clip.track_id}, wanted, based_on):
            return
        # The job's row first, as a worker locks its job before the clip and its predictions.
        queue.enqueue("embed", clip.race_id, clip_id=clip.pk, priority=URGENT)
        old, new = codes.TRACK(id=clip.track_id) if clip.track_id else "", codes.TRACK(id=track.pk)
        edit(clip, wanted)
        record(clip.race, Kind.MATCH, codes.PERSON_OF_CLIP(id=clip.pk), old, new)
        clip.embeddings.all().delete()
        clip.predictions.all().delete()
        touched.labels(clip.race_id)


def scan_instead(race: Race, recording: Recording) -> None:
    """Look for everyone in what was taken for one runner's clip. That runner keeps their bib."""
    with event_action(race.event_id) as touched:
        recording = fresh(recording)
        if recording.is_raw:
            return
        if not recording.file:
            raise InputError(gettext("This clip's video has been deleted."))
        for clip in recording.clips.all():
            if clip.track and clip.bib:
                kind, track = Statement.Kind.RUNNER, clip.track
                statement = draft(kind, track, track.trail, clip.runner, clip.point)
                statement.race, statement.bib = clip.race, clip.bib
                statement.save()
            was = match_of(clip)
            subject = codes.CLIP(id=clip.pk)
            record(clip.race, Kind.MATCH, subject, was.coded, codes.RAW(), about=was.about)
            touched.labels(clip.race_id)
        begin_scan(race, recording)


def cancel_clips(race: Race, jobs: QuerySet[Job]) -> None:
    with event_action(race.event_id) as touched:
        queue.cancel(jobs)
        # Training may have been holding back for these clips.
        touched.labels(race.pk)
