"""A raw recording's way through the jobs, and what a user can say about it."""

from datetime import datetime, timedelta
from pathlib import PurePosixPath
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from ml.matching.names import NameReader
from ml.tracking.passages import MAX_CLIP_SECONDS
from webapp.footage.models import CameraSetup, Clip, Passage, Recording, Scan, Statement
from webapp.footage.removal import delete_recordings, delete_tracks, delete_unused
from webapp.footage.stretches import filmed_alike, same_camera
from webapp.jobs.clock import database_now
from webapp.jobs.kinds import KINDS, LIVE, URGENT, scan_priority
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.races.models import NAME_LENGTH, Camera, Place, Race, RecordingPoint, Runner

# A video over 30 s is one runner's clip only if its name has a bib, and one over 120 s only if a
# person typed the bib.
_SURELY_RAW_SECONDS, LIKELY_RAW_SECONDS = 120, 30
_LIVE_FOR = timedelta(minutes=15)
# While news from elsewhere streams in, a camera's job rests this many times as long as it has run.
_REST_MULTIPLE, _LONGEST_REST_SECONDS = 5, 30
# Clothes seldom decide a match, and many cameras' jobs would keep a training waiting.
_CLOTHES_PRIORITY = KINDS["train"].priority + 1


def looks_raw(clip: Clip, seconds: float) -> bool:
    if clip.bib:
        return seconds > (MAX_CLIP_SECONDS if clip.bib_is_typed else _SURELY_RAW_SECONDS)
    # The last file of a long take may be of any length.
    names = clip.race.scans.values_list("recording__name", flat=True)
    beside_raw = clip.recording.folder in {PurePosixPath(name).parent.name for name in names} - {""}
    return seconds > LIKELY_RAW_SECONDS or beside_raw


def race_scans(race: Race) -> QuerySet[Scan]:
    at_its_places = Q(recording__camera__place__in=race.points.values("place"))
    return Scan.objects.filter(Q(race=race) | at_its_places)


def recordings_of(race: Race) -> QuerySet[Recording]:
    own = Q(pk__in=race.clips.values("recording")) | Q(pk__in=race_scans(race).values("pk"))
    return Recording.objects.filter(own)


def race_cameras(race: Race) -> QuerySet[Camera]:
    return Camera.objects.filter(place__in=race.points.values("place"))


def race_passages(race: Race) -> QuerySet[Passage]:
    passages = Passage.objects.filter(scan__in=race_scans(race)).defer(*Passage.BULKY)
    return passages.select_related("scan__recording__camera__place", "clip__runner", "clip__point")


def to_review(race: Race) -> QuerySet[Passage]:
    return race_passages(race).filter(verdict=Passage.Verdict.OPEN).exclude(doubt="")


def live_priority(kind: str, recording: Recording) -> int | None:
    """None for old footage, so that a new line on a camera does not hold up its live picture."""
    if recording.is_live and recording.created_at > database_now() - _LIVE_FOR:
        return LIVE.get(kind, URGENT)
    return None


def enqueue_for(kind: str, scan: Scan, priority: int | None = None, **which: int) -> None:
    """A job on a scan, or on one `part` or `passage` of it."""
    arguments: dict[str, Any] = {"scan": scan.pk, **which}
    key = "/".join(map(str, arguments.values()))
    if kind == "scan_part" and priority is None:
        priority = scan_priority(scan.part_count or 0)
    if priority is None:
        priority = live_priority(kind, scan.recording)
    enqueue(kind, scan.race_id, key=key, arguments=arguments, priority=priority)


@transaction.atomic
def begin_scan(race: Race, recording: Recording) -> None:
    """From here on the recording is no single runner's clip, nor deleted, if it was either."""
    camera_time = recording.deletions.values_list("camera_time", flat=True).first()
    scan, is_new = Scan.objects.get_or_create(
        recording=recording, defaults={"race": race, "camera_time": camera_time}
    )
    if is_new:
        recording.clips.all().delete()
        recording.deletions.all().delete()
        delete_tracks(recording.tracks.all())
        place_scans(race)
        enqueue_for("open_recording", scan)


def place_scans(race: Race) -> None:
    """Give a camera to each raw recording whose name says where it stood. A folder is a camera."""
    unplaced = list(race.scans.filter(recording__camera=None).select_related("recording"))
    if not unplaced:
        return
    points = list(race.points.select_related("place"))
    places = {point.place for point in points}
    by_place = [RecordingPoint(name=place.name, place=place) for place in places]
    readers = [NameReader(points, []), NameReader(by_place, [])]
    for scan in unplaced:
        named = (reader.read(scan.recording.name)[1] for reader in readers)
        if point := next(filter(None, named), points[0] if len(places) == 1 else None):
            give_camera([scan], camera_at(point.place, scan.recording.folder))


def camera_at(place: Place, name: str) -> Camera:
    name = name[:NAME_LENGTH] or place.name
    # Two places that have become one may each have had a camera of that name.
    camera = place.cameras.filter(name=name).first() or place.cameras.create(name=name)
    CameraSetup.objects.get_or_create(camera=camera)
    return camera


@transaction.atomic
def give_camera(scans: list[Scan], camera: Camera) -> None:
    for scan in scans:
        earlier, scan.recording.camera = scan.recording.camera, camera
        scan.recording.save(update_fields=["camera"])
        match_again(earlier)
    match_again(camera)
    find_again(same_camera(scans[0]))
    recover_again(scans[0])


