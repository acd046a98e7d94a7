"""A simulated race a day in, with the rows that its volunteers, cameras and workers would leave.

Everything grows with the field. For each 2,500 runners there are about 42,000 splits with their
sightings, of which a third are chip reads, 3,000 clips of which a third come from a live camera,
and 5,000 audit rows. The event has a shorter distance too, with a tenth as many runners.
"""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from benchmarks.support.stored_race import race_under_way, shorter_distance
from ml.encoders.recipe import Recipe as RecipeValue
from ml.regression import race_model
from ml.regression.labels import Labels, with_previous_splits
from ml.study.dataset import Dataset
from ml.study.labelling import Row
from ml.study.plan import Settings, plan_study
from ml.study.summary import summarise
from ml.study.work import work
from ml.tracking.previews import mp4
from ml.video import VideoInfo
from tests.site.races.routes import give_route
from webapp.accounts.models import Role, Team
from webapp.actions.core import event_action
from webapp.actions.feeds import open_feed
from webapp.actions.links import link_all_runners, link_volunteer
from webapp.actions.publishing import publish
from webapp.actions.teams import invite
from webapp.analysis.models import (
    GAIT_DTYPE,
    Analysis,
    Embedding,
    Model,
    Prediction,
    Recipe,
    Study,
    packed,
)
from webapp.audit.models import Change
from webapp.feeds.models import Chip, Mat, Read
from webapp.footage.models import Clip, Passage, Recording, Scan, Statement, Track
from webapp.footage.scans import camera_at
from webapp.footage.statements import draft
from webapp.jobs.kinds import KINDS
from webapp.jobs.models import Job
from webapp.live.models import LiveCamera
from webapp.races.bulk import insert_rows, update_rows
from webapp.races.codes import OF_BIB, POINT_IN
from webapp.races.models import Race, RecordingPoint, Runner, Sighting, Split
from webapp.stations.models import Drop, Note
from webapp.webhooks.models import Delivery, Topic

# The last of them has a raw camera, and the others a clip for each runner.
_FILMED_POINTS = (2, 5, 8)
_FILMED_SHARE = 0.4
_CHIP_TIMED_POINTS = slice(None, None, 3)
# The cost of a page does not depend on how many clips made the figures of the report.
_TRAINING_CLIPS, _WIDTH = 150, 24
_CONFIG = f"{2 * _WIDTH}-concat-sb"
_STUDY = Settings(configs=[_CONFIG], regressors=["lr"], repeats=2)
_SCAN_SECONDS = 3600
_BOXES, _COLOURS = bytes(7 * 25 * 4 * 8), bytes(648 * 4)


@transaction.atomic
def busy_race(team: Team, runners: int) -> Race:
    race = race_under_way(team, runners)
    _describe(race)
    _sight(race)
    points = list(race.points.all())
    filmed = Split.objects.filter(
        runner__in=race.runners.order_by("pk")[: int(_FILMED_SHARE * runners)]
    ).select_related("runner", "point")
    *clipped, raw = (list(filmed.filter(point=points[column])) for column in _FILMED_POINTS)
    file = default_storage.save(
        "footage", ContentFile(mp4([np.zeros((16, 16, 3), np.uint8)], (16, 16)))
    )
    splits = [split for at_point in clipped for split in at_point]
    names = [f"{split.point}/{split.runner.bib}.mp4" for split in splits]
    clips = _clips(race, splits, _tracks(_recordings(race, names, file), file))
    clips += _scan(race, raw, file)
    _predict(race, clips, [*splits, *raw])
    _queue(race, clips)
    _share(race, points[0])
    _staff(race, points[-1])
    publish(shorter_distance(race), shows_names=True, shows_details=True, allows_following=True)
    give_route(race, points[-1].km)
    with event_action(race.event_id) as touched:
        touched.entries(race.pk)
    _read_chips(race, points)
    if connection.vendor == "postgresql":
        # As its autovacuum would have done by now.
        connection.cursor().execute("ANALYZE")
    return race


def _describe(race: Race) -> None:
    """Sexes and ages, from which come the categories, and clubs."""
    runner_ids = enumerate(race.runners.order_by("pk").values_list("pk", flat=True))
    details = [("FMM"[n % 3], 18 + n % 53, f"Club {n % 97}", "ESP", pk) for n, pk in runner_ids]
    update_rows(Runner, ["sex", "age", "club", "country"], details)


