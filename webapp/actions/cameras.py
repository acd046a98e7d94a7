"""What a person says of a camera, and of where and when a raw recording was filmed."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from ml.scanning.rules import checked_rules
from webapp.actions.core import BasedOn, differing, edit, event_action, fresh
from webapp.audit.trail import Kind, record
from webapp.base.codes import Coded, Text
from webapp.footage import audit, codes, scans
from webapp.footage.clocks import save_set_clock
from webapp.footage.identifying import identify
from webapp.footage.models import CameraSetup, Scan, Statement
from webapp.footage.stretches import same_camera
from webapp.races.models import Camera, Place, Race, Side

_SIDES = {Side.IN.value: codes.WAY_IN, Side.OUT.value: codes.WAY_OUT}


def _races(camera: Camera) -> list[Race]:
    return list(Race.objects.filter(points__place=camera.place_id).distinct())


def _record(camera: Camera, subject: Coded, old: Text, new: Text) -> None:
    for race in _races(camera):
        record(race, Kind.MATCH, subject, old, new)


def add_camera(place: Place, name: str) -> Camera:
    """Or returns the one of that name."""
    with event_action(place.event_id):
        return scans.camera_at(fresh(place), name)


def rename_camera(camera: Camera, name: str) -> None:
    with event_action(camera.place.event_id):
        camera = fresh(camera)
        if camera.place.cameras.filter(name=name).exclude(pk=camera.pk):
            raise InputError(gettext("Another camera here has that name."))
        for old, new in edit(camera, {"name": name}).values():
            _record(camera, codes.CAMERA(name=new), old, new)


def set_public(camera: Camera, is_public: bool) -> None:
    """For an owner. Runners' clips from it leave their links at once, and are made again."""
    with event_action(camera.place.event_id):
        setup, _ = CameraSetup.objects.get_or_create(camera=fresh(camera))
        for versions in edit(setup, {"is_public": is_public}).values():
            old, new = (codes.NOT_BLURRED() if each else codes.BLURRED() for each in versions)
            for race in _races(camera):
                record(race, Kind.PERMISSION, codes.CAMERA(name=camera.name), old, new)


def _as_json(rules: Any) -> Any:
    """Checked, and with every key, so that equal rules compare equal."""
    return json.loads(json.dumps(vars(checked_rules(rules))))


def set_rules(camera: Camera, rules: Any, based_on: BasedOn | None = None) -> None:
    """Statements about passages that the rules leave out wait, so this loses nothing."""
    with event_action(camera.place.event_id):
        setup, _ = CameraSetup.objects.get_or_create(camera=fresh(camera))
        setup.rules = _as_json(setup.rules)
        seen = {name: _as_json(value) for name, value in (based_on or {}).items()}
        for old, new in edit(setup, {"rules": _as_json(rules)}, seen).values():
            _record(camera, codes.RULES_OF(name=camera.name), json.dumps(old), json.dumps(new))
            scans.find_again(list(Scan.objects.filter(recording__camera=camera)))


def set_side(camera: Camera, side: str) -> None:
    with event_action(camera.place.event_id) as touched:
        camera = fresh(camera)
        for old, new in edit(camera, {"side": side}).values():
            _record(camera, codes.SIDE_OF(name=camera.name), _SIDES[old](), _SIDES[new]())
            save_set_clock(camera)
            scans.match_again(camera)
            for race in _races(camera):
                touched.labels(race.pk)


