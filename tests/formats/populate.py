"""A small simulated site with a row in every table, from which the stored fixtures are made."""

import hashlib
from dataclasses import asdict
from datetime import date, timedelta
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from uuid import uuid4

import av
import cv2
import numpy as np
from axes.models import AccessAttempt
from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.test import Client
from django.utils import timezone

from ml import simulator, video
from ml.encoders.recipe import Recipe as RecipeValue
from ml.regression.mlp import BatchNormMLP
from ml.scanning.parts import Part, part_bytes
from ml.timing.model import Point
from ml.timing.passings import Passing
from ml.tracking.appearance import colours
from tests.ml.regression.races import steady_gait
from tests.ml.route.drawn import waypoint
from tests.site.direct_writes import timing_changed
from tests.site.races.routes import give_route
from tests.site.support import imported, run_jobs
from webapp.accounts.models import Role, User
from webapp.actions import cameras, verdicts
from webapp.actions.deletion import delete_clip
from webapp.actions.drops import record_drop
from webapp.actions.editions import add_edition, match_points
from webapp.actions.erasure import erase_runner
from webapp.actions.feeds import open_feed, set_chips, store_passings
from webapp.actions.keys import create_key
from webapp.actions.links import link_runner, link_volunteer
from webapp.actions.live import live_camera
from webapp.actions.models import pin
from webapp.actions.notes import add_note
from webapp.actions.publishing import publish
from webapp.actions.races import create_race
from webapp.actions.retention import keep_footage_until
from webapp.actions.runners import add_runner, edit_runner, move_runner
from webapp.actions.stations import Typed, note_contact, receive
from webapp.actions.studies import start_study
from webapp.actions.teams import create_team, invite
from webapp.actions.times import type_time
from webapp.analysis.models import Analysis, Embedding, Recipe, Study, packed
from webapp.footage.models import RecoveredIndex, Scan, SpentUpload
from webapp.footage.scans import camera_at, enqueue_for, match_again
from webapp.jobs.clock import take_reading
from webapp.jobs.models import Job, Turn, Worker
from webapp.jobs.queue import enqueue
from webapp.live.models import LiveTime
from webapp.races.models import Race
from webapp.races.sightings import record_sighting
from webapp.storage.models import LooseFile

RACE, SIBLING, OWNER = "Night Ultra", "Night Marathon", "director@example.org"
SIBLINGS_BIB, SIBLINGS_NAME = "M9090", "Runner of the marathon"
ERASED_BIB, ERASED_NAME, DELETED_CLIP = "E6060", "Erased runner", "deleted by mistake.mp4"
WEBHOOK_SECRET = "whsec_" + "A" * 32
_SIZE, _FRAMES = (64, 36), 26
_PLAN = simulator.plan_race(11, runners=7, points=2, clip_seconds=1.08)


def populate():
    """Returns the race that has everything."""
    owner = User.objects.create(email=OWNER)
    team = create_team("Example team", owner)
    race, sibling = _races(team, owner)
    film = _film()
    _clips(race, film)
    _raw_recording(race, sibling, film, owner)
    _filmed_live(Race.objects.get(name="Last year"), film)
    _analyse(race)
    _share(race, owner)
    _leave_work_unfinished(race)
    _note_upkeep(team)
    return race


def empty_models():
    """Splitsight's own. Each of them should be in the next fixture."""
    models = apps.get_models(include_auto_created=True)
    own = (model for model in models if model._meta.app_config.name.startswith("webapp."))
    return [model._meta.label for model in own if not model._base_manager.exists()]


