"""From a live camera's pieces to passages and splits."""

import hashlib
from datetime import timedelta
from pathlib import Path

import pytest
from django.conf import settings
from django.utils import timezone

from ml.errors import InputError
from ml.live import takes
from tests.site.footage import painted
from tests.site.footage.raw import CRT, enter
from tests.site.live.steps import fall_silent, pieces_of, seconds_by_bib, send, work
from webapp.actions import deletion, erasure, times, verdicts
from webapp.actions.cameras import rename_camera
from webapp.actions.live import add_piece, live_camera, tidy_takes
from webapp.actions.rebuilding import rebuild_footage
from webapp.footage.erased import hidden_in
from webapp.footage.intake import take_in
from webapp.footage.models import Passage, Piece, Recording
from webapp.jobs.models import Job, Queue
from webapp.races.models import Sighting
from workers import claims, runner

pytestmark = pytest.mark.django_db


def found(**filters):
    passages = Passage.objects.filter(**filters).select_related("track", "scan")
    return sorted(
        (round(p.seconds, 2), p.track.start_frame, bytes(p.track.boxes)) for p in passages
    )


def test_runners_get_splits_while_the_file_still_grows(race, live, pieces):
    send(race, live, pieces[:5])
    assert Recording.objects.get().grows_until
    assert "101" in seconds_by_bib() and "104" not in seconds_by_bib()
    send(race, live, pieces[5:])
    fall_silent()
    passed = {each.clip.bib: round(each.seconds) for each in Passage.objects.all()}
    assert seconds_by_bib() == passed and passed.keys() == painted.COLOURS.keys()
    assert set(Sighting.objects.values_list("source", "is_suspended")) == {("live", False)}
    rebuild_footage(race)
    assert Sighting.objects.count() == 4


def test_the_passages_are_those_of_an_upload(race, live, pieces, footage, tmp_path):
    send(race, live, pieces)
    fall_silent()
    upload = painted.take(race, "Roque Nublo/a.mp4", footage.read_bytes(), tmp_path)
    assert found(scan=upload.pk) == found(scan__recording__is_live=True) != []


def test_nobody_is_lost_or_doubled_where_one_file_follows_another(race, live, footage, monkeypatch):
    monkeypatch.setattr(takes, "TAKE_SECONDS", 4)
    send(race, live, pieces_of(footage, race.start + timedelta(seconds=CRT)))
    fall_silent()
    assert Recording.objects.count() == 3
    assert sorted(each.clip.bib for each in Passage.objects.all()) == list(painted.COLOURS)
    assert seconds_by_bib().keys() == painted.COLOURS.keys()


def test_pieces_become_one_file_whatever_is_repeated_or_late(
    race, live, pieces, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        send(race, live, [*pieces[:3], pieces[0], pieces[2]])
        fall_silent()
        with pytest.raises(InputError, match="earlier piece"):
            add_piece(race, live, pieces[4])
        send(race, live, pieces[2:])
        fall_silent()
        Piece.objects.update(joined_at=timezone.now() - timedelta(hours=1))
        tidy_takes()
    recording, whole = Recording.objects.get(), b"".join(each.content for each in pieces)
    assert (recording.file.read(), recording.grows_until) == (whole, None)
    assert recording.sha256 == hashlib.sha256(whole).hexdigest()
    assert len(list(Path(settings.MEDIA_ROOT, "recordings").iterdir())) == 1
    assert Passage.objects.count() == 4


def test_a_cancelled_join_is_asked_for_again(race, live, pieces):
    send(race, live, pieces[:2])
    Job.objects.filter(kind="join_pieces").update(status=Job.Status.CANCELLED)
    Recording.objects.update(grows_until=timezone.now() - timedelta(minutes=2))
    tidy_takes()
    work()
    assert Recording.objects.get().grows_until is None


def test_any_other_time_counts_before_a_cameras(race, live, pieces):
    send(race, live, pieces)
    runner, point = race.runners.get(bib="101"), race.points.first()
    said = {"place": point.place, "point": point, "bib": "101", "elapsed_seconds": CRT + 20}
    runner.sightings.create(source=Sighting.Source.TYPED, side="in", **said)
    times.rebuild_timing(race)
    work()
    assert seconds_by_bib()["101"] == 20


def test_the_split_follows_what_a_person_says_of_the_passage(race, live, pieces):
    send(race, live, pieces)
    first, second, third, _ = Passage.objects.all()
    before = seconds_by_bib()
    verdicts.mark_not_a_runner(first, None)
    other = enter(race, "200", None)
    verdicts.confirm(second, other.pk, second.clip.point_id, None)
    times.type_time(third.clip.runner, third.clip.point, "in", None, None)
    fall_silent()
    assert seconds_by_bib() == {"200": before["102"], "104": before["104"]}


def test_a_confirmed_split_outlasts_its_match(race, live, pieces):
    send(race, live, pieces)
    first = Passage.objects.first()
    times.confirm_split(first.clip.runner.splits.get())
    verdicts.mark_not_a_runner(first, None)
    fall_silent()
    assert "101" in seconds_by_bib()


def test_splits_outlast_footage_that_is_deleted_as_it_grows(race, live, pieces):
    send(race, live, pieces[:5])
    before = seconds_by_bib()
    deletion.delete_recording(Recording.objects.get())
    send(race, live, pieces[5:])
    fall_silent()
    assert seconds_by_bib() == before != {} and not Passage.objects.exists()
    deletion.restore(race.deletions.get())
    work()
    assert seconds_by_bib().keys() == painted.COLOURS.keys() and Sighting.objects.count() == 4


def test_a_runner_who_is_erased_as_the_file_grows_stays_erased(race, live, pieces):
    send(race, live, pieces[:5])
    erasure.erase_runner(race.runners.get(bib="101"))
    as_a_job_read_it = Recording.objects.get()
    send(race, live, pieces[5:])
    fall_silent()
    assert [each.clip.bib for each in Passage.objects.all()] == ["102", "103", "104"]
    assert hidden_in(as_a_job_read_it)
    assert "101" not in painted.bibs_in(Passage.objects.first().track.bib_picture)


def test_a_renamed_camera_is_known_again_and_a_new_one_shares_no_name(race, live):
    rename_camera(live.camera, "Phone")
    assert live_camera(live.camera.place, "Live", "Live") == live
    assert live_camera(live.camera.place, "other", "Phone").camera.name == "Phone 2"


def test_a_scan_of_an_upload_gives_way_and_goes_on(race, live, pieces, footage, monkeypatch):
    monkeypatch.setattr("workers.tasks.recordings._LOOK_SECONDS", -1)
    upload, _ = take_in(race, "Roque Nublo/a.mp4", footage, is_raw=True)
    runner.run(claims.claim_next(Queue.VIDEO))
    scanning = claims.claim_next(Queue.VIDEO)
    add_piece(race, live, pieces[0])
    Job.objects.filter(kind="scan_live").update(due_at=timezone.now() - timedelta(seconds=1))
    runner.run(scanning)
    assert scanning.kind == "scan_part" and not upload.scan.parts.exists()
    first = claims.claim_next(Queue.VIDEO)
    assert first.kind == "scan_live"
    runner.run(first)
    work()
    assert upload.scan.passages.count() == 4
