"""Statements and erasures while the jobs find a recording's passages anew."""

import json
from datetime import timedelta

import pytest

from ml.bibs import reading
from ml.bibs.reading import Reading
from ml.tracking.stitching import joined
from tests.site.footage import painted
from tests.site.footage.derived_state import assert_equals_a_rebuild, footage_state
from tests.site.footage.painted import bibs_in, take, work
from tests.site.footage.raw import camera_url, enter
from tests.site.support import text, url
from webapp.actions import deletion
from webapp.actions.cameras import set_first_frame, set_rules
from webapp.actions.erasure import erase_runner
from webapp.footage.models import Passage, Recording, Scan, Track
from workers import claims
from workers.runner import run
from workers.tasks import pictures

pytestmark = pytest.mark.usefixtures("by_colour")
RIGHTWARD, LEFTWARD = {"line": [0.5, 1, 0.5, 0]}, {"line": [0.5, 0, 0.5, 1]}


@pytest.fixture
def whole(race, tmp_path):
    """The mat missed bib 103."""
    for bib, seconds in painted.MIDDLE_SECONDS.items():
        enter(race, bib, None if bib == "103" else seconds)
    return painted.write(tmp_path / "whole.mp4", race)


def bibs():
    return [each.clip.bib if each.clip else "" for each in Passage.objects.all()]


def shown():
    files = [getattr(track, kind) for track in Track.objects.all() for kind in Track.PREVIEWS]
    files += [scan.still for scan in Scan.objects.all()]
    return set().union(*(bibs_in(file) for file in files if file))


def review(editor, race):
    """Bib 101 is no runner, 102 is really 700, and 103's time comes from the video."""
    enter(race, "700", None)
    first, second, third = Passage.objects.all()[:3]
    editor.post(url("passage", race, first.pk), {"action": "nobody"})
    editor.post(url("passage", race, second.pk), {"bib": "700"})
    editor.post(url("passage", race, third.pk), {"bib": "103"})
    editor.post(url("passage", race, race.clips.get(bib="104").passage.pk), {"action": "clock"})
    work()
    editor.post(camera_url(race, first.scan), {"action": "splits"})
    work()
    state = footage_state(race)
    assert bibs() == ["", "700", "103", "104"] and len(state["video_splits"]) == 2
    return state


@pytest.mark.parametrize(
    "wrong", [LEFTWARD, {"line": [0, 0.1, 1, 0.1]}, {"line": [0.8, 1, 0.8, 0]}]
)
def test_a_wrong_line_loses_nothing_once_it_is_put_right(wrong, editor, race, whole, tmp_path):
    take(race, "Garañón/a.mp4", whole, tmp_path)
    camera = Recording.objects.get().camera
    set_rules(camera, RIGHTWARD)
    work()
    before, path = review(editor, race), url("camera", race, camera.pk)
    editor.post(path, {"action": "rules", "rules": json.dumps(wrong)})
    work()
    assert footage_state(race) != before
    assert bibs() or "6 decisions about passages do not apply now" in text(editor.get(path))
    assert_equals_a_rebuild(race)
    editor.post(path, {"action": "rules", "rules": json.dumps(RIGHTWARD)})
    work()
    assert footage_state(race) == before


