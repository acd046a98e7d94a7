"""One board for an event of two distances, which pass the same places and have the same bibs."""

import re
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from tests.ml.forecast.races import HOUR
from tests.site.board.support import timing_changed
from tests.site.support import text, url
from webapp.actions.notes import add_note
from webapp.actions.runners import move_runner
from webapp.races.sightings import record_sighting
from webapp.stations.models import Contact


@pytest.fixture
def live(make_race, times):
    long = make_race(times[:40], hours_in=7, name="Long")
    return long, make_race(times[:30], hours_in=4, name="Short", event=long.event)


@pytest.fixture
def over(make_race, times):
    long = make_race(times[:40], name="Long")
    start = long.start + timedelta(hours=3)
    return long, make_race(times[:30], name="Short", event=long.event, start=start)


def test_either_races_board_counts_both_unless_it_is_narrowed(live, viewer):
    def on_course(race, query=""):
        return viewer.get(url("board", race) + query).context["tallies"].on_course

    assert [on_course(race) for race in live] == [70, 70]
    assert [on_course(race, "?only") for race in live] == [40, 30]


@pytest.mark.parametrize("narrowing", [{}, {"only": ""}])
def test_a_bib_that_two_distances_share_finds_both_and_says_so(narrowing, live, viewer):
    page = viewer.get(url("board", live[0]), narrowing | {"q": "7"})
    assert "2 runners wear bib 7" in text(page)
    for race in live:
        assert f'href="{race.runners.get(bib="7").get_absolute_url()}"' in text(page)


def test_the_search_finds_a_non_starter_and_a_runner_of_the_other_distance(live, viewer):
    long, short = live
    short.runners.create(bib="900", name="Íñigo Absent", stated_status="DNS")
    timing_changed(short)
    assert "Did not start" in text(viewer.get(url("board", long), {"q": "inigo"}))
    found = viewer.get(url("board", short), {"q": "40"}).context["found"]
    assert [(row["race"], row["gun"]) for row in found] == [(long, long.start)]


def test_a_page_from_before_a_runner_changed_distance_still_reaches_them(live, editor):
    long, short = live
    runner = long.runners.get(bib="35")
    note = add_note(runner, "note", text="Has the spare lamp")
    moved = move_runner(runner, short).get_absolute_url()
    assert editor.get(url("runner", long, runner.pk)).url == moved
    editor.post(url("delete_note", long, note.pk))
    editor.post(url("record_drop", long, runner.pk), {"reason": "tired"})
    assert short.runners.get(bib="35").status == "DNF" and not runner.notes.exists()


def test_arrivals_at_a_place_are_of_both_distances_in_order_of_the_clock(live, viewer):
    query = {"point": live[0].points.all()[4].pk, "all": "arrivals"}
    shown = viewer.get(url("board", live[0]), query).context
    rows = list(shown["arrivals"])
    instants = [row["gun"].timestamp() + row["expected"] for row in rows]
    assert {row["race"] for row in rows} == set(live) and instants == sorted(instants)
    assert 0 < shown["chart_count"] <= len(rows)


def test_a_listed_runners_times_count_from_their_own_gun(make_race, times, viewer):
    long = make_race(times[:40], hours_in=7, name="Long")
    lost = times[:30].copy()
    lost[0, 1:] = np.nan
    short = make_race(lost, hours_in=6, name="Short", event=long.event)
    seen = (short.start + timedelta(seconds=lost[0, 0])).astimezone(long.event.zone)
    page = text(viewer.get(url("board", long)))
    assert f'Last seen Point 1, <span class="unbroken">{seen:%a %H:%M}' in page


def test_a_replay_shows_every_distance_at_one_time_of_day(over, viewer):
    def nows(race, at):
        distances = viewer.get(url("board", race), {"at": at}).context["distances"]
        return [each["now"] / HOUR for each in distances]

    long, short = over
    assert nows(long, 5 * 3600) == nows(short, 2 * 3600) == [5, 2]
    assert nows(short, -2 * 3600) == [1, -2]
    assert nows(short, -9 * 3600) == [0, -3]


def test_the_board_is_live_while_any_distance_is_and_ends_at_now(make_race, times, viewer):
    over = make_race(times[:5], name="Yesterday")
    make_race(times[:5], hours_in=2, name="Today", event=over.event)
    make_race(times[:5], hours_in=-20, name="Tomorrow", event=over.event)
    shown = viewer.get(url("board", over)).context
    assert [each["moment"].is_live for each in shown["distances"]] == [True] * 3
    assert shown["moment"].end_seconds == pytest.approx(shown["now"], abs=5)


def test_a_distance_without_runners_still_opens_the_events_board(live, viewer):
    empty = live[0].event.races.create(name="Empty")
    assert viewer.get(url("board", empty)).context["tallies"].on_course == 70
    assert "needs a course" in text(viewer.get(url("board", empty) + "?only"))


def test_a_shared_station_and_its_unknown_bib_are_told_of_once(live, viewer):
    place = live[0].points.last().place
    Contact.objects.create(place=place, at=timezone.now() - timedelta(hours=1))
    record_sighting(live[0], place, "999", "in", "typed", clock_time=timezone.now())
    page = text(viewer.get(url("board", live[0])))
    assert page.count("(last contact") == page.count("1 bib that is not matched") == 1


def test_a_station_that_reports_one_distance_is_not_called_silent(make_race, times, viewer):
    unheard = times.copy()
    unheard[:, 2:] = np.nan
    long = make_race(unheard, hours_in=6, name="Long")
    assert "Point 3 is silent" in text(viewer.get(url("board", long)))
    make_race(times, hours_in=4.5, name="Short", event=long.event)
    assert "Point 3 may have let runners pass" in text(viewer.get(url("board", long)))


def test_every_page_has_a_link_to_the_same_page_of_the_other_distance(live, editor):
    def links(address):
        switch = text(editor.get(address)).partition('aria-label="Distances"')[2]
        return re.findall(r'href="([^"]+)"', switch.partition("</nav>")[0])

    long, short = live
    for page in ("race", "leaderboard", "timing", "course", "sharing"):
        assert links(url(page, long)) == [url(page, long), url(page, short)]
    assert links(long.runners.first().get_absolute_url())[1] == url("runners", short)
    board = url("board", long)
    assert links(board) == [board, f"{board}?only", url("board", short) + "?only"]
