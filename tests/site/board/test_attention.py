"""Whom to look at, and what an editor does about them."""

import html
import re
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from tests.ml.forecast.races import HOUR
from tests.site.analysis.steps import moves
from tests.site.api import steps
from tests.site.board.support import flagged, listed
from tests.site.support import embedded_clip, text, url
from webapp.accounts.models import Role
from webapp.actions.erasure import erase_runner
from webapp.actions.impact import of_deleting_runner
from webapp.actions.links import link_volunteer
from webapp.actions.notes import add_note
from webapp.actions.runners import add_runner, edit_runner
from webapp.actions.stations import receive, set_closed
from webapp.actions.times import type_time
from webapp.analysis.watching import Sign
from webapp.board.attention import attention, with_clips
from webapp.board.flags import MOST_OF_A_MILD_KIND
from webapp.board.moments import event_moments, moment_of
from webapp.stations.inbox import Typed
from webapp.stations.models import Note


@pytest.fixture
def race(make_race, times):
    """Seven hours in, bib 1 has not been seen since the second point."""
    times[0, 2:] = np.nan
    return make_race(times[:40], hours_in=7)


@pytest.fixture
def runner(race):
    return race.runners.get(bib="1")


def entries(race, only="", seconds=None):
    found = attention([moment_of(race, seconds)], only).entries
    return {entry["runner"].bib: entry for entry in found[:]}


def kinds(entry):
    return [reason["kind"] for reason in entry["reasons"]]


def acknowledge(race, runner):
    tokens = [reason["token"] for reason in entries(race)[runner.bib]["reasons"]]
    return add_note(runner, "acknowledgement", tokens=tokens)


def pressing(page, runner, label):
    """The address and fields that a button of the runner's entry sends."""
    entry = text(page).partition(f'id="look-{runner.pk}"')[2]
    form = re.search(rf"<form((?!</form).)*?<button([^>]*)>{label}</button>", entry)
    inputs = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', form[0])
    fields = inputs + re.findall(r'name="([^"]+)" value="([^"]*)"', form[2])
    return re.search(r'action="([^"]+)"', form[0])[1], {k: html.unescape(v) for k, v in fields}


def later(monkeypatch, **duration):
    then = timezone.now() + timedelta(**duration)
    monkeypatch.setattr(timezone, "now", lambda: then)


def test_a_runner_has_one_entry_with_all_their_reasons_and_the_lost_come_first(make_race, times):
    times[0, 2:] = np.nan
    times[1] = times[0, 0] * np.array([1, 1.9, 5, 6, 7, 8, 9, 10])
    race = make_race(times, cutoff_hours=times[1, 2] / HOUR - 0.2, cutoff_at=2)
    found = entries(race, seconds=times[1, 2] + 60)
    assert kinds(found["1"])[:2] == ["overdue", "past_cutoff"]
    assert list(found).index("1") < list(found).index("2")
    assert {"slowing", "arrived_late"} <= set(kinds(found["2"]))


def test_only_the_worst_forecasts_are_listed_and_the_rest_are_a_click_away(make_race, times):
    moment = moment_of(make_race(times, cutoff_hours=16), 6 * HOUR)
    found = attention([moment])
    assert found.other_count <= 4 * MOST_OF_A_MILD_KIND < found.counts["cutoff_at_risk"]
    assert len(attention([moment], "cutoff_at_risk").entries) == found.counts["cutoff_at_risk"]


def test_slowing_is_judged_beside_the_field_and_the_runners_own_pace(make_race, times):
    times[:, 2:] += 2 * (times[:, [2]] - times[:, [1]])  # a storm for everyone
    times[1], times[2] = times[0], 1.6 * times[0]
    times[1, 2:] += times[0, 2] - times[0, 1]
    race = make_race(times)
    for row, is_slowing in ((0, False), (1, True), (2, False)):
        standing = moment_of(race, times[row, 2] + 60).standing
        assert (str(row + 1) in flagged(standing, "slowing")) == is_slowing


def test_all_distances_share_one_order(make_race, times):
    longer, shorter = times[:40].copy(), times[:40].copy()
    longer[0, 2:] = shorter[0, 1:] = np.nan
    race = make_race(longer, hours_in=7)
    short = make_race(shorter, hours_in=7, name="Short", event=race.event)
    first = attention(event_moments([race, short])).entries[:2]
    assert [(each["race"], each["runner"].bib) for each in first] == [(short, "1"), (race, "1")]


def test_a_sign_from_video_comes_with_the_latest_clip(make_race, times, monkeypatch):
    race = make_race(times[:20])
    points = list(race.points.all())
    clips = [embedded_clip(race, "1", points[n], 1, has_split=False) for n in (1, 4)]
    sign = Sign(clips[0].runner_id, clips[0].pk, points[1].pk, "Shorter steps.")
    monkeypatch.setattr("webapp.board.attention.race_signs", lambda *_: [sign])
    assert "1" not in entries(race, "video", times[0, 1] - 60)
    [entry] = with_clips([entries(race, seconds=times[0, 1] + 60)["1"]])
    assert (entry["reasons"][0]["text"], entry["clip"]) == ("Point 2: Shorter steps.", clips[0])
    assert "1" not in entries(race, seconds=times[0, 4] + 60)