def test_a_verdict_holds_when_the_next_file_shows_more_of_its_runner(editor, race, whole, tmp_path):
    take(race, "Garañón/a.mp4", painted.write(tmp_path / "a.mp4", race, 0, 6), tmp_path)
    enter(race, "700", None)
    [last] = [each for each in Passage.objects.all() if "104" in each.confidences]
    editor.post(url("passage", race, last.pk), {"bib": "700"})
    take(race, "Garañón/b.mp4", painted.write(tmp_path / "b.mp4", race, 6), tmp_path)
    assert len(bibs()) == 4 and list(race.clips.get(bib="700").passage.confidences) == ["104"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_good_copy_replaces_a_damaged_one(order, editor, owner, race, whole, tmp_path):
    copies = [("Garañón/a.mp4", whole[: len(whole) * 5 // 8]), ("Garañón/a (1).mp4", whole)]
    take(race, *copies[::order][0], tmp_path)
    enter(race, "700", None)
    editor.post(url("passage", race, Passage.objects.all()[1].pk), {"bib": "700"})
    erase_runner(race.runners.get(bib="101"))
    take(race, *copies[::order][1], tmp_path)
    assert bibs() == ["700", "103", "104"] and "101" not in shown()
    assert (Scan.objects.get().recording.name, Scan.objects.get().lost) == (copies[1][0], [])
    assert take(race, *copies[0], tmp_path).name == copies[1][0]
    path = url("settle_deletion", race, race.deletions.get().pk)
    assert "is a more complete copy of it" in text(owner.post(path, follow=True))


def test_a_restored_recording_has_all_that_was_said_of_it(editor, owner, race, whole, tmp_path):
    recording = take(race, "Garañón/a.mp4", whole, tmp_path)
    set_first_frame(Scan.objects.get(), race.start + timedelta(hours=8))
    work()
    before = review(editor, race)
    editor.post(url("recording", race, recording.pk), {"action": "delete"})
    work()
    assert not race.clips.exists() and not Track.objects.exists()
    assert footage_state(race)["video_splits"] == before["video_splits"]
    owner.post(url("settle_deletion", race, race.deletions.get().pk), {"action": "restore"})
    work()
    assert footage_state(race) == before


def test_an_erased_runner_is_never_found_or_shown_again(owner, race, whole, tmp_path):
    first = painted.write(tmp_path / "a.mp4", race, 0, 5)
    take(race, "Garañón/a.mp4", first, tmp_path)
    assert bibs_in(Scan.objects.get().still) == {"101"} and shown() == set(painted.COLOURS)

    def assert_gone():
        work()
        read = [bib for each in Passage.objects.all() for bib in each.confidences]
        assert read == ["102", "104"] and shown() == {"102", "104"}
        assert not Track.objects.filter(video="") and not Scan.objects.filter(still="")

    for bib in ("101", "103"):
        owner.post(url("erase_runner", race, race.runners.get(bib=bib).pk))
    assert shown() <= {"102", "104"}
    work()
    assert bibs() == ["102"] and shown() == {"102", "104"}
    # Bib 103 is in the next file's first frame.
    take(race, "Garañón/b.mp4", painted.write(tmp_path / "b.mp4", race, 5), tmp_path)
    assert_gone()
    page = text(owner.get(url("erased_runners", race)))
    assert (page.count("a.mp4</span>"), page.count("b.mp4</span>")) == (2, 1)
    set_rules(Recording.objects.first().camera, RIGHTWARD)
    assert_gone()
    for scan in Scan.objects.all():
        set_first_frame(scan, scan.camera_time + timedelta(minutes=1))
        work()
        assert shown() == {"102", "104"}
    deletion.delete_recording(Recording.objects.first())
    deletion.purge(race.deletions.get())
    take(race, "Garañón/again.mp4", first, tmp_path)
    assert shown() == {"102", "104"} and "again.mp4" in text(owner.get(url("erased_runners", race)))


def test_erasure_reaches_a_recording_that_awaits_deletion(race, whole, tmp_path):
    deletion.delete_recording(take(race, "Garañón/a.mp4", whole, tmp_path))
    [remaining] = erase_runner(race.runners.get(bib="102"))
    assert remaining.recording.name == "Garañón/a.mp4"
    assert [each["bib"] for each in race.deletions.get().appearances] == ["101", "103", "104"]
    deletion.restore(race.deletions.get())
    work()
    assert bibs() == ["101", "103", "104"] and "102" not in shown()


def test_erasure_reaches_a_confirmed_runner_whom_the_line_leaves_out(editor, race, whole, tmp_path):
    take(race, "Garañón/a.mp4", whole, tmp_path)
    editor.post(url("passage", race, race.clips.get(bib="101").passage.pk), {"bib": "101"})
    # Bib 101 is past this line when the recording starts.
    camera = Recording.objects.get().camera
    set_rules(camera, {"line": [0.15, 1, 0.15, 0]})
    work()
    erase_runner(race.runners.get(bib="101"))
    work()
    assert shown() == {"102", "103", "104"}
    set_rules(camera, {})
    work()
    assert bibs() == ["102", "103", "104"]


def test_a_picture_that_was_being_made_during_an_erasure_is_not_saved(
    race, whole, tmp_path, monkeypatch
):
    take(race, "Garañón/a.mp4", whole, tmp_path)
    passage = race.clips.get(bib="102").passage
    race.jobs.filter(kind="cut_passage", arguments__passage=passage.pk).update(status="waiting")
    job, save = claims.claim_next("video"), pictures.save

    def erase_and_save(*arguments):
        erase_runner(race.runners.get(bib="101"))
        save(*arguments)

    monkeypatch.setattr(pictures, "save", erase_and_save)
    run(job)
    assert "101" not in shown()


def test_an_owner_erases_a_passage_of_a_runner_who_was_erased_before_the_upload(
    owner, race, whole, tmp_path
):
    erase_runner(race.runners.get(bib="102"))
    take(race, "Garañón/a.mp4", whole, tmp_path)
    matched, stranger = Passage.objects.all()[:2]
    assert "Erase this passage" in text(owner.get(url("passage", race, stranger.pk)))
    refusal = owner.post(url("erase_passage", race, matched.pk), follow=True)
    assert "is matched to 101" in text(refusal)
    page = text(owner.post(url("erase_passage", race, stranger.pk), follow=True))
    assert "a.mp4</span>, at" in page and "probably" not in page
    set_rules(Recording.objects.get().camera, RIGHTWARD)
    work()
    assert bibs() == ["101", "103", "104"] and shown() == {"101", "103", "104"}


def test_paint_over_a_neighbours_bib_does_not_unmatch_them(race, whole, tmp_path, monkeypatch):
    take(race, "Garañón/a.mp4", whole, tmp_path)
    monkeypatch.setattr(
        "ml.scanning.stretch.read_views", lambda views: Reading({}, next(iter(views))[1])
    )
    erase_runner(race.runners.get(bib="102"))
    work()
    assert bibs() == ["101", "103", "104"]


def test_a_track_on_which_the_bib_changes_is_cut_and_both_runners_are_named(
    race, tmp_path, monkeypatch
):
    """The tracker is made to go from 101, as they leave, to 274 coming in."""
    monkeypatch.setattr(painted, "MIDDLE_SECONDS", {"101": 1, "274": 5.5})
    monkeypatch.setattr(painted, "COLOURS", {"101": (255, 0, 0), "274": (0, 255, 0)})
    monkeypatch.setattr("ml.scanning.joining.linked", lambda pieces, size: [joined(pieces)])
    monkeypatch.setattr("ml.scanning.stretch.read_views", reading.read_views)
    monkeypatch.setattr(reading, "read_worn", painted.read_worn)
    # Both are the same size throughout, so nothing else would spread the views over them.
    monkeypatch.setattr("ml.bibs.views._MOST_VIEWS", 40)
    for bib, seconds in painted.MIDDLE_SECONDS.items():
        enter(race, bib, seconds)
    take(race, "Garañón/one.mp4", painted.write(tmp_path / "one.mp4", race), tmp_path)
    assert bibs() == ["101", "274"]
    assert len(Scan.objects.get().bib_changes) == 1
    assert_equals_a_rebuild(race)
