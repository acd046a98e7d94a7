"""What people say of passages is kept, whatever happens to what it is about."""

import re
from datetime import timedelta

import pytest
from django.test import Client

from ml.timing.model import Point
from tests.site.api.steps import at, listed, program, send
from tests.site.footage.derived_state import assert_equals_a_rebuild, footage_state
from tests.site.footage.raw import CRT, camera_url, enter, matched, read_passage, stored_scan
from tests.site.support import imported, text, url
from webapp.actions.erasure import erase_runner
from webapp.actions.links import shared_clips
from webapp.actions.races import edit_race
from webapp.actions.runners import add_runner, delete_runner, edit_runner, move_runner
from webapp.footage.models import Passage, Recording, Statement
from webapp.races.course import add_point
from webapp.timing.undo import undo_import


def say(client, race, passage, **answer):
    return client.post(url("passage", race, passage.pk), answer)


def undo(client, race):
    return client.post(url("review", race))


def hidden_fields(page):
    return dict(re.findall(r'type="hidden" name="([\w-]+)" value="([^"]*)"', text(page)))


def marked(client, race, passage):
    page = text(client.get(url("passage", race, passage.pk)))
    return re.findall(r'checked> <span class="bib">(\w+)', page)


def splits_of(runner):
    matched()
    return list(runner.splits.values_list("in_seconds", flat=True))


@pytest.fixture
def missed(editor, race, scan):
    """A runner whom the mat missed, with their passage, whose time is taken as their split."""
    runner, passage = enter(race, "700", None), read_passage(scan, 50, "700")
    matched()
    editor.post(camera_url(race, scan), {"action": "splits"})
    assert splits_of(runner) == [CRT + 50]
    return runner, passage


def test_each_undo_restores_the_state_before_one_verdict(editor, race, scan):
    enter(race, "700", None)
    passage, states = scan.passages.first(), []
    for answer in ({"bib": "700"}, {"action": "nobody"}, {"bib": "102"}, {"action": "reopen"}):
        matched()
        states.append(footage_state(race))
        say(editor, race, passage, **answer)
    while states:
        undo(editor, race)
        matched()
        assert footage_state(race) == states.pop()
        assert_equals_a_rebuild(race)
    assert race.changes.filter(kind="match").count() == 8


def test_undo_sent_twice_withdraws_one_verdict(editor, race, pair):
    say(editor, race, pair[0], bib="501")
    say(editor, race, pair[0], action="nobody")
    form = hidden_fields(editor.get(url("passage", race, pair[0].pk)))
    for _ in range(2):
        editor.post(url("review", race), {"statement": form["statement"]})
    assert matched(pair[0]) == ["501"]


def test_a_passage_marks_its_own_runner_so_that_enter_changes_nothing(editor, race, scan):
    enter(race, "700", None)
    passage = scan.passages.first()
    matched()
    assert marked(editor, race, passage) == ["101"]
    say(editor, race, passage, bib="700")
    assert marked(editor, race, passage) == ["700"]
    say(editor, race, passage, action="nobody")
    assert marked(editor, race, passage) == []


def test_two_browsers_get_different_passages(editor, owner, viewer, race, pair):
    def given(client):
        return client.get(url("review", race), follow=True)

    first, second = (url("passage", race, each.pk) for each in pair)
    assert given(viewer).redirect_chain == given(editor).redirect_chain == [(first, 302)]
    assert given(owner).redirect_chain == [(second, 302)]
    assert given(editor).redirect_chain == [(first, 302)]
    say(editor, race, pair[0], action="nobody")
    assert "Someone else is reviewing the last passage" in text(given(editor))


def test_a_second_verdict_is_refused_with_both_and_can_then_be_given(editor, owner, race, pair):
    stale = hidden_fields(owner.get(url("passage", race, pair[0].pk)))["based_on"]
    say(editor, race, pair[0], bib="501")
    assert say(owner, race, pair[0], bib="501", based_on=stale).status_code == 302
    refusal = say(owner, race, pair[0], bib="502", based_on=stale)
    assert refusal.status_code == 409 and 'name="bib" value="502"' in text(refusal)
    assert "“Bib 501 at Garañón” while your page was open, so “Bib 502 at" in text(refusal)
    assert matched(pair[0]) == ["501"]
    say(owner, race, pair[0], bib="502", based_on=hidden_fields(refusal)["based_on"])
    assert matched(pair[0]) == ["502"]


def test_of_two_confirmations_that_an_undo_brings_together_the_earlier_waits(
    editor, owner, race, pair
):
    say(editor, race, pair[0], bib="501")
    say(editor, race, pair[0], action="nobody")
    say(owner, race, pair[1], bib="501")
    undo(editor, race)
    assert matched(*pair) == ["", "501"]
    assert "Another passage was confirmed as that runner" in text(editor.get(url("clips", race)))
    undo(owner, race)
    assert matched(*pair) == ["501", "502"]


