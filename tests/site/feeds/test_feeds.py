"""RACE RESULT's passings, from the exporter's post to the splits."""

import json
import random
import re
from datetime import UTC, timedelta

import pytest
from django.test import Client

from ml.timing.model import Point
from tests.site.api.steps import at, listed, program, send
from tests.site.support import text, url
from webapp.actions.course import PointEdit, edit_course
from webapp.actions.erasure import erase_runner
from webapp.actions.feeds import open_feed, set_chips, set_mat
from webapp.actions.races import create_race, delete_race
from webapp.actions.runners import add_runner, edit_runner, move_runner
from webapp.actions.times import choose, rebuild_timing
from webapp.feeds.models import Chip, Mat, Read
from webapp.races.models import Sighting, Split

HOUR = 3600


@pytest.fixture
def feed(race):
    for bib in ("1", "2"):
        add_runner(race, {"bib": bib, "name": f"Runner {bib}"})
    return open_feed(race, "Timer")


@pytest.fixture
def record(race):
    def make(bib, point, seconds, chip=None, **more):
        instant = (race.start + timedelta(seconds=seconds)).astimezone(UTC)
        detection = {
            "Transponder": f"ZCM{bib}" if chip is None else chip,
            "DeviceID": "D-1",
            "UTCTime": instant.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        }
        said = {"ID": 1, "Bib": bib, "TimingPoint": point, "Invalid": False, "Passing": detection}
        return json.dumps(said | more) + "\r\n"

    return make


@pytest.fixture
def post(feed):
    def post(*bodies, status=200):
        client = Client(enforce_csrf_checks=True)
        for body in bodies:
            # The type that a body with no other gets from most programs.
            kind = "application/x-www-form-urlencoded"
            response = client.post(feed.get_absolute_url(), body, content_type=kind)
            assert response.status_code == status, response.content
        return response

    return post


def add_point(race, fields):
    edit_course(race, [PointEdit(None, fields)])


def splits(side="in"):
    rows = Split.objects.values_list("runner__bib", "point__name", f"{side}_seconds")
    return sorted(row for row in rows if row[2] is not None)


@pytest.mark.parametrize("seed", range(3))
def test_repeated_reads_fold_into_one_split_in_any_order(seed, race, post, record):
    finish = race.points.last().name
    reads = [
        *(record(1, "GARANON", 9 * HOUR + seconds) for seconds in (0.25, 2, 400, 1500)),
        *(record(1, "Garañón_OUT", 9 * HOUR + seconds) for seconds in (600, 1800)),
        # The finish's mat lies at the start too.
        *(record(1, finish, seconds) for seconds in (-900, 45, 20 * HOUR, 20 * HOUR + 700)),
    ]
    post(*random.Random(seed).sample(reads * 2, 2 * len(reads)))
    assert splits() == sorted([("1", "Garañón", 9 * HOUR + 0.25), ("1", finish, 20 * HOUR)])
    assert splits("out") == [("1", "Garañón", 9 * HOUR + 1800)]
    assert race.runners.get(bib="1").status == "finished" and Read.objects.count() == len(reads)
    standings = list(Sighting.objects.order_by("pk").values_list("standing", flat=True))
    assert set(standings) == {Sighting.Standing.OPEN, Sighting.Standing.EXTRA}
    rebuild_timing(race)
    assert standings == list(Sighting.objects.order_by("pk").values_list("standing", flat=True))


def test_each_lap_of_a_loop_gets_its_own_read(race, post, record):
    loops = race.event.races.create(name="Loops", start=race.start)
    for lap in (1, 2, 3):
        add_point(loops, {"name": f"Lap {lap}", "place_name": "Base", "km": 10.0 * lap})
    add_runner(loops, {"bib": "9"})
    post("".join(record(9, "BASE", s) for s in (20, HOUR, HOUR + 300, 2 * HOUR, 2 * HOUR + 3)))
    assert splits() == [("9", "Lap 1", HOUR), ("9", "Lap 2", 2 * HOUR)]


def test_what_is_unknown_waits_until_someone_says_what_it_is(editor, race, post, record):
    post(
        record(1, "CP1", 9 * HOUR), record(0, "CP1", 10 * HOUR, "zab7"), record(3, "CP1", 11 * HOUR)
    )
    for page in ("timing", "board"):
        assert "1 timing point has no place" in text(editor.get(url(page, race)))
    mat, place = Mat.objects.get(), race.points.first().place
    editor.post(url("place_mats", race), {f"mat-{mat.pk}": f"{place.pk}/in"})
    assert splits() == [("1", "Garañón", 9 * HOUR)]
    assert "ZAB7," in text(editor.get(url("feeds", race)))
    editor.post(url("save_chips", race), {"text": "Chip, Bib\r\nzab7, 2"})
    add_runner(race, {"bib": "3"})
    assert [bib for bib, *_ in splits()] == ["1", "2", "3"]
    stale = editor.post(url("place_mats", race), {f"mat-{mat.pk}": "ignored"}, follow=True)
    assert "while your page was open" in text(stale) and len(splits()) == 3
    editor.post(
        url("place_mats", race), {f"mat-{mat.pk}": "ignored", f"seen-{mat.pk}": f"{place.pk}/in"}
    )
    assert not splits() and not Sighting.objects.exists()


def test_an_old_page_of_waiting_chips_undoes_nobodys_answer(editor, race, post, record):
    post(record(0, "Garañón", 9 * HOUR, "A"), record(0, "Garañón", 10 * HOUR, "B"))
    shown = re.findall(r'name="waiting" value="(\w+)"', text(editor.get(url("feeds", race))))
    for lines in ("A, 1\nB, ", "A, \nB, 2", "A, 2\nB, "):
        page = editor.post(
            url("save_chips", race), {"text": f"Chip, Bib\n{lines}", "waiting": shown}
        )
    assert "while your page was open" in text(page) and "A, 2" in text(page)
    assert page.context["shown_chips"] == ["B"]
    assert splits() == [("1", "Garañón", 9 * HOUR), ("2", "Garañón", 10 * HOUR)]