def test_a_replay_shows_a_sign_until_the_clip_that_ended_it(make_race, times):
    race = make_race(times[:20])
    for point in race.points.all()[1:3]:
        for bib in range(1, 8):
            embedded_clip(race, str(bib), point, bib, has_split=False)
    moves(race.clips.exclude(point=point).get(bib="1"), [84, 0.01, 0.45, 0.8, 0])
    assert "1" in entries(race, "video", times[0, 2] - 60)
    assert "1" not in entries(race, "video", times[0, 2] + 60)


def test_an_acknowledged_entry_goes_last_until_that_is_undone(race, runner, editor):
    board = url("board", race)
    address, fields = pressing(editor.get(board), runner, "Acknowledge")
    editor.post(address, fields)
    page = editor.post(address, fields, follow=True)
    assert listed(page)[-1] == "1" and page.context["attention"].acknowledged_count == 1
    editor.post(url("delete_note", race, runner.notes.get().pk))
    assert not entries(race)["1"]["acknowledgement"]


def test_it_comes_back_once_the_runner_is_overdue_for_twice_as_long(race, runner, monkeypatch):
    seconds = entries(race)["1"]["overdue_seconds"]
    acknowledge(race, runner)
    later(monkeypatch, seconds=seconds - 300)
    assert entries(race)["1"]["acknowledgement"]
    later(monkeypatch, seconds=600)
    assert not entries(race)["1"]["acknowledgement"]


def test_it_comes_back_for_a_new_reason_even_one_from_before_the_click(race, runner, editor):
    stale = pressing(editor.get(url("board", race)), runner, "Acknowledge")
    set_closed(race.points.all()[2], True)
    assert "Station closed" in text(editor.post(*stale, follow=True))
    entry = entries(race)["1"]
    assert kinds(entry)[0] == "unaccounted" and not entry["acknowledgement"]


def test_it_comes_back_when_they_go_missing_again(make_race, times):
    times[0, 2:] = np.nan
    race = make_race(times[:40], hours_in=10)
    runner = race.runners.get(bib="1")
    acknowledge(race, runner)
    type_time(runner, race.points.all()[2], "in", np.nanmedian(times[:, 2]), None)
    assert "overdue" in kinds(entries(race)["1"]) and not entries(race)["1"]["acknowledgement"]


def test_a_replay_knows_no_later_note_and_offers_no_action(race, runner, editor):
    acknowledge(race, runner)
    page = editor.get(url("board", race), {"at": int(6.9 * HOUR)})
    assert "1" in listed(page) and "Acknowledge" not in text(page)


def test_a_station_is_asked_and_its_answer_comes_back(race, runner, editor, client):
    board, place = url("board", race), race.points.all()[2].place
    race.runners.update(emergency_phone="+34 600 000 001")
    add_note(runner, "note", text="Diabetic, says the crew")
    acknowledge(race, runner)
    page = editor.post(*pressing(editor.get(board), runner, "Ask Point 3 to check"), follow=True)
    assert "may not have reached a phone at Point 3" in text(page)
    assert entries(race)["1"]["acknowledgement"]

    link = link_volunteer(race, place).get_absolute_url()
    assert [each["bib"] for each in client.get(f"{link}expected/").json()["checks"]] == ["1"]
    for part in ("", "roster/", "expected/"):
        assert not re.search("600 000|Diabetic|Runner 1", text(client.get(link + part)))
    for answer in ("needs_help", "not_seen"):
        receive(race, place, [Typed(answer, "1", "answer", timezone.now(), answer=answer)], None)
    bib, entry = next(iter(entries(race).items()))
    assert (bib, kinds(entry)[0], entry["acknowledgement"]) == ("1", "needs_help", None)
    assert not client.get(f"{link}expected/").json()["checks"]


def test_phones_and_notes_are_for_editors_and_go_with_erasure(race, runner, editor, viewer):
    race.runners.filter(pk=runner.pk).update(emergency_phone="+34 600 000 001")
    address, fields = pressing(editor.get(url("board", race)), runner, "Add the note")
    page = text(editor.post(address, fields | {"text": "<b>Crew called"}, follow=True))
    assert "+34 600 000 001" in page and "&lt;b&gt;Crew called" in page
    assert not re.search("600 000|Crew called", text(viewer.get(url("board", race), {"q": "1"})))
    erase_runner(runner)
    assert not Note.objects.exists()


