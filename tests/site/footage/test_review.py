"""Matching and review, from passages that are already found and read."""

from datetime import timedelta

import pytest

from ml.timing.model import Point
from tests.site.footage.raw import CRT, camera_url, enter, matched, read_passage, stored_scan
from tests.site.support import run_jobs, text, url
from webapp.actions.cameras import set_clock, set_side
from webapp.actions.races import delete_race
from webapp.footage.models import Passage, Recording, Scan
from webapp.jobs.models import Job
from webapp.races.course import add_point


def test_the_offset_is_estimated_and_shown_and_names_a_hidden_bib(viewer, race, scan):
    enter(race, "501", 50)
    assert matched(read_passage(scan, 50.2)) == ["501"]
    assert "0:03:20 fast</b>. 5 splits agree" in text(viewer.get(url("recordings", race)))
    assert race.jobs.filter(kind="embed").count() == 6


def test_a_recording_whose_timestamps_start_again_has_a_warning(viewer, race, scan):
    assert "joined from pieces" not in text(viewer.get(url("recordings", race)))
    Recording.objects.update(measured=scan.recording.measured | {"restarts": [[188, 90_000]]})
    assert "joined from pieces" in text(viewer.get(url("recordings", race)))


def test_timing_may_come_after_the_footage(race, scan):
    passage = read_passage(scan, 50, "501")
    assert matched(passage) == [""]
    enter(race, "501", 50)
    assert matched(passage) == ["501"]


def test_a_typed_bib_settles_a_pair_and_undo_takes_it_back(editor, race, pair):
    assert editor.get(url("review", race))["Location"] == url("passage", race, pair[0].pk)
    response = editor.post(url("passage", race, pair[0].pk), {"bib": "0502"})
    assert response["Location"] == url("passage", race, pair[1].pk)
    assert matched(*pair) == ["502", "501"]
    assert "Nothing to review" in text(editor.get(url("review", race)))
    assert editor.post(url("review", race))["Location"] == url("passage", race, pair[0].pk)
    assert matched(*pair) == ["", ""]


def test_a_runner_with_no_chance_is_not_marked_for_enter(editor, race, pair):
    page = url("passage", race, pair[0].pk)
    assert " checked>" in text(editor.get(page))
    rival = race.runners.get(bib="101")
    Passage.objects.update(candidates=[[rival.pk, race.points.first().pk, 0.0, 4.0]])
    assert " checked>" not in text(editor.get(page))


def test_a_correction_keeps_the_clip_and_repeats_no_video_work(editor, race, pair):
    editor.post(url("passage", race, pair[0].pk), {"bib": "501"})
    clip = Passage.objects.get(pk=pair[0].pk).clip
    matched()
    clip.jobs.update(status=Job.Status.DONE)
    editor.post(url("passage", race, pair[0].pk), {"bib": "502"})
    assert matched(*pair) == ["502", "501"]
    assert race.clips.get(bib="502") == clip
    assert clip.jobs.get().status == Job.Status.DONE


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        ({"bib": "999"}, "No runner who passes Garañón has that bib"),
        ({"bib": "501"}, "Another passage is confirmed as 501"),
        ({"visit": "99999:1"}, "does not pass Garañón"),
        ({"visit": "x"}, "Type the bib"),
        ({"action": "clock"}, "takes a runner with a split"),
    ],
)
def test_an_answer_that_cannot_be_right_is_refused(editor, race, pair, answer, complaint):
    editor.post(url("passage", race, pair[0].pk), {"bib": "501"})
    assert complaint in text(editor.post(url("passage", race, pair[1].pk), answer, follow=True))
    assert Passage.objects.get(pk=pair[1].pk).verdict == Passage.Verdict.OPEN


def test_someone_who_is_not_a_runner_gets_no_clip_and_stays_so(editor, race, scan):
    passage = scan.passages.first()
    assert matched(passage) == ["101"]
    editor.post(url("passage", race, passage.pk), {"action": "nobody"})
    assert matched(passage) == [""]
    assert race.clips.count() == 4
    assert 'With a split, not on video <span class="badge">1' in text(
        editor.get(camera_url(race, scan))
    )