def set_clock(
    camera: Camera, offset_seconds: float | None, based_on: BasedOn | None = None
) -> None:
    """In place of any runner who sets the clock. With None it is estimated from the splits."""

    def in_code(seconds: float | None) -> Coded:
        return codes.ESTIMATED() if seconds is None else codes.OFFSET(seconds=f"{seconds:.1f}")

    with event_action(camera.place.event_id):
        camera = fresh(camera)
        setup, _ = CameraSetup.objects.get_or_create(camera=camera)
        old = camera.clock_offset_seconds if setup.clock == CameraSetup.Clock.SET else None
        differing({"offset_seconds": old}, {"offset_seconds": offset_seconds}, based_on)
        edit(setup, {"typed_offset_seconds": offset_seconds})
        # Who those passages are was said too, and still holds.
        setting = Statement.objects.filter(kind=Statement.Kind.CLOCK, recording__camera=camera)
        subject = codes.CLOCK_OF(name=camera.name)
        for each in setting.select_related("race"):
            if each.race:
                now = audit.match_of(each)
                record(
                    each.race, Kind.MATCH, subject, audit.in_code(each), now.coded, about=now.about
                )
        setting.update(kind=Statement.Kind.RUNNER)
        save_set_clock(camera)
        scans.match_again(camera)
        _record(camera, subject, in_code(old), in_code(offset_seconds))


@contextmanager
def clocks_kept(going: QuerySet[Statement]) -> Iterator[None]:
    """Around erasing these statements, of which one may set a clock that others' splits come from.

    Where no other runner's split gives that clock, it stays as a plain offset and a file's time.
    """
    setting = going.filter(kind=Statement.Kind.CLOCK).values("recording__camera")
    before = {camera: save_set_clock(camera) for camera in Camera.objects.filter(pk__in=setting)}
    yield
    for camera, old in before.items():
        new = identify(camera)
        timeless = [pk for pk in old.start_seconds if new.start_seconds.get(pk) is None]
        offset = new.set_clock.offset_seconds
        if offset is None and new.estimate:
            offset = new.estimate.seconds
        elif offset is None and (timeless or old.offset_seconds is not None):
            set_clock(camera, offset := old.offset_seconds or 0.0)
        for scan in Scan.objects.filter(pk__in=timeless):
            seconds = old.start_seconds[scan.pk] - (offset or 0)
            set_first_frame(scan, datetime.fromtimestamp(seconds, UTC))


def set_first_frame(
    scan: Scan, instant: datetime, carry_on: bool = False, based_on: BasedOn | None = None
) -> None:
    """With `carry_on`, the camera's untimed files with later names follow it without a break."""
    with event_action(scan.recording.event_id):
        scan = fresh(scan)
        if not scan.part_count:
            raise InputError(gettext("The recording has not been measured yet; try again shortly."))
        stored = {"camera_time": scan.camera_time and scan.camera_time.replace(microsecond=0)}
        for times in differing(stored, {"camera_time": instant}, based_on).values():
            scans.set_camera_time(scan, instant, carry_on)
            zone = scan.race.event.zone
            old, new = (f"{t.astimezone(zone):%Y-%m-%d %H:%M:%S}" if t else "" for t in times)
            record(scan.race, Kind.MATCH, codes.TIME_OF(name=scan.recording.name), old, new)


def place_recording(scan: Scan, place: Place, name: str, based_on: BasedOn | None = None) -> None:
    """A first answer also serves the files that came in the same folder."""
    with event_action(place.event_id):
        scan = fresh(scan)
        camera, folder = scan.recording.camera, scan.recording.folder
        stored = {"place": camera and camera.place, "camera": camera.name if camera else folder}
        differing(stored, {"place": place, "camera": name}, based_on)
        new = add_camera(place, name)
        for each in {scan, *(same_camera(scan) if folder and not camera else [])}:
            give_camera(each, new)


def give_camera(scan: Scan, camera: Camera) -> None:
    with event_action(camera.place.event_id) as touched:
        scan, camera = fresh(scan), fresh(camera)
        recording = scan.recording
        if recording.camera != camera:
            old, new = (
                f"{c.place.name}, {c.name}" if c else "" for c in (recording.camera, camera)
            )
            scans.give_camera([scan], camera)
            record(scan.race, Kind.MATCH, codes.CAMERA_OF(name=recording.name), old, new)
            # Its clips may keep their runners, and still have others to be compared with.
            for race_id in set(recording.clips.values_list("race", flat=True)):
                touched.labels(race_id)