def test_an_editor_records_a_drop_and_undoes_it(race, runner, editor):
    request = pressing(editor.get(url("board", race)), runner, "Injury")
    page = editor.post(*request, follow=True)
    runner.refresh_from_db()
    assert (runner.status, runner.drop_point.name) == ("DNF", "Point 2")
    assert "1" not in listed(page) and page.context["drops"][0].reason == "injured"
    assert "so no drop was recorded" in text(editor.post(*request, follow=True))
    undo = re.search(r'formaction="([^"]+)">Undo', text(page))[1]
    assert listed(editor.post(undo, follow=True), "overdue")[0] == "1"


def test_undoing_a_drop_says_when_the_runner_is_still_out(race, runner, editor):
    editor.post(url("record_drop", race, runner.pk), {"reason": "tired"})
    edit_runner(runner, {"status": "DSQ"})
    page = editor.post(url("withdraw_drop", race, runner.drop_reports.get().pk), follow=True)
    assert "is still out of the race" in text(page)


def test_a_drop_and_a_note_are_shown_with_their_runner_to_editors(race, runner, editor, viewer):
    typed = Typed("a", "1", "drop", timezone.now(), reason="injured", note="Took the bus")
    receive(race, race.points.all()[2].place, [typed], None)
    add_note(runner, "note", text="Rang home")
    for address in (url("board", race) + "?q=1", runner.get_absolute_url()):
        for words in ("Drop reported", "Point 3 · Injury · Took the bus", "Rang home"):
            assert words in text(editor.get(address)) and words not in text(viewer.get(address))
    assert "Took the bus" not in text(editor.get(url("board", race), {"q": 1, "at": 3600}))
    assert of_deleting_runner(runner).details_removed == 1


def test_a_search_gives_the_reasons_that_the_forecast_does_not(race, viewer):
    set_closed(race.points.all()[2], True)
    found = text(viewer.get(url("board", race), {"q": 1})).partition('id="found-')[2]
    card = found.partition("</section>")[0]
    assert "Point 3 has closed without seeing them" in card and "Due at" not in card


def test_someone_who_never_came_is_marked_as_a_non_starter_unless_seen_since(race, editor):
    absent, first = add_runner(race, {"bib": "99"}), race.points.first()
    request = pressing(editor.get(url("board", race)), absent, "Did not start")
    page = editor.post(*request, follow=True)
    assert "99" not in listed(page) and race.runners.get(bib="99").status == "DNS"
    undo = re.search(r'formaction="([^"]+)">Undo', text(page))[1]
    assert "99" in listed(editor.post(undo, follow=True))
    type_time(absent, first, "in", 2 * HOUR, None)
    assert "has been seen at Point 1" in text(editor.post(*request, follow=True))
    edit_runner(absent, {"status": "DSQ"})
    assert "so nothing was changed" in text(editor.post(undo, follow=True))


def test_a_drop_of_an_unknown_bib_is_listed(race, editor):
    receive(race, race.points.first().place, [Typed("a", "999", "drop", timezone.now())], None)
    assert "No runner wears this bib" in text(editor.get(url("board", race)))


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "note", "text": " "},
        {"kind": "note", "text": "\0"},
        {"kind": "answer"},
        {"kind": "check", "place": "9" * 30},
        {"kind": "acknowledgement", "tokens": "overdue:1:x"},
    ],
)
def test_a_bad_note_is_refused(fields, make_race, times, editor):
    race = make_race(times[:2], hours_in=1)
    page = editor.post(url("add_note", race, race.runners.first().pk), fields, follow=True)
    assert "notice bad" in text(page) and not Note.objects.exists()


def test_a_program_can_do_it_all(race, runner, team):
    api, point = steps.program(team, Role.EDITOR), race.points.all()[2]

    def send(method, path, body=None, status=None):
        return steps.send(api, method, steps.at(race, path), body, status)

    def own():
        rows = steps.listed(api, steps.at(race, "attention/?limit=3"))
        assert [row["position"] for row in rows] == list(range(1, len(rows) + 1))
        return next((row for row in rows if row["bib"] == "1"), None)

    station = send("patch", f"stations/{point.pk}/", {"is_closed": True})
    assert station["closed_at"] and runner.pk in station["awaited"]
    tokens = [reason["token"] for reason in own()["reasons"]]
    assert own()["reasons"][0]["text"] == "Point 3 has closed without seeing them."
    note = send(
        "post", "notes/", {"runner": runner.pk, "kind": "acknowledgement", "tokens": tokens}
    )
    assert own()["acknowledgement"] == note["id"]
    send("post", "notes/", {"runner": runner.pk, "kind": "check"}, 400)

    there = {"runner": runner.pk, "place": point.place_id}
    send("post", "drops/", there, 400)
    drop = send("post", "drops/", there | {"at": timezone.now().isoformat(), "reason": "tired"})
    assert own() is None and send("get", f"runners/{runner.pk}/")["drop_point"] == point.pk
    send("delete", f"drops/{drop['id']}/")
    assert own()