def _races(team, owner):
    points = [Point(point.name, point.km) for point in _PLAN.points]
    # First, so that no id of the race equals its number in an archive.
    earlier = create_race(team.events.create(name="Last year"), "Last year", None, points)
    imported(earlier, simulator.timing_csv(_PLAN), {"time_kind": "elapsed"})
    event = team.events.create(name=RACE, time_zone="Atlantic/Canary")
    sibling = create_race(event, SIBLING, _PLAN.start, points[1:])
    race = create_race(event, RACE, _PLAN.start, points)
    event.races.update(is_simulated=True)
    race.refresh_from_db()
    add_edition(race, earlier)
    match_points(race, earlier, list(earlier.points.all()))
    imported(race, simulator.timing_csv(_PLAN), {"time_kind": "elapsed"}, user_id=owner.pk)
    both = f"Race,Bib,Name,Wave,{points[1].name}\n{RACE},007,Runner Ñ,Elite,%s\n"
    both += f"{SIBLING},{SIBLINGS_BIB},{SIBLINGS_NAME},,14:00:00\n{SIBLING},51,Runner 51,,14:10:00"
    for time, name in (("15:00:00", SIBLINGS_NAME), ("15:05:00", f"{SIBLINGS_NAME} too")):
        content = both.replace(SIBLINGS_NAME, name).replace("Ñ", f"Ñ {time[3:5]}") % time
        imported(race, content, {"time_kind": "elapsed"})
    give_route(race, points[-1].km, waypoint(points[0].name, (0, points[0].km)))
    move_runner(sibling.runners.get(bib="51"), race)
    renamed = race.runners.get(bib="51")
    edit_runner(renamed, {"bib": "52"})
    type_time(renamed, race.points.first(), "out", 40_000, owner.pk)
    place = race.points.first().place
    note_contact(place)
    receive(race, place, [Typed("key", "999", "in", _PLAN.start + timedelta(hours=9))], owner.pk)
    late = _PLAN.start + timedelta(hours=30)
    said = [
        Typed("drop", "52", "drop", late, reason="tired", note="Went home by bus"),
        Typed("drop of nobody", "998", "drop", late),
        Typed("answer", "52", "answer", late, answer="resting"),
        Typed("close", "", "close", late),
    ]
    receive(race, place, said, owner.pk)
    add_note(renamed, "acknowledgement", tokens=["overdue:1:0"], text="Crew called")
    record_drop(renamed, "tired")
    return race, sibling


@cache
def _film():
    """One simulated passage, made tiny, stands for all footage."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")
        simulator.write_clip(_PLAN, _PLAN.passages[0], path)
        frames = list(islice(video.frames(path, video.probe(path), _SIZE), _FRAMES))
        with av.open(small := Path(folder, "small.mp4"), "w") as file:
            stream = file.add_stream("libx264", video.FPS, width=_SIZE[0], height=_SIZE[1])
            for frame in (*(av.VideoFrame.from_ndarray(rgb, "rgb24") for rgb in frames), None):
                file.mux(stream.encode(frame))
        picture = cv2.imencode(".jpg", frames[0])[1].tobytes()
        return {"mp4": small.read_bytes(), "jpg": picture, "info": video.probe(small)}


def _tagged(content, tag):
    """A last box that players skip, so that every file has a hash of its own."""
    return content + (8 + len(tag.encode())).to_bytes(4) + b"free" + tag.encode()


def _recording(race, name, film, **fields):
    content = _tagged(film["mp4"], name)
    recording = race.event.recordings.create(
        name=name, sha256=hashlib.sha256(content).hexdigest(), size_bytes=len(content), **fields
    )
    recording.file.save(f"recordings/{recording.pk}", ContentFile(content))
    return recording


def _track(recording, film, kinds):
    boxes = np.tile([0.4, 0.2, 0.6, 0.9], (25, 1)).astype("<f8")
    track = recording.tracks.create(start_frame=0, boxes=boxes.tobytes(), interest=1)
    for kind in kinds:
        suffix = "mp4" if "video" in kind else "jpg"
        content = ContentFile(_tagged(film[suffix], f"{track.pk} {kind}"))
        getattr(track, kind).save(f"previews/{track.pk}-{kind}.{suffix}", content)
    return track


def uploaded(race, name):
    """The track of a single runner's video."""
    return _track(_recording(race, name, _film()), _film(), ["still"])