def test_a_video_split_comes_back_when_a_mistyped_bib_is_undone(editor, race, scan, missed):
    runner, _ = missed
    say(editor, race, scan.passages.last(), bib="700")
    assert splits_of(runner) == []
    assert "Bib 700 at Garañón takes the video" in text(editor.get(url("clips", race)))
    undo(editor, race)
    assert splits_of(runner) == [CRT + 50] and runner.sightings.count() == 1
    assert_equals_a_rebuild(race)


@pytest.mark.parametrize("remedy", ["undo", "estimate"])
def test_a_wrong_clock_takes_no_video_split_for_good(remedy, editor, race, scan, missed):
    runner, _ = missed
    wrong = read_passage(scan, 3500)
    enter(race, "800", 200)
    say(editor, race, wrong, bib="800")
    say(editor, race, wrong, action="clock")
    assert splits_of(runner) in ([], [CRT + 50 - 3300])
    if remedy == "undo":
        undo(editor, race)
    else:
        editor.post(camera_url(race, scan), {"action": "estimate"})
    assert splits_of(runner) == [CRT + 50] and matched(wrong) == ["800"]


def test_a_video_split_outlasts_the_matchers_doubt(editor, race, missed, monkeypatch):
    runner, passage = missed
    monkeypatch.setattr("ml.matching.joint.SURE_CHANCE", 1.01)
    enter(race, "900", 900)
    assert splits_of(runner) == [CRT + 50] and Passage.objects.get(pk=passage.pk).doubt
    assert_equals_a_rebuild(race)
    editor.post(url("withdraw_statement", race, passage.statements.get().pk))
    assert matched(passage) == [""]


def test_a_video_split_can_be_withdrawn_and_is_then_offered_again(editor, race, scan, missed):
    runner, passage = missed
    editor.post(camera_url(race, scan), {"action": "splits"})
    editor.post(url("withdraw_statement", race, passage.statements.get().pk))
    assert splits_of(runner) == [] and not runner.sightings.exists()
    assert "Use as split" in text(editor.get(camera_url(race, scan)))


def test_verdicts_and_video_splits_outlast_undoing_an_import(editor, bare_race):
    race, file = bare_race, "Bib,Name,Hut\n1,A,25:00:10\n2,B,25:01:00\n3,C,25:02:00\n700,D,"
    record = imported(race, file)
    scan = stored_scan(race, "Hut/a.mp4", race.start + timedelta(hours=25))
    passages = [read_passage(scan, s, bib) for s, bib in ((10, "1"), (60, "2"), (120, "3"))]
    unread = read_passage(scan, 200)
    say(editor, race, unread, bib="700")
    matched()
    editor.post(camera_url(race, scan), {"action": "splits"})
    before = footage_state(race)
    undo_import(record)
    assert matched(*passages, unread) == ["", "", "", "700"]
    imported(race, file)
    matched()
    assert footage_state(race) == before
    assert before["video_splits"] == {("700", "Hut", 25 * 3600 + 200)}


def test_statements_wait_for_a_deleted_runner_under_their_last_bib(editor, race, missed):
    runner, passage = missed
    say(editor, race, passage, bib="700")
    edit_runner(runner, {"bib": "701"})
    delete_runner(runner)
    assert matched(passage) == [""]
    assert "No runner with that bib passes" in text(editor.get(url("recordings", race)))
    again = add_runner(race, {"bib": "701"})
    assert matched(passage) == ["701"] and splits_of(again) == [CRT + 50]
    assert_equals_a_rebuild(race)


def test_statements_follow_a_runner_to_another_race(editor, race, missed):
    runner, passage = missed
    say(editor, race, passage, bib="700")
    short = race.event.races.create(name="Short", start=race.start + timedelta(hours=1))
    point = add_point(short, Point("Garañón"), 1)
    assert splits_of(move_runner(runner, short)) == [CRT + 50 - 3600]
    assert short.clips.get().point == point


@pytest.mark.parametrize("has_time", [True, False])
def test_a_clock_set_from_a_runner_follows_the_races_start(has_time, editor, race):
    start = race.start
    edit_race(race, {"start": None})
    stamp = start + timedelta(seconds=CRT - 120) if has_time else None
    scan = stored_scan(race, "Garañón/a.mp4", stamp)
    for bib, seconds in (("1", 700), ("2", 1400), ("700", None)):
        runner = enter(race, bib, seconds)
    passages = [read_passage(scan, 700), read_passage(scan, 1400), read_passage(scan, 90, "700")]
    say(editor, race, passages[0], bib="1")
    say(editor, race, passages[0], action="clock")
    matched()
    editor.post(camera_url(race, scan), {"action": "splits"})
    for minutes, error in ((0, "0:02:00 slow"), (30, "0:32:00 slow")):
        edit_race(race, {"start": start + timedelta(minutes=minutes)})
        assert not has_time or error in text(editor.get(camera_url(race, scan)))
        assert matched(*passages) == ["1", "2", "700"] and splits_of(runner) == [CRT + 90]
        assert_equals_a_rebuild(race)