def recover_again(scan: Scan) -> None:
    """Its camera's files that wait for a whole one may now have it. A cancelled one stays so."""
    for each in filmed_alike(scan).filter(recording__recovered_index__content=b""):
        own = Job.objects.filter(kind="open_recording", arguments__scan=each.pk)
        if not own.filter(status=Job.Status.CANCELLED).exists():
            enqueue_for("open_recording", each)


@transaction.atomic
def set_camera_time(scan: Scan, instant: datetime, carry_on: bool) -> None:
    """With `carry_on`, the camera's untimed files with later names follow it without a break."""
    scans = sorted(same_camera(scan), key=lambda each: each.recording.name)
    later = [each for each in scans[scans.index(scan) + 1 :] if carry_on and not each.camera_time]
    for each in (scan, *later):
        Scan.objects.filter(pk=each.pk).update(camera_time=instant)
        instant += timedelta(seconds=each.info.seconds)
    find_again(scans)
    match_again(scan.recording.camera)


def scanned(scans: list[Scan]) -> list[Scan]:
    """Those whose every part is in."""
    counted = Scan.objects.filter(pk__in=[scan.pk for scan in scans]).annotate(done=Count("parts"))
    whole = set(counted.filter(done=F("part_count")).values_list("pk", flat=True))
    return [scan for scan in scans if scan.pk in whole]


def find_again(scans: list[Scan]) -> None:
    """After their neighbours or their rules have changed. No frame is scanned again."""
    for scan in scanned(scans):
        enqueue_for("find_passages", scan)


def match_again(
    camera: Camera | None, delay_seconds: float = 0, priority: int | None = None
) -> None:
    """After its passages have changed. The other cameras go by the clothes that it has seen."""
    if camera:
        _ask_to_match(camera, delay_seconds, priority)
        # A live camera, whose work has a priority, has news every few seconds.
        least_seconds = 1 if priority is None else _LONGEST_REST_SECONDS
        for other in filming_cameras(camera.place.event_id).exclude(pk=camera.pk):
            match_after_rest(other, max(delay_seconds, least_seconds), _CLOTHES_PRIORITY)


def filming_cameras(event_id: int) -> QuerySet[Camera]:
    """Those that have raw recordings."""
    filmed = Scan.objects.filter(recording__camera=OuterRef("pk"))
    return Camera.objects.filter(Exists(filmed), place__event=event_id).order_by("pk")


def match_after_rest(camera: Camera, delay_seconds: float, priority: int | None = None) -> None:
    _ask_to_match(camera, max(delay_seconds, _rest_seconds(camera)), priority)


def _rest_seconds(camera: Camera) -> float:
    """A new passage or a person's word still has the camera matched at once."""
    jobs = Job.objects.filter(kind="match_camera", arguments__camera=camera.pk)
    began, ended = jobs.values_list("started_at", "finished_at").first() or (None, None)
    if not began:
        return 0
    now = database_now()
    ended = ended if ended and ended >= began else now
    rest_seconds = min(_REST_MULTIPLE * (ended - began).total_seconds(), _LONGEST_REST_SECONDS)
    return rest_seconds - (now - ended).total_seconds()


def _ask_to_match(camera: Camera, delay_seconds: float, priority: int | None = None) -> None:
    # Always under one race, so that two jobs never match a camera at once.
    if first := Scan.objects.filter(recording__camera=camera).order_by("pk").first():
        enqueue(
            "match_camera",
            first.race_id,
            key=str(camera.pk),
            arguments={"camera": camera.pk},
            delay_seconds=delay_seconds,
            priority=priority,
        )


def rematch_race(race: Race, delay_seconds: float) -> None:
    """With the event's other cameras, since a bib that two races share tells nobody's clothes."""
    place_scans(race)
    for camera in filming_cameras(race.event_id):
        _ask_to_match(camera, delay_seconds)


def release_scans(race: Race) -> None:
    """Before a race is deleted: its raw recordings pass to another race that they show, or go."""
    for scan in race.scans.select_related("recording__camera"):
        if heir_id := _heir_id(scan.recording, race):
            scan.race_id = heir_id
            scan.save(update_fields=["race"])
            # Its jobs go with the race, and these ask for whatever is still to do.
            enqueue_for("open_recording", scan)
            find_again([scan])
    delete_recordings(Recording.objects.filter(scan__race=race))
    for deletion in race.deletions.filter(is_raw=True).defer("appearances"):
        if heir_id := _heir_id(deletion.recording, race):
            race.deletions.filter(pk=deletion.pk).update(race=heir_id)
    # What was said of its runners waits under their bibs, unless someone else wears one already.
    others = Runner.objects.filter(race__event=race.event_id).exclude(race=race)
    Statement.objects.filter(race=race, bib__in=others.values("bib")).update(bib="")
    deleted_ids = list(race.deletions.values_list("recording", flat=True))
    race.deletions.all().delete()
    delete_unused(deleted_ids)
    rematch_race(race, 0)


def _heir_id(recording: Recording, race: Race) -> int | None:
    """Another race that passes the place where the recording was filmed."""
    point = recording.camera and recording.camera.place.points.exclude(race=race).first()
    return point.race_id if point else None