def _clips(race, film):
    value = RecipeValue("inflated-resnet18", "dis", "d" * 64, "e" * 64, None, "made up", version=1)
    recipe = Recipe.objects.create(fingerprint=value.fingerprint, settings=asdict(value))
    Analysis.objects.create(race=race, recipe=recipe)
    for number, passage in enumerate(_PLAN.passages):
        recording = _recording(race, passage.file, film)
        track = _track(recording, film, recording.tracks.model.PREVIEWS[: 5 if number else 1])
        clip = race.clips.create(recording=recording, track=track)
        # Few different numbers, which keeps the fixtures small.
        noise = np.random.default_rng(number).normal(size=(4, 4))
        noise[:2] += np.array([1, -1, 2, 0]) * passage.crt_seconds / 3600
        rgb, flow, scenery, still = np.tile(noise, 128).astype(np.float32)
        contexts = {
            "sb": {"sb_rgb_512": rgb, "sb_flow_512": flow, "gait": steady_gait(number)},
            "bg": {"bg_rgb_512": scenery, "bg_flow_512": still},
        }
        for name, vectors in contexts.items():
            Embedding.objects.create(
                clip=clip, recipe=recipe, context=name, vectors=packed(vectors)
            )
    timing_changed(race)


def _raw_recording(race, sibling, film, owner):
    """It came in by the other race, and shows a runner of each, and someone unknown."""
    point, theirs = race.points.last(), sibling.runners.get()
    camera = camera_at(point.place, "Bridge")
    cameras.set_rules(camera, {"line": [0.5, 0, 0.5, 1], "ignored": [[0, 0, 0.1, 0.1]]})
    recording = _recording(
        race, "Bridge/raw.mp4", film, camera=camera, measured=asdict(film["info"])
    )
    filmed_at = _PLAN.start + timedelta(hours=15)
    scan = Scan.objects.create(
        recording=recording,
        race=sibling,
        part_count=1,
        camera_time=filmed_at,
        start_seconds=filmed_at.timestamp(),
        lost=[[0.5, 0.6]],
    )
    scan.still.save(f"previews/scan-{scan.pk}.jpg", ContentFile(film["jpg"]))
    RecoveredIndex.objects.create(recording=recording)
    scan.parts.create(index=0, content=part_bytes(Part(0, _SIZE, [], np.zeros((_FRAMES, 2)), [])))
    ours = race.runners.get(bib="007")
    visits = [(theirs.pk, sibling.points.get().pk), (ours.pk, point.pk)]
    worn = colours(np.zeros((*_SIZE, 3), np.uint8), np.array([[0.0, 0, 9, 9]]))[0]
    for number, bib in enumerate([SIBLINGS_BIB, "007", None]):
        passage = scan.passages.create(
            track=_track(recording, film, ["still", "video", "bib_picture"]),
            seconds=0.2 * (number + 1),
            views=[{"seconds": 0.2, "box": [0.4, 0.2, 0.6, 0.9], "nearer": [], "farther": []}],
            colours=worn.astype("<f4").tobytes(),
            confidences={bib: 0.9} if bib else {},
            doubt="" if bib else "no_evidence",
            candidates=[] if bib else [[*visit, 0.3, 1.5] for visit in visits],
        )
        if bib:
            verdicts.confirm(passage, *visits[number], owner.pk)
    _erase_and_delete(race, scan, film, worn, owner)
    Job.objects.all().delete()


def _erase_and_delete(race, scan, film, worn, owner):
    track = _track(scan.recording, film, [])
    track.boxes = np.tile([0.0, 0.2, 0.1, 0.9], (25, 1)).astype("<f8").tobytes()
    # Long after the others, whose pictures would otherwise be made again.
    track.start_frame = 5000
    track.save()
    passage = scan.passages.create(
        track=track, seconds=200.5, views=[], colours=worn.astype("<f4").tobytes(), confidences={}
    )
    runner = add_runner(race, {"bib": ERASED_BIB, "name": ERASED_NAME})
    verdicts.confirm(passage, runner.pk, race.points.last().pk, owner.pk)
    erase_runner(runner)
    track = uploaded(race, DELETED_CLIP)
    delete_clip(race.clips.create(recording=track.recording, track=track))


