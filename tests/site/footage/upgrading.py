"""Run in a process of its own: stores footage as the first release did, and migrates it."""

import json
from datetime import UTC, datetime, timedelta

import numpy as np
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from tests.site.footage.derived_state import footage_state
from webapp.actions.races import edit_race
from webapp.actions.rebuilding import rebuild_footage
from webapp.footage.models import Passage, Statement
from webapp.jobs.models import Job
from webapp.races.models import Race

RELEASED = [
    ("footage", "0002_stored_files"),
    ("jobs", "0002_workers_and_turns"),
    ("races", "0003_erased_runner"),
]
FILMED_AT = datetime(2024, 3, 1, 14, tzinfo=UTC)
MEASURED = {"width": 640, "height": 360, "source_width": 640, "source_height": 360}


def _load():
    """A race with no start. Bib 1 set the clock, bib 2's split is from the video, 3 is nobody."""
    apps = MigrationExecutor(connection).migrate(RELEASED).apps

    def make(model, /, **fields):
        ids = {f"{name}_id": row.pk for name, row in fields.items() if hasattr(row, "pk")}
        plain = {name: value for name, value in fields.items() if f"{name}_id" not in ids}
        return apps.get_model(model).objects.create(**ids, **plain)

    event = make("races.Event", team=make("accounts.Team", name="Team"), name="Ultra")
    race, place = make("races.Race", event=event), make("races.Place", event=event, name="Hut")
    point = make("races.RecordingPoint", race=race, place=place, name="Hut", order=1)
    offset_seconds = 30000 - FILMED_AT.timestamp()
    camera = make("races.Camera", place=place, name="Hut", clock_offset_seconds=offset_seconds)
    make("footage.CameraSetup", camera=camera, clock="set")
    recording = make("footage.Recording", event=event, camera=camera, file="raw", size_bytes=1)
    scan = make(
        "footage.Scan",
        recording=recording,
        race=race,
        measured=MEASURED | {"seconds": 600, "first_seconds": 0, "allow_damage": True},
        part_count=1,
        camera_time=FILMED_AT,
        start_seconds=30000,
    )
    for bib, verdict, source in (
        ("1", "confirmed", "typed"),
        ("2", "confirmed", "video"),
        ("3", "nobody", ""),
        ("4", "", ""),
    ):
        seconds, clip, sighting = 100 * int(bib), None, None
        boxes = np.tile([0.4, 0.2, 0.6, 0.9], (25, 1)).tobytes()
        track = make(
            "footage.Track", recording=recording, start_frame=25 * seconds, boxes=boxes, interest=1
        )
        if source:
            who = {"runner": make("races.Runner", race=race, bib=bib), "point": point}
            sighting = make(
                "races.Sighting",
                place=place,
                bib=bib,
                source=source,
                elapsed_seconds=30000 + seconds,
                **who,
            )
            make("races.Split", in_sighting=sighting, in_seconds=30000 + seconds, **who)
            clip = make("footage.Clip", race=race, recording=recording, track=track, bib=bib, **who)
        make(
            "footage.Passage",
            scan=scan,
            track=track,
            clip=clip,
            seconds=seconds,
            views=[],
            colours=np.eye(648, dtype="<f4")[seconds].tobytes(),
            confidences={},
            verdict=verdict,
            doubt="It was matched before" if verdict else "No bib was read, and no split fits",
            decided_at=FILMED_AT if verdict else None,
            sighting=sighting if source == "video" else None,
        )


def upgrade():
    _load()
    call_command("migrate", verbosity=0)
    race = Race.objects.get()
    migrated, jobs = footage_state(race), list(Job.objects.values_list("kind", "status"))
    rebuild_footage(race)
    is_same = footage_state(race) == migrated
    edit_race(race, {"start": FILMED_AT - timedelta(seconds=30000 - 120)})
    rebuild_footage(Race.objects.get())
    started = footage_state(race)
    found = {
        "statements": list(Statement.objects.values_list("kind", "bib")),
        "doubts": list(Passage.objects.values_list("doubt", flat=True)),
        "jobs": jobs,
        "equals_a_rebuild": is_same,
        "clocks": started["clocks"],
        "video_splits": list(started["video_splits"]),
    }
    print(json.dumps(found))
