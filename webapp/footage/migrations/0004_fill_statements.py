"""Verdicts, video splits and set clocks become statements, and doubts become codes."""

from typing import Any

import numpy as np
from django.db import migrations
from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone

FPS = 25
DOUBT_CODES = {
    "Everyone in this video stays in one place": "nobody_moves",
    "More than one person could be the runner": "which_person",
    "The bib is not on the start list": "not_listed",
    "No bib was read, and no split fits": "no_evidence",
    "Two runners' bibs were read, so the box may change runner": "two_bibs",
    "More than one runner fits": "close_call",
    "The bib and the time do not settle it": "weak",
    "The lap is unclear": "which_lap",
}


def fill(apps: Any, schema_editor: Any) -> None:
    scans = apps.get_model("footage.Scan").objects.values("pk", "measured")
    passages = apps.get_model("footage.Passage").objects.order_by()
    passages = passages.values("pk", "decided_by", "decided_at", "sighting")
    restate(apps, {row["pk"]: row for row in scans}, {row["pk"]: row for row in passages})


def restate(apps: Any, old_scans: dict[int, Any], old_passages: dict[int, Any]) -> None:
    """The two hold, by id, the columns that are dropped next. Archives of format 2 use it too."""

    def rows(name: str) -> Any:
        return apps.get_model(name if "." in name else f"footage.{name}").objects

    for pk, old in old_scans.items():
        if old["measured"]:
            rows("Recording").filter(pk=pk).update(measured=old["measured"])
    # A verdict left this in place of the matcher's doubt where it had none.
    rows("Passage").filter(doubt="It was matched before").exclude(verdict="").update(doubt="")
    for name, otherwise in (("Clip", "which_person"), ("Passage", "weak")):
        for text in set(rows(name).exclude(doubt="").values_list("doubt", flat=True)):
            rows(name).filter(doubt=text).update(doubt=DOUBT_CODES.get(text, otherwise))
    rows("Clip").exclude(passage=None).update(bib_is_typed=True, point_is_chosen=True)
    point_name = rows("races.RecordingPoint").filter(pk=OuterRef("point")).values("name")
    rows("Clip").filter(passage=None).exclude(point=None).update(point_name=Subquery(point_name))

    passages = rows("Passage").select_related("track", "scan", "clip__runner", "clip__point")
    is_named = Q(clip__bib__gt="") | Q(clip__runner__isnull=False)
    decided = passages.filter(Q(verdict="nobody") | Q(is_named, verdict="confirmed")).order_by("pk")
    times = {pk: old["decided_at"] for pk, old in old_passages.items()}
    for passage in sorted(decided, key=lambda each: (bool(times[each.pk]), times[each.pk])):
        kind = "nobody" if passage.verdict == "nobody" else "runner"
        say(rows, passage, kind, old_passages[passage.pk]["decided_by"], times[passage.pk])
    for passage in passages.exclude(clip__runner=None):
        if sighting_id := old_passages[passage.pk]["sighting"]:
            sighting = rows("races.Sighting").get(pk=sighting_id)
            say(rows, passage, "split", sighting.created_by_id, sighting.created_at, sighting.pk)
    for setup in rows("CameraSetup").filter(clock="set"):
        own = passages.filter(scan__recording__camera=setup.pk).exclude(clip__runner=None)
        timed = own.exclude(scan__camera_time=None).exclude(scan__start_seconds=None)
        # Another runner may pass on the instant by chance, so the confirmed are tried first.
        timed = timed.order_by("-verdict", "pk")
        on_split = (p for p in timed if is_on_split(p, setup.camera.side, rows("races.Split")))
        if setter := next(on_split, None):
            say(rows, setter, "clock", None, None)
            rows("Passage").filter(pk=setter.pk).update(verdict="confirmed")
        else:
            setup.typed_offset_seconds = setup.camera.clock_offset_seconds
            setup.save()

    # An Android file's stamp is its end, and was taken for its start. This job corrects that.
    for scan in rows("Scan").exclude(camera_time=None).exclude(recording__file=""):
        job, _ = rows("jobs.Job").get_or_create(
            kind="open_recording",
            key=f"{scan.race_id}//{scan.pk}",
            defaults={
                "race_id": scan.race_id,
                "arguments": {"scan": scan.pk},
                "queue": "video",
                "priority": 5,
                "due_at": timezone.now(),
            },
        )
        rows("jobs.Job").filter(pk=job.pk, status="done").update(status="waiting", attempts=0)


def say(rows: Any, passage: Any, kind: str, user_id: Any, at: Any, sighting_id: Any = None) -> None:
    boxes = np.frombuffer(passage.track.boxes, "<f8").reshape(-1, 4)
    middle, clip, who = len(boxes) // 2, passage.clip, {}
    if kind != "nobody":
        who = {name: getattr(clip, name) for name in ("runner_id", "race_id", "bib", "point_id")}
        if point := clip.point:
            laps = rows("races.RecordingPoint").filter(race=point.race_id, place=point.place_id)
            who["lap_index"] = [each.pk for each in laps.order_by("order", "pk")].index(point.pk)
    rows("Statement").create(
        kind=kind,
        recording_id=passage.scan_id,
        seconds=(passage.track.start_frame + middle) / FPS,
        box=boxes[middle].round(5).tolist(),
        passage_id=passage.pk,
        sighting_id=sighting_id,
        created_by_id=user_id,
        created_at=at or timezone.now(),
        **who,
    )


def is_on_split(passage: Any, side: str, splits: Any) -> bool:
    """The runner who set a clock passes at the very instant of their split."""
    runner = passage.clip.runner
    split = splits.filter(runner=runner.pk, point=passage.clip.point_id).first()
    seconds = split and getattr(split, f"{side}_seconds")
    if seconds is None or getattr(split, f"{side}_sighting").source == "video":
        return False
    gun = (runner.wave and runner.wave.start) or runner.race.start
    start = (gun.timestamp() if gun else 0) + runner.start_offset_seconds
    if runner.own_start:
        start = runner.own_start.timestamp()
    return abs(passage.scan.start_seconds + passage.seconds - start - seconds) < 1e-3


class Migration(migrations.Migration):
    dependencies = [("footage", "0003_statements"), ("jobs", "0003_coded_reasons")]

    operations = [migrations.RunPython(fill)]