def _filmed_live(race, film):
    """A file that has been joined, and a time whose footage is gone."""
    runner, point = race.runners.earliest("pk"), race.points.first()
    camera = live_camera(point.place, "phone", "Phone").camera
    recording = _recording(race, "Phone/live.mp4", film, is_live=True)
    piece = recording.pieces.create(offset=recording.size_bytes - 4, size_bytes=4)
    piece.joined_at = timezone.now()
    piece.file.save(f"recordings/piece-{piece.pk}", ContentFile(b".mp4"))
    seconds = runner.splits.get(point=point).in_seconds + 5
    record_sighting(race, point.place, runner.bib, "in", "live", elapsed_seconds=seconds)
    LiveTime.objects.create(sighting=runner.sightings.get(source="live"), camera=camera)
    Job.objects.all().delete()


def _analyse(race):
    enqueue("train", race.pk)
    with patch.object(BatchNormMLP.__init__, "__defaults__", (((8, 4),), 5, 0)):
        run_jobs()
    pin(race, race.fitted_models.get())
    study = start_study(race, "quick", ["by_runner"])
    few = {"configs": ["1024-concat-sb"], "regressors": ["lr"], "repeats": 1}
    Study.objects.update(settings=study.settings | few)
    run_jobs()
    assert not Job.objects.exclude(status=Job.Status.DONE).values("kind", "reason")
    study.pieces.create(name="left over", predicted_seconds=np.ones(14, "<f8").tobytes())


def _share(race, owner):
    team, now = race.event.team, timezone.now()
    publish(race, shows_names=True, shows_details=True, allows_following=True, joins_event=True)
    details = {"sex": "F", "age": 41, "birth_year": 1983, "category": "Veteran", "club": "Harriers"}
    edit_runner(
        race.runners.get(bib="007"), details | {"country": "ESP", "emergency_phone": "555 0100"}
    )
    link_runner(race.runners.get(bib="007"))
    link_volunteer(race, race.points.first().place)
    open_feed(race, "Timer")
    set_chips(race, {"ZAB7": "007"})
    store_passings(race.event_id, [Passing("CHIP CHECK", _PLAN.start, "ZAB7", "")])
    keep_footage_until(race, date(2999, 12, 31))
    invite(team, Role.VIEWER)
    key, _ = create_key(team, "Timer", Role.EDITOR)
    key.replays.create(idempotency_key="1", race=race, request_sha256="0" * 64, status=200, body={})
    # Switched off, so that opening a fixture sends nothing.
    webhook = team.webhooks.create(
        url="https://example.invalid/",
        topics=["report.created"],
        secret=WEBHOOK_SECRET,
        is_active=False,
    )
    webhook.set_up_by.add(owner)
    delivery = webhook.deliveries.create(
        race=race, topic="report.created", payload={}, status="delivered", due_at=now
    )
    delivery.attempts.create(http_status=204)
    upload = race.uploads.create(
        user=owner, name="late.mp4", size_bytes=100, metadata="", expires_at=now + timedelta(days=3)
    )
    settings.UPLOADS_DIR.mkdir(exist_ok=True)
    upload.partial_path.write_bytes(b"the first bytes")
    AccessAttempt.objects.create(username=OWNER, ip_address="127.0.0.1", failures_since_start=1)
    Client().force_login(owner)


def _leave_work_unfinished(race):
    scan, clip = Scan.objects.get(recording__event=race.event), race.clips.earliest("pk")
    enqueue("preview", race.pk, clip_id=clip.pk)
    recipe = race.analysis.recipe_id
    arguments = {"recipe": recipe, "context": "bb"}
    enqueue("embed_context", race.pk, clip_id=clip.pk, key=f"{recipe}/bb", arguments=arguments)
    for passage in scan.passages.all():
        enqueue_for("read_bib", scan, passage=passage.pk)
    enqueue_for("scan_part", scan, part=0)
    match_again(scan.recording.camera)
    enqueue("train", race.pk)
    Job.objects.filter(kind="embed_context").update(status="failed", reason="No weights.")
    Job.objects.filter(kind="preview").update(status="running", heartbeat_at=timezone.now())


def _note_upkeep(team):
    now = timezone.now()
    Worker.objects.create(host="laptop", queue="video", started_at=now, seen_at=now)
    Turn.objects.get_or_create(team=team, queue="video", defaults={"next_at": now})
    take_reading()
    SpentUpload.objects.create(id=uuid4())
    LooseFile.objects.create(name="previews/gone.jpg", is_released=True)