def test_pointing_at_one_runner_sets_the_clock_where_no_bib_is_legible(editor, race):
    scan = stored_scan(race, "Garañón/a.mp4", race.start + timedelta(seconds=CRT - 3600))
    passages = []
    for number in (1, 2, 3):
        enter(race, f"50{number}", 700 * number)
        passages.append(read_passage(scan, 700 * number))
    assert matched(*passages) == ["", "", ""]
    editor.post(url("passage", race, passages[1].pk), {"bib": "502"})
    editor.post(url("passage", race, passages[1].pk), {"action": "clock"})
    assert matched(*passages) == ["501", "502", "503"]
    assert "1:00:00 slow" in text(editor.get(camera_url(race, scan)))


def test_the_videos_time_is_offered_as_a_split_and_goes_with_its_match(editor, race, scan):
    runner, passage = enter(race, "501", None), read_passage(scan, 50, "501")
    assert matched(passage) == ["501"]
    assert "8:20:50" in text(editor.get(camera_url(race, scan)))
    assert not runner.splits.exists()
    editor.post(camera_url(race, scan), {"action": "splits"})
    split = runner.splits.get()
    assert (split.in_seconds, split.in_sighting.source) == (CRT + 50, "video")
    assert matched(passage) == ["501"]
    editor.post(url("passage", race, passage.pk), {"action": "nobody"})
    assert not runner.splits.exists()


def test_an_unchecked_clock_gives_no_split_until_it_is_set(editor, race):
    scan = stored_scan(race, "Garañón/a.mp4", race.start + timedelta(seconds=CRT - 3600))
    runner, passage = enter(race, "501", None), read_passage(scan, 50, "501")
    assert matched(passage) == ["501"]
    page = text(editor.post(camera_url(race, scan), {"action": "splits"}, follow=True))
    assert "cannot be splits yet" in page and "Use as split" not in page
    assert not runner.splits.exists()
    set_clock(scan.recording.camera, 3600)
    run_jobs("default")
    editor.post(camera_url(race, scan), {"action": "splits"})
    assert runner.splits.get().in_seconds == CRT + 50


def test_a_split_from_the_video_follows_a_corrected_clock_and_side(editor, race, scan):
    runner, passage = enter(race, "501", None), read_passage(scan, 50, "501")
    assert matched(passage) == ["501"]
    editor.post(camera_url(race, scan), {"action": "splits"})
    scan.recording.camera.refresh_from_db()
    set_clock(scan.recording.camera, scan.recording.camera.clock_offset_seconds + 300)
    run_jobs("default")
    assert runner.splits.get().in_seconds == CRT + 350
    set_side(scan.recording.camera, "out")
    run_jobs("default")
    assert runner.splits.values_list("in_seconds", "out_seconds").get() == (None, CRT + 350)


def test_a_file_without_a_time_asks_and_one_answer_serves_those_after_it(editor, race):
    first, second = (stored_scan(race, f"Garañón/0000{n}.MTS", seconds=600) for n in (1, 2))
    assert "When does it start?" in text(editor.get(url("recordings", race)))
    answer = {"camera_time": "2024-03-01T14:00:00", "carry_on": "on"}
    editor.post(url("recording", race, first.pk), answer)
    assert Scan.objects.get(pk=second.pk).camera_time == race.start + timedelta(hours=8, minutes=10)
    assert "When does it start?" not in text(editor.get(url("recordings", race)))


def test_one_answer_places_a_whole_folder(editor, race):
    first, _ = (stored_scan(race, f"DCIM/{name}.mp4") for name in "ab")
    assert "Where were these filmed?" in text(editor.get(url("recordings", race)))
    editor.post(url("recording", race, first.pk), {"place": race.points.last().place_id})
    assert set(Recording.objects.values_list("camera__place__name", flat=True)) == {"Roque Nublo"}


def test_a_race_without_a_start_is_matched_all_the_same(editor, race, scan):
    race.start = None
    race.save()
    enter(race, "501", 50)
    missed = enter(race, "502", None)
    assert matched(read_passage(scan, 50), read_passage(scan, 90, "502")) == ["501", "502"]
    editor.post(camera_url(race, scan), {"action": "splits"})
    assert missed.splits.get().in_seconds == CRT + 90


def test_a_recording_outlives_its_race_only_if_another_race_is_in_it(race, scan):
    other = race.event.races.create(name="Marathon", start=race.start)
    add_point(other, Point("Garañón"), 1)
    enter(other, "900", 50)
    passage = read_passage(scan, 50, "900")
    matched()
    delete_race(race)
    assert matched(passage) == ["900"]
    delete_race(other)
    assert not Recording.objects.exists()