def test_a_program_lists_and_withdraws_statements(team, race, pair):
    api, path = program(team), at(race, f"passages/{pair[0].pk}/")
    assert send(api, "get", path)["doubt"] == "More than one runner fits"
    assert Passage.objects.get(pk=pair[0].pk).doubt == "close_call"
    visit = {"runner": race.runners.get(bib="502").pk, "point": race.points.first().pk}
    send(api, "post", path + "confirm/", visit)
    send(api, "post", path + "not-a-runner/")
    said = listed(api, at(race, f"statements/?passage={pair[0].pk}"))
    assert [each["kind"] for each in said] == ["runner", "nobody"]
    send(api, "delete", at(race, f"statements/{said[1]['id']}/"), None, 204)
    assert send(api, "get", path)["runner"] == visit["runner"]
    assert Statement.objects.count() == 1


def test_a_clip_matched_by_time_alone_is_on_no_link_until_it_is_reviewed(editor, race, scan):
    type(scan.recording).objects.update(file="original")
    runner, passage = enter(race, "501", 50), read_passage(scan, 50)
    assert matched(passage) == ["501"]
    assert not shared_clips(runner) and shared_clips(race.runners.get(bib="101"))
    say(editor, race, passage, bib="501")
    assert shared_clips(runner)


def test_a_stale_page_replaces_no_drawing_and_no_time(editor, owner, race, scan):
    line, other = '{"line": [0, 0, 1, 1]}', '{"line": [0, 1, 1, 0]}'
    editor.post(camera_url(race, scan), {"action": "rules", "rules": line, "based_on": "{}"})
    stale = {"action": "rules", "rules": other, "based_on": "{}"}
    assert "Someone saved another drawing" in text(owner.post(camera_url(race, scan), stale))
    assert scan.recording.camera.setup.rules["line"] == [0, 0, 1, 1]

    form = hidden_fields(owner.get(url("recordings", race)))
    form |= {"place": form["initial-place"], "camera": form["initial-camera"]}
    path = url("recording", race, scan.pk)
    editor.post(path, form | {"camera_time": "2024-03-01T14:00:00"})
    owner.post(path, form | {"camera_time": form["initial-camera_time"], "camera": "Gate"})
    refusal = text(owner.post(path, form | {"camera_time": "2024-03-01T15:00:00"}))
    assert "14:00:00" in refusal and 'step="1" value="2024-03-01T15:00:00"' in refusal
    scan = type(scan).objects.get()
    assert (scan.camera_time.hour, scan.recording.camera.name) == (13, "Gate")


def test_two_browsers_of_one_account_each_undo_their_own(editor, race, pair):
    other = Client()
    other.force_login(editor.user)
    say(editor, race, pair[0], action="nobody")
    say(other, race, pair[1], action="nobody")
    undo(editor, race)
    assert Statement.objects.get().passage == pair[1]


@pytest.mark.parametrize("has_time", [True, False])
def test_erasing_the_only_runner_with_a_split_keeps_the_clock_that_they_set(has_time, editor, race):
    stamp = race.start + timedelta(seconds=CRT - 120) if has_time else None
    scan = stored_scan(race, "Garañón/a.mp4", stamp)
    setter, other = enter(race, "1", 700), enter(race, "700", None)
    passage, _ = read_passage(scan, 700), read_passage(scan, 90, "700")
    say(editor, race, passage, bib="1")
    say(editor, race, passage, action="clock")
    matched()
    editor.post(camera_url(race, scan), {"action": "splits"})
    erase_runner(setter)
    assert splits_of(other) == [CRT + 90]
    assert_equals_a_rebuild(race)


def test_the_clock_is_not_set_from_another_runner_than_was_typed(editor, race, scan):
    passage = scan.passages.first()
    matched()
    assert "is matched to 101" in text(say(editor, race, passage, action="clock", bib="102"))
    assert not Statement.objects.exists()
    assert say(editor, race, passage, action="clock", bib="101").status_code == 302


def test_a_stale_page_drops_no_clock_that_someone_else_has_set(editor, owner, race, scan):
    enter(race, "800", 200)
    matched()
    say(editor, race, scan.passages.first(), action="clock")
    stale = hidden_fields(owner.get(camera_url(race, scan))) | {"action": "estimate"}
    say(editor, race, passage := read_passage(scan, 230), bib="800")
    say(editor, race, passage, action="clock")
    refusal = owner.post(camera_url(race, scan), stale, follow=True)
    assert "while your page was open" in text(refusal) and "A person set that" in text(refusal)
    again = hidden_fields(refusal) | {"action": "estimate"}
    assert "A person set that" not in text(owner.post(camera_url(race, scan), again, follow=True))


@pytest.mark.parametrize("name", ["a.mp4", "a (1).mp4"])
def test_a_second_copy_that_is_being_scanned_moves_no_later_file(name, race, scan):
    following = stored_scan(race, "Garañón/b.mp4", scan.camera_time + timedelta(hours=1))
    read_passage(following, 10)
    matched()
    before = footage_state(race)["starts"]
    copy = stored_scan(race, "Garañón/copy.mp4", scan.camera_time)
    Recording.objects.filter(pk=copy.pk).update(name=f"Garañón/{name}")
    read_passage(following, 20)
    matched()
    assert footage_state(race)["starts"] == before | {copy.pk: before[scan.pk]}