def test_a_point_that_is_added_later_takes_the_reads_of_its_name(race, post, record):
    post(record(1, "Teror", 3 * HOUR))
    add_point(race, {"name": "Teror", "km": 20.0})
    assert splits() == [("1", "Teror", 3 * HOUR)]


def test_a_swapped_chip_moves_its_reads_but_not_one_that_a_person_chose(race, post, record):
    finish = race.points.last().name
    post(record(1, "Garañón", 9 * HOUR), record(1, finish, 20 * HOUR))
    choose(race, Sighting.objects.earliest("clock_time"))
    before = splits()
    set_chips(race, {"ZCM1": "2"})
    moved = [("2", point, seconds) for _, point, seconds in before]
    assert splits() == [("1", "Garañón", 9 * HOUR), *moved]
    set_chips(race, {"ZCM1": ""})
    assert splits() == before


def test_a_read_that_the_timer_strikes_out_stays_out(post, record):
    first = record(1, "Garañón", 9 * HOUR)
    post(
        first, record(1, "Garañón", 10 * HOUR), record(1, "Garañón", 9 * HOUR, Invalid=True), first
    )
    assert splits() == [("1", "Garañón", 10 * HOUR)]


def test_a_bib_that_two_distances_have_there_is_nobodys(race, post, record):
    short = race.event.races.create(name="Short", start=race.start)
    add_point(short, {"name": "Garañón"})
    add_runner(short, {"bib": "1"})
    post(record(1, "Garañón", 9 * HOUR))
    assert not splits() and Sighting.objects.get().runner is None


def short_race(race, bib):
    short = create_race(race.event, "Short", race.start, [Point("Garañón", 40)])
    return add_runner(short, {"bib": bib})


def test_reads_count_again_when_a_deleted_race_is_made_again(race, post, record):
    first = short_race(race, "9")
    post(record(9, "Garañón", 9 * HOUR))
    delete_race(first.race)
    assert not Sighting.objects.exists()
    short_race(race, "9")
    assert splits() == [("9", "Garañón", 9 * HOUR)]


def test_the_reads_of_a_runner_who_changed_race_still_follow_the_timer(race, post, record):
    runner = short_race(race, "9")
    post(record(9, "Garañón", 9 * HOUR))
    edit_runner(move_runner(runner, race), {"bib": "7"})
    set_mat(race, Mat.objects.get(), {"place": race.points.last().place})
    assert splits() == [("7", "Roque Nublo", 9 * HOUR)]
    post(record(9, "Garañón", 9 * HOUR, Invalid=True))
    assert not splits()


def test_an_erased_runners_read_does_not_pass_to_another_with_their_bib(race, post, record):
    runner = short_race(race, "1")
    post(record(1, "Garañón", 9 * HOUR))
    erase_runner(runner)
    assert not splits() and not Read.objects.exists()


def test_a_malformed_post_stores_nothing_and_its_cause_is_shown(editor, race, post, record):
    good = record(1, "Garañón", 9 * HOUR)
    causes = {
        "7750;12;;10:50:00.477": "Raw Data Record JSON",
        "[" * 100_000: "Raw Data Record JSON",
        good[:-9]: "Raw Data Record JSON",
        good + record(1, "a\0b", 1): "TimingPoint is missing",
        record("1" * 21, "Garañón", 1, ""): "Bib is missing",
        record(0, "Garañón", 1, ""): "neither a bib nor a chip",
        record(1, "x", 1, Passing={"UTCTime": "0001-01-01T00:00:00Z"}): "no time from a decoder",
        good * 10_000: "up to 1 MB",
        record(1, "x", 1, Passing={"UTCTime": "2999-01-01T00:00:00Z"}): "in the future",
    }
    for body, cause in causes.items():
        assert cause in post(body, status=400).text
    assert not Read.objects.exists() and not Mat.objects.exists()
    page = text(editor.get(url("feeds", race)))
    assert "in the future" in page and "Last heard" in page


def test_erasure_takes_a_runners_reads_and_chips(race, post, record):
    set_chips(race, {"SPARE": "1"})
    post(record(1, "Garañón", 9 * HOUR), record(0, "CP9", HOUR, "SPARE"), record(2, "CP9", HOUR))
    edit_runner(race.runners.get(bib="1"), {"bib": "7"})
    erase_runner(race.runners.get(bib="7"))
    assert [read.bib for read in Read.objects.all()] == ["2"] and not Chip.objects.exists()


def test_a_program_sets_a_feed_up_and_revokes_it(team, race, feed, post, record):
    client, place = program(team), race.points.first().place
    made = send(client, "post", at(race, "feeds/"), {"name": "Second"}, 201)
    post(record(0, "CP1", 9 * HOUR, "A1"))
    [mat] = listed(client, at(race, "mats/"))
    send(client, "patch", at(race, f"mats/{mat['id']}/"), {"place": place.pk}, 200)
    send(client, "post", at(race, "chips/bulk/"), {"chips": [{"code": "a1", "bib": "2"}]}, 204)
    assert listed(client, at(race, "chips/")) == [{"code": "A1", "bib": "2"}]
    send(client, "delete", at(race, f"feeds/{feed.pk}/"), None, 204)
    post(record(1, "CP1", 9 * HOUR), status=404)
    assert splits() == [("2", "Garañón", 9 * HOUR)] and made["url"].startswith("/feed/")
    race.event.races.create(name="Short")
    assert program(team, race=race).get(at(race, "feeds/")).status_code == 403