def _sight(race: Race) -> None:
    """The sighting of each split, and some that disagree or have an unknown bib."""
    splits = Split.objects.filter(point__race=race).order_by("pk")
    given = list(splits.values_list("runner", "runner__bib", "point", "point__place", "in_seconds"))
    columns = ["runner_id", "bib", "point_id", "place_id", "elapsed_seconds", "standing"]

    def store(rows: list[tuple[Any, ...]]) -> None:
        constant = ["side", "source", "point_is_inferred"]
        insert_rows(Sighting, columns + constant, [(*row, "in", "file", False) for row in rows])

    store([(*row, Sighting.Standing.OPEN.value) for row in given])
    sighting_ids = Sighting.objects.filter(point__race=race).order_by("pk").values_list("pk")
    pairs = zip(sighting_ids, splits.values_list("pk"), strict=True)
    update_rows(Split, ["in_sighting_id"], [sighting + split for sighting, split in pairs])
    store(
        [(*row[:4], (row[4] or 0) + 600, Sighting.Standing.DISPUTED.value) for row in given[::301]]
    )
    store([(None, f"X{row[1]}", None, *row[3:], 0) for row in given[::401]])
    Sighting.objects.filter(place__event=race.event_id, runner=None).update(lookup_bib=F("bib"))
    race.waves.create(name="Elite")
    race.imports.create(
        race=race, file_name="splits.csv", journal={"created": {}, "edits": [], "superseded": []}
    )


def _recordings(race: Race, names: list[str], file: str, **more: Any) -> list[Recording]:
    return Recording.objects.bulk_create(
        Recording(event=race.event, name=name, sha256=name, size_bytes=1, file=file, **more)
        for name in names
    )


def _tracks(recordings: list[Recording], file: str) -> list[Track]:
    previews = dict.fromkeys(Track.PREVIEWS, file)
    return Track.objects.bulk_create(
        Track(recording=recording, start_frame=index, interest=1, boxes=_BOXES, **previews)
        for index, recording in enumerate(recordings)
    )


def _clips(race: Race, splits: list[Split], tracks: list[Track]) -> list[Clip]:
    return Clip.objects.bulk_create(
        Clip(
            race=race,
            recording_id=track.recording_id,
            track_id=track.pk,
            bib=split.runner.bib,
            runner_id=split.runner_id,
            point_id=split.point_id,
        )
        for split, track in zip(splits, tracks, strict=True)
    )


