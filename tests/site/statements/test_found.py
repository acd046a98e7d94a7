"""Short sequences that once lost a statement, or left something of an erased runner."""

from datetime import timedelta

import pytest

from tests.site.statements.filmed import FAST_SECONDS, GUN, upload, work
from tests.site.statements.state import assert_equals_a_rebuild, every_row
from tests.site.statements.world import LONG
from tests.site.support import imported
from webapp.actions.cameras import set_clock, set_first_frame
from webapp.actions.core import Gone
from webapp.actions.deletion import delete_clip, delete_recording, restore
from webapp.actions.erasure import erase_runner
from webapp.actions.footage import correct_clip, place_folder, scan_instead, withdraw_folder
from webapp.actions.races import delete_race
from webapp.actions.runners import add_runner, delete_runner, edit_runner, move_runner
from webapp.actions.times import settle_waiting
from webapp.actions.verdicts import confirm, set_clock_from, take_as_splits, withdraw
from webapp.audit.models import Change
from webapp.footage.comparison import without_split
from webapp.footage.models import Clip, Deletion, Passage, Recording, Scan, Statement
from webapp.races.models import Camera, Sighting, Split
from webapp.timing.undo import undo_import


def uploaded(name):
    return Clip.objects.get(recording__name=name)


def scan_of(name):
    return Scan.objects.get(recording__name=name)


def test_a_deleted_clip_goes_with_its_runner_to_another_race(races):
    long, short, _ = races
    correct_clip(uploaded("Day/102.mp4"), {"bib": "103", "point": long.points.last()})
    delete_clip(uploaded("Day/102.mp4"))
    runner = move_runner(long.runners.get(bib="103"), short)
    restore(Deletion.objects.get())
    clip = uploaded("Day/102.mp4")
    assert (clip.race, clip.runner, clip.point) == (short, runner, short.points.last())


def test_a_clips_chosen_point_waits_while_its_runner_is_in_a_race_without_it(races):
    long, short, _ = races
    lap = long.points.get(name="Hut (lap 2)")
    correct_clip(uploaded("Ridge/101.mp4"), {"point": lap})
    runner = move_runner(long.runners.get(bib="101"), short)
    assert uploaded("Ridge/101.mp4").point is None
    move_runner(runner, long)
    assert uploaded("Ridge/101.mp4").point == lap


def test_withdrawing_a_verdict_on_a_recording_that_was_just_deleted_is_refused(races):
    long, passage = races[0], Passage.objects.get(clip__bib="101")
    confirm(passage, long.runners.get(bib="104").pk, long.points.first().pk, None)
    delete_recording(passage.scan.recording)
    with pytest.raises(Gone):
        withdraw(Statement.objects.get())


def test_withdrawing_a_folders_answer_keeps_a_point_that_was_chosen_for_one_clip(races):
    long, hut = races[0], races[0].points.first()
    upload(long, "Day/106.mp4")
    correct_clip(uploaded("Day/106.mp4"), {"point": hut})
    place_folder("Day", hut)
    withdraw_folder("Day", hut)
    assert [uploaded(name).point for name in ("Day/102.mp4", "Day/106.mp4")] == [None, hut]


def test_withdrawing_a_folders_answer_reaches_a_deleted_clip(races):
    hut = races[0].points.first()
    place_folder("Day", hut)
    delete_clip(uploaded("Day/102.mp4"))
    withdraw_folder("Day", hut)
    restore(Deletion.objects.get())
    assert uploaded("Day/102.mp4").point is None


def test_a_folders_answer_places_its_raw_recordings_at_once(races):
    long, hut = races[0], races[0].points.first()
    scan_instead(long, uploaded("Day/102.mp4").recording)
    place_folder("Day", hut)
    assert scan_of("Day/102.mp4").recording.camera.place == hut.place


def test_a_deleted_clip_follows_its_runners_bib(races):
    long = races[0]
    delete_clip(uploaded("Ridge/101.mp4"))
    delete_runner(edit_runner(long.runners.get(bib="101"), {"bib": "107"}))
    erase_runner(add_runner(long, {"bib": "107"}))
    assert not Deletion.objects.exists()


def test_a_deleted_recording_that_another_race_uploads_keeps_its_typed_time(races):
    set_first_frame(scan_of("Hut/a.mp4"), GUN + timedelta(hours=1))
    delete_recording(scan_of("Hut/a.mp4").recording)
    upload(races[1], "Hut/a.mp4")
    work()
    assert scan_of("Hut/a.mp4").camera_time == GUN + timedelta(hours=1)


def test_a_deleted_recording_outlasts_the_race_that_it_came_in_by(races):
    long, short, _ = races
    passage = Passage.objects.get(clip__bib="201")
    confirm(passage, short.runners.get(bib="202").pk, short.points.first().pk, None)
    delete_recording(passage.scan.recording)
    delete_race(long)
    restore(Deletion.objects.get())
    work()
    assert Passage.objects.get(verdict="confirmed").clip.bib == "202"


def test_deleting_a_race_gives_no_confirmation_to_another_wearer_of_the_bib(races):
    long, short, _ = races
    add_runner(long, {"bib": "201"})
    passage = Passage.objects.get(clip__bib="105")
    confirm(passage, short.runners.get(bib="201").pk, short.points.first().pk, None)
    delete_race(short)
    work()
    assert Statement.objects.get().runner is None


def test_erasing_reaches_the_names_that_an_import_gave_a_runner_who_was_entered_again(races):
    long = races[0]
    imported(long, "Bib,Name\n101,Zaza Zaza")
    delete_runner(long.runners.get(bib="101"))
    erase_runner(add_runner(long, {"bib": "101", "name": "Zaza Zaza"}))
    assert "Zaza" not in repr(every_row())


def test_a_files_time_that_was_set_aside_stays_so_after_undo_and_another_import(races):
    long = races[0]
    delete_runner(long.runners.get(bib="103"))
    assert settle_waiting(long, Sighting.objects.filter(bib="103"), None) == 1
    undo_import(long.imports.get())
    imported(long, LONG, {"time_kind": "elapsed"})
    assert not long.runners.get(bib="103").splits.exists()


def test_a_video_split_stays_when_its_recording_is_deleted(races):
    long = races[0]
    assert take_as_splits(long, without_split(long, Camera.objects.get()), None) == 1
    delete_recording(scan_of("Hut/a.mp4").recording)
    work()
    assert Split.objects.get(in_sighting__source="video").in_seconds == 3840
    assert_equals_a_rebuild(with_footage=True)


def test_typing_the_offset_that_a_runner_gave_the_clock_is_recorded(races):
    set_clock_from(Passage.objects.get(clip__bib="101"))
    last = Change.objects.latest("pk")
    set_clock(Camera.objects.get(), -FAST_SECONDS)
    assert Change.objects.get(pk__gt=last.pk).runner == races[0].runners.get(bib="101")


@pytest.mark.parametrize("deleted_in", [None, 0, 1])
def test_erasing_reaches_a_clip_that_was_also_sent_to_a_race_without_its_runner(races, deleted_in):
    recording = upload(races[1], "Ridge/101.mp4")
    work()
    if deleted_in is not None:
        delete_clip(recording.clips.get(race=races[deleted_in]))
    erase_runner(races[0].runners.get(bib="101"))
    assert not Recording.objects.filter(pk=recording.pk).exists()
