"""Taking in a live camera's footage a piece at a time, and what is said of such a camera."""

import hashlib
from datetime import timedelta
from itertools import count

from django.conf import settings
from django.core.files.base import ContentFile
from django.utils.translation import gettext

from ml.errors import InputError
from ml.live import takes
from ml.live.rtsp import Trouble
from webapp.actions.core import Gone, event_action, fresh
from webapp.footage.clocks import save_set_clock
from webapp.footage.models import CameraSetup, Piece, Recording, Scan
from webapp.footage.removal import delete_pieces
from webapp.footage.scans import camera_at, enqueue_for
from webapp.jobs.clock import database_now
from webapp.jobs.queue import enqueue
from webapp.live.models import LiveCamera
from webapp.live.state import RESERVED_BYTES
from webapp.races.models import NAME_LENGTH, Place, Race
from webapp.storage import disk
from webapp.storage.errors import disk_full
from webapp.storage.files import ORIGINALS, attach, new_file

MAX_CAMERAS_AT_A_PLACE = 20
# A file of 100 s at 40 megabits a second has 50 pieces and 500 MB.
MAX_PIECES, MAX_TAKE_BYTES = 1000, 2 * 1024**3
# After a last piece the next file has time to begin, so that nobody is cut in two at the join.
_QUIET_AFTER_LAST, _QUIET = timedelta(seconds=6), timedelta(seconds=20)
# Longer than any job reads a file for.
_JOINED_KEPT_FOR = timedelta(minutes=10)
_OVERDUE = timedelta(minutes=1)


def live_camera(place: Place, key: str, name: str) -> LiveCamera:
    """The place's camera with this key. A new one shares no name, and so no clock, with another."""
    own = LiveCamera.objects.filter(camera__place=place).select_related("camera__place__event")
    if found := own.filter(key=key).first():
        return found
    with event_action(place.event_id):
        if found := own.filter(key=key).first():
            return found
        if own.count() >= MAX_CAMERAS_AT_A_PLACE:
            sentence = gettext("A place has up to {most} live cameras.")
            raise InputError(sentence.format(most=MAX_CAMERAS_AT_A_PLACE))
        taken = set(fresh(place).cameras.values_list("name", flat=True))
        names = (f"{name[: NAME_LENGTH - 4]} {n}" if n > 1 else name for n in count(1))
        camera = camera_at(place, next(each for each in names if each not in taken))
        CameraSetup.objects.filter(camera=camera).update(typed_offset_seconds=0)
        save_set_clock(camera)
        return LiveCamera.objects.create(camera=camera, key=key, noted_at=database_now())


def _change(live: LiveCamera, **fields: object) -> None:
    with event_action(live.camera.place.event_id):
        if not LiveCamera.objects.filter(pk=live.pk).update(**fields):
            raise Gone


def report_trouble(live: LiveCamera, trouble: Trouble) -> None:
    _change(live, trouble=trouble, noted_at=database_now())


def dismiss(live: LiveCamera) -> None:
    _change(live, is_dismissed=True)


def accept_view(live: LiveCamera) -> None:
    """What it shows next is its usual view."""
    _change(live, view="", usual_view=b"")


def add_piece(race: Race, live: LiveCamera, piece: takes.Piece) -> None:
    """A repeat changes nothing, and nor does the rest of a file that has been deleted for good."""
    if not settings.STORAGE_URL and disk.free_bytes() < RESERVED_BYTES + len(piece.content):
        report_trouble(live, Trouble.NO_ROOM)
        raise disk_full()
    event_id = live.camera.place.event_id
    with (
        new_file(f"{ORIGINALS}live", ContentFile(piece.content)) as stored_name,
        event_action(event_id),
    ):
        now = database_now()
        _change(live, noted_at=now, heard_at=now, trouble="", is_dismissed=False)
        own = Recording.objects.filter(event=event_id, name=piece.take, is_live=True)
        recording = own.first() or _begin_take(race, live, piece)
        if recording is None or (recording.grows_until is None and not recording.file):
            return
        is_added = _append(recording, piece, stored_name)
        if is_added or recording.grows_until:
            own.update(grows_until=now + (_QUIET_AFTER_LAST if piece.is_last else _QUIET))
            if piece.is_last or not (piece.offset and recording.grows_until):
                join_later(recording, _QUIET_AFTER_LAST)
        if is_added and recording.is_raw:
            enqueue_for("scan_live", recording.scan)


def _begin_take(race: Race, live: LiveCamera, piece: takes.Piece) -> Recording | None:
    if piece.offset or not piece.content:
        return None
    # The camera serves every distance that passes it, and outlasts the one that it began for.
    passing = Race.objects.filter(points__place__cameras=live.pk).order_by("pk")
    race = passing.filter(pk=race.pk).first() or passing.first() or fresh(race)
    sha256 = hashlib.sha256(piece.content).hexdigest()
    if Recording.objects.filter(event=race.event_id, sha256=sha256).exists():
        raise InputError(gettext("That footage has been sent before, under another name."))
    recording = Recording.objects.create(
        event_id=race.event_id,
        camera=live.camera,
        name=piece.take,
        sha256=sha256,
        size_bytes=len(piece.content),
        is_live=True,
        grows_until=database_now(),
    )
    Scan.objects.create(recording=recording, race=race, camera_time=piece.starts_at)
    return recording


def _append(recording: Recording, piece: takes.Piece, stored_name: str) -> bool:
    if not recording.file:
        attach(recording, "file", stored_name)
        return True
    if (end := recording.end_offset) > piece.offset or not piece.content:
        return False
    if end < piece.offset:
        raise InputError(gettext("An earlier piece of that footage is missing."))
    if end + len(piece.content) > MAX_TAKE_BYTES or recording.pieces.count() >= MAX_PIECES:
        raise InputError(gettext("That piece makes its file too long; begin another."))
    attach(recording.pieces.create(offset=end, size_bytes=len(piece.content)), "file", stored_name)
    return True


def join_later(recording: Recording, delay: timedelta) -> None:
    # Always under one race, which need not be the scan's: a deleted file has none.
    if race := Race.objects.filter(event=recording.event_id).order_by("pk").first():
        enqueue(
            "join_pieces",
            race.pk,
            key=str(recording.pk),
            arguments={"recording": recording.pk},
            delay_seconds=delay.total_seconds(),
        )


def tidy_takes() -> None:
    """Joins the files whose job was cancelled or lost, and deletes pieces that nobody reads."""
    now = database_now()
    for recording in Recording.objects.filter(grows_until__lt=now - _OVERDUE):
        join_later(recording, timedelta())
    spent = Piece.objects.filter(joined_at__lt=now - _JOINED_KEPT_FOR)
    if spent.exists():
        delete_pieces(spent)