def _scan(race: Race, splits: list[Split], file: str) -> list[Clip]:
    """A raw recording for each hour of one camera. A tenth more passages wait to be reviewed."""
    assert race.start
    passing = [*splits, *splits[::10]]
    hours = [int((split.in_seconds or 0) // _SCAN_SECONDS) for split in passing]
    filmed_hours = sorted(set(hours))
    camera = camera_at(splits[0].point.place, "Tripod")
    names = [f"Tripod/{hour}.mp4" for hour in filmed_hours]
    measured = asdict(VideoInfo(1920, 1080, 1920, 1080, _SCAN_SECONDS, 0))
    stored = _recordings(race, names, file, camera=camera, measured=measured, is_live=True)
    now = timezone.now()
    LiveCamera.objects.create(camera=camera, key="tripod", noted_at=now, heard_at=now)
    recordings = dict(zip(filmed_hours, stored, strict=True))
    for hour, recording in recordings.items():
        begins = race.start + timedelta(seconds=hour * _SCAN_SECONDS)
        Scan.objects.create(
            recording=recording,
            race=race,
            part_count=1,
            still=file,
            camera_time=begins,
            start_seconds=begins.timestamp(),
        )
    tracks = _tracks([recordings[hour] for hour in hours], file)
    clips = _clips(race, splits, tracks[: len(splits)])
    clip_of = {clip.track_id: clip.pk for clip in clips}
    Passage.objects.bulk_create(
        Passage(
            scan_id=track.recording_id,
            track=track,
            clip_id=clip_of.get(track.pk),
            seconds=(split.in_seconds or 0) % _SCAN_SECONDS,
            views=[],
            colours=_COLOURS,
            confidences={split.runner.bib: 0.8},
            verdict=Passage.Verdict.AUTOMATIC if track.pk in clip_of else Passage.Verdict.OPEN,
            doubt="" if track.pk in clip_of else "no_evidence",
            candidates=[[split.runner_id, split.point_id, 0.6, 3]],
        )
        for split, track in zip(passing, tracks, strict=True)
    )
    # A twentieth of the matches were confirmed, and one more file was deleted.
    for passage in Passage.objects.filter(clip__in=clips[::20]).select_related("clip", "track"):
        clip = passage.clip
        assert clip
        said = draft(Statement.Kind.RUNNER, passage.track, passage.trail, clip.runner, clip.point)
        said.passage = passage
        said.save()
    Passage.objects.filter(clip__in=clips[::20]).update(verdict=Passage.Verdict.CONFIRMED)
    [deleted] = _recordings(race, ["Tripod/deleted.mp4"], file)
    race.deletions.create(recording=deleted, is_raw=True)
    return clips


def _predict(race: Race, clips: list[Clip], splits: list[Split]) -> None:
    """Two versions of a model. About one clip in 50 is odd enough for the watch list."""
    value = RecipeValue("i3d", "dis", "d" * 64, "r" * 64, "f" * 64, "paper")
    recipe, _ = Recipe.objects.get_or_create(
        fingerprint=value.fingerprint, defaults={"settings": vars(value)}
    )
    random = np.random.default_rng(0)
    vectors = packed({"gait": np.ones(8)})
    gaits = np.tile([170, 0.05, 1.5, 0.9, 1], (len(clips), 1))
    gaits[:, :3] *= random.normal(1, 0.02, (len(clips), 3))
    gaits[::50] = 85, 0.02, 0.45, 0.9, 0
    Embedding.objects.bulk_create(
        Embedding(clip_id=clip.pk, recipe=recipe, context=context, vectors=vectors, gait=measures)
        for clip, gait in zip(clips, gaits.astype(GAIT_DTYPE), strict=True)
        for context, measures in (("sb", gait.tobytes()), ("bg", None))
    )
    evaluation, study_results = _evaluations(splits)
    blank = {"recipe": recipe, "regressor": "lr", "point_ids": [], "library_versions": {}}
    card = {"races": 1, "start_seconds": [5 * 3600]}
    Model.objects.create(team=race.event.team, name="Last year", version=1, card=card, **blank)
    for version in (1, 2):
        model = race.fitted_models.create(version=version, **blank)
        race.reports.create(model=model, evaluation=evaluation)
        actual = np.array([split.in_seconds for split in splits])
        predicted = actual + random.normal(0, 1000, len(clips))
        Prediction.objects.bulk_create(
            Prediction(
                model=model,
                clip_id=clip.pk,
                crt_seconds=seconds,
                low_seconds=seconds - 1400,
                high_seconds=seconds + 1400,
                is_out_of_fold=True,
            )
            for clip, seconds in zip(clips, predicted.tolist(), strict=True)
        )
    Analysis.objects.create(race=race, recipe=recipe, model=model)
    Study.objects.create(
        race=race,
        recipe=recipe,
        settings=asdict(_STUDY),
        contexts=["sb"],
        wants_backbones=False,
        results=study_results,
    )


def _evaluations(splits: list[Split]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A real report and a real study, of made-up features."""
    splits = sorted(splits, key=lambda split: split.runner_id)[:_TRAINING_CLIPS]
    runners, points, seconds = np.array([(s.runner_id, s.point_id, s.in_seconds) for s in splits]).T
    labels = Labels(runners.astype(int), np.unique(points, return_inverse=True)[1], seconds)
    noise = np.random.default_rng(0).normal(size=(2, len(splits), _WIDTH))
    rgb, flow = noise + seconds[:, None] / 3600
    vectors = {f"sb_rgb_{_WIDTH}": rgb, f"sb_flow_{_WIDTH}": flow}
    trained = race_model.train(vectors, with_previous_splits(labels), _CONFIG, "lr")
    rows = [Row(str(s.pk), s.runner.bib, s.point.name, s.in_seconds or 0) for s in splits]
    plan = plan_study(Dataset(rows, vectors), _STUDY)
    return trained.evaluation, summarise(plan, dict(work(plan, set())))


def _queue(race: Race, clips: list[Clip]) -> None:
    """Previews lag behind predictions, so more of them wait. A few jobs have failed."""
    now = timezone.now()

    def job(kind: str, clip: Clip, status: str) -> Job:
        is_over = status != Job.Status.WAITING
        return Job(
            race=race,
            clip_id=clip.pk,
            kind=kind,
            key=str(clip.pk),
            status=status,
            queue=KINDS[kind].queue,
            priority=KINDS[kind].priority,
            due_at=now,
            started_at=now - timedelta(seconds=3) if is_over else None,
            finished_at=now if is_over else None,
        )

    def status(index: int, waits_one_in: int) -> str:
        if index % waits_one_in == 0:
            return Job.Status.WAITING
        return Job.Status.FAILED if index % 200 == 1 else Job.Status.DONE

    Job.objects.bulk_create(
        job(kind, clip, status(index, waits_one_in))
        for kind, waits_one_in in (("embed", 50), ("preview", 10))
        for index, clip in enumerate(clips)
    )


def _read_chips(race: Race, points: list[RecordingPoint]) -> None:
    """A feed with a mat at each point, and a read behind each sighting at some of them."""
    assert race.start
    open_feed(race, "Timer")
    mats = Mat.objects.bulk_create(
        Mat(event=race.event, name=each.name, place_id=each.place_id) for each in points
    )
    bibs = race.runners.values_list("bib", flat=True)
    Chip.objects.bulk_create(Chip(event=race.event, code=f"C{bib}", bib=bib) for bib in bibs)
    stored_time, reads = connection.ops.adapt_datetimefield_value, []
    for mat in mats[_CHIP_TIMED_POINTS]:
        seen = Sighting.objects.filter(place=mat.place_id).exclude(runner=None)
        seen.update(source=Sighting.Source.MAT, lookup_bib=F("bib"), point_is_inferred=True)
        reads += [
            (mat.pk, stored_time(race.start + timedelta(seconds=seconds or 0)), f"C{bib}", pk)
            for pk, bib, seconds in seen.values_list("pk", "bib", "elapsed_seconds")
        ]
    columns = ["mat_id", "at", "chip", "sighting_id", "bib", "is_invalid"]
    insert_rows(Read, columns, [(*read, "", False) for read in reads])


def _staff(race: Race, finish: RecordingPoint) -> None:
    """A note on one runner in 10, one in 25 dropped, and one in 100 acknowledged or asked after."""
    runners = list(race.runners.order_by("pk"))
    said: dict[int, dict[str, object]] = {
        10: {"kind": Note.Kind.NOTE, "text": "Has the spare lamp"},
        100: {"kind": Note.Kind.ACKNOWLEDGEMENT, "tokens": ["overdue:0:60"]},
        101: {"kind": Note.Kind.CHECK, "place": finish.place},
    }
    Note.objects.bulk_create(
        Note(runner=runner, **fields) for step, fields in said.items() for runner in runners[::step]
    )
    Drop.objects.bulk_create(Drop(runner=runner, at=timezone.now()) for runner in runners[24::25])


def _share(race: Race, point: RecordingPoint) -> None:
    team, runners = race.event.team, list(race.runners.values_list("pk", "bib"))
    publish(race, shows_names=True, shows_details=True, allows_following=True)
    link_all_runners(race)
    link_volunteer(race, point.place)
    invite(team, Role.VIEWER)
    Change.objects.bulk_create(
        Change(
            team=team,
            race=race,
            runner_id=runner_id,
            kind=Change.Kind.SPLIT,
            who="Volunteer link",
            bib=bib,
            subject=OF_BIB(bib=bib, sentence=POINT_IN(point=point.name)),
            new="1:23:45",
        )
        for runner_id, bib in 2 * runners
    )
    # Switched off, and no worker runs, so nothing is ever sent.
    topic = Topic.PREDICTION_CREATED
    webhook = team.webhooks.create(url="https://example.org/", topics=[topic], is_active=False)
    sent = {"topic": topic, "status": Delivery.Status.DELIVERED, "due_at": timezone.now()}
    Delivery.objects.bulk_create(
        Delivery(webhook=webhook, race=race, payload={}, **sent) for _ in runners
    )
