"""Raw recordings through the jobs, with the real detector and the real OCR."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError, call_command

from ml.scanning import parts
from ml.simulator.long_take import write_recording
from ml.simulator.recording import plan_recording
from ml.timing.model import Point
from tests.site.footage.raw import enter
from tests.site.support import run_jobs, text, upload, url
from webapp.actions.times import type_time
from webapp.footage.intake import take_in
from webapp.footage.models import Clip, Passage, Recording, Scan, ScanPart
from webapp.footage.watching import Watcher
from webapp.jobs import presence
from webapp.jobs.models import Job
from webapp.races.course import add_point
from workers import claims, recovery, runner
from workers.tasks import TASKS

STARTS_AT = datetime(2024, 3, 1, 18, tzinfo=UTC)
# Most of these run, and so are soon past. Packs of walkers are in the scan's own tests.
PLAN = plan_recording(
    96,
    STARTS_AT,
    seconds=64,
    runners=7,
    lapping=3,
    pacer_share=0,
    cyclist_share=0,
    tiredness=(0, 0.1),
)
# The camera starts a new file just before the last runner passes.
JOIN_SECONDS = round(PLAN.crossings[-1].seconds) - 2


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    folder = tmp_path_factory.mktemp("card") / "Hut"
    write_recording(PLAN, folder / "GX010007.MP4", 0, JOIN_SECONDS)
    write_recording(PLAN, folder / "GX020007.MP4", JOIN_SECONDS)
    return folder


@pytest.fixture
def real_scan(settings, paper_models, monkeypatch):
    """Embedding and training have tests of their own."""
    settings.WEIGHTS_SUPPLIED_DIR = paper_models
    monkeypatch.setattr(parts, "PART_SECONDS", 20)
    for kind in ("train", "cut_passage"):
        monkeypatch.setitem(TASKS, kind, f"{__name__}.skip")
    monkeypatch.setattr("workers.tasks.clips.stages.embed", lambda *_: None)
    monkeypatch.setitem(TASKS, "preview", f"{__name__}.skip")


def skip(job, progress):
    pass


def take(race, path, tmp_path):
    (tmp_path / "copy").write_bytes(path.read_bytes())
    take_in(race, f"Hut/{path.name}", tmp_path / "copy", is_raw=True)


def two_distances(long_race):
    """Returns what each clip should be: its race, bib and point."""
    short_race = long_race.event.races.create(name="Short", start=STARTS_AT - timedelta(hours=2))
    laps = [add_point(long_race, Point(name), n) for n, name in enumerate(["Hut", "Hut (lap 2)"])]
    only = add_point(short_race, Point("Hut"), 1)
    lapping = {crossing.runner for crossing in PLAN.crossings if crossing.lap == 2}
    expected = []
    for crossing in PLAN.crossings:
        point = laps[crossing.lap - 1] if crossing.runner in lapping else only
        entrant = enter(point.race, crossing.runner.bib, None)
        crt_seconds = (STARTS_AT - point.race.start).total_seconds() + crossing.mat_seconds
        type_time(entrant, point, "in", crt_seconds, None)
        expected.append((point.race.name, entrant.bib, point.name))
    return expected


def test_two_distances_and_two_laps_past_one_camera(real_scan, editor, bare_race, card, tmp_path):
    expected = two_distances(bare_race)
    first, second = sorted(card.iterdir())
    upload(editor, bare_race, f"Hut/{first.name}", first.read_bytes())
    run_jobs()
    upload(editor, bare_race, f"Hut/{second.name}", second.read_bytes())
    run_jobs()
    assert not Job.objects.exclude(status=Job.Status.DONE).values_list("kind", "reason")
    assert sorted(Clip.objects.values_list("race__name", "bib", "point__name")) == sorted(expected)
    instants = sorted(
        each.matched_seconds - STARTS_AT.timestamp() for each in Passage.objects.all()
    )
    assert instants == pytest.approx([crossing.mat_seconds for crossing in PLAN.crossings], abs=1)

    # An area over the whole picture drops everyone, and nothing is scanned again.
    page = url("camera", bare_race, Recording.objects.first().camera_id)
    editor.post(page, {"action": "rules", "rules": json.dumps({"ignored": [[0, 0, 1, 1]]})})
    assert not Job.objects.filter(kind="scan_part").exclude(status=Job.Status.DONE)
    run_jobs()
    assert (Passage.objects.count(), Clip.objects.count()) == (0, 0)


def test_parts_are_shared_out_and_a_dead_workers_part_is_done_again(
    real_scan, viewer, race, card, tmp_path, monkeypatch
):
    content = (card / "GX010007.MP4").read_bytes()
    (tmp_path / "cut.mp4").write_bytes(content[: len(content) // 6])
    take(race, tmp_path / "cut.mp4", tmp_path)
    runner.run(claims.claim_next("video"))
    dead, *others = [claims.claim_next("video") for _ in range(Scan.objects.get().part_count)]
    for job in reversed(others):
        runner.run(job)
    assert (ScanPart.objects.count(), len(others)) == (2, 2)
    assert not Job.objects.filter(kind="find_passages")
    monkeypatch.setattr(presence, "SILENT_SECONDS", 0)
    recovery.recover_lost_jobs()
    run_jobs()
    attempts = (
        Job.objects.filter(kind="scan_part").order_by("pk").values_list("attempts", flat=True)
    )
    assert (list(attempts), dead.arguments["part"]) == ([2, 1, 1], 0)
    [(_, lost_until)] = Scan.objects.get().lost
    assert lost_until == pytest.approx(JOIN_SECONDS, abs=0.3)
    assert f"to 0:00:{JOIN_SECONDS}: whoever passed" in text(viewer.get(url("recordings", race)))


def test_a_raw_file_that_is_no_video_fails_alone_and_can_be_deleted(
    editor, owner, race, tmp_path, settings, django_capture_on_commit_callbacks
):
    (tmp_path / "notes.mp4").write_text("bib,time\n" * 50)
    take(race, tmp_path / "notes.mp4", tmp_path)
    run_jobs()
    assert "The file is not a video" in text(editor.get(url("recordings", race)))
    with django_capture_on_commit_callbacks(execute=True):
        editor.post(url("recording", race, Scan.objects.get().pk), {"action": "delete"})
        owner.post(url("settle_deletion", race, race.deletions.get().pk), {"action": "purge"})
    assert not Job.objects.exclude(kind="train").exists()
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_a_watched_file_is_taken_once_and_only_when_it_is_finished(race, card, tmp_path):
    content, path = (card / "GX020007.MP4").read_bytes(), tmp_path / "Garañón" / "a.MP4"
    path.parent.mkdir()
    path.with_suffix(".THM").write_bytes(b"thumbnail")
    path.write_bytes(content[: len(content) // 2])
    watcher = Watcher(race, path.parent, still_seconds=10)
    assert [line for now in (0, 20) for line in watcher.look(now)] == []
    path.write_bytes(content)
    assert [list(watcher.look(now)) for now in (21, 32, 60)] == [[], ["Took in Garañón/a.MP4."], []]
    restarted = Watcher(race, path.parent, still_seconds=0)
    assert list(restarted.look(0)) == []
    assert Recording.objects.get().file.read() == path.read_bytes() == content


def test_a_second_cards_file_of_the_same_name_and_size_is_watched_too(race, tmp_path):
    path = tmp_path / "card" / "00001.MTS"
    path.parent.mkdir()
    for content in (b"first card", b"other card"):
        path.write_bytes(content)
        assert list(Watcher(race, path.parent, 0).look(0)) == ["Took in card/00001.MTS."]


def test_a_raw_upload_keeps_the_place_in_its_name(race, tmp_path):
    (tmp_path / "copy").write_bytes(b"video")
    take_in(race, "card/Roque Nublo/GX010001.MP4", tmp_path / "copy", is_raw=True)
    recording = Recording.objects.get()
    assert (recording.camera.place.name, recording.file.read()) == ("Roque Nublo", b"video")


def test_watch_asks_which_race(race, tmp_path):
    race.event.races.create(name="Marathon")
    with pytest.raises(CommandError, match=r"Say which race with --race: .*Marathon"):
        call_command("watch", tmp_path)
