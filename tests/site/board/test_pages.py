import re
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ml.simulator import plan_race
from tests.ml.forecast.races import HOUR
from tests.site.board.support import listed, timing_changed
from tests.site.support import text, url
from webapp.actions.core import event_action
from webapp.demo.incidents import LATE_BIB
from webapp.demo.race import demo_race
from webapp.pages.templatetags.race_clock import day_clock
from webapp.races.sightings import record_sighting
from webapp.stations.models import Contact


def test_an_empty_board_says_what_it_needs(race, editor, viewer):
    assert "needs runners" in text(viewer.get(url("board", race)))
    race.points.all().delete()
    timing_changed(race)
    assert "Import a timing file" in text(editor.get(url("board", race)))


def test_a_race_under_way_is_live_and_follows_each_change(make_race, times, editor):
    times[0, 2:] = np.nan
    race = make_race(times, hours_in=7)
    page = editor.get(url("board", race))
    assert ">Live<" in text(page) and listed(page, "overdue")[0] == "1"
    runner = race.runners.get(bib="1")
    editor.post(runner.get_absolute_url(), {"save": "details", "bib": "1", "status": "DNF"})
    refresh = editor.get(url("board", race), headers={"HX-Request": "true"})
    assert "<html" not in text(refresh) and refresh.context["tallies"].dropped == 1


def test_the_board_stays_live_when_the_last_runner_finishes(make_race, times, viewer):
    page = viewer.get(url("board", make_race(times, hours_in=30)))
    assert ">Live<" in text(page) and page.context["tallies"].finished == 200


def test_a_race_that_is_long_over_has_an_end_and_no_now(make_race, times, viewer):
    page = text(viewer.get(url("board", make_race(times))))
    assert ">End<" in page and "data-ends-live" not in page


def test_a_race_with_no_start_that_opens_as_a_replay_says_who_is_still_out(
    make_race, times, viewer
):
    times[0, 6:] = np.nan
    race = make_race(times)
    race.start = None
    race.save()
    timing_changed(race)
    assert "1 starter has neither finished nor dropped" in text(viewer.get(url("board", race)))
    assert "This is a replay" not in text(viewer.get(url("board", race), {"at": "now"}))


def test_the_board_says_that_it_does_not_follow_unknown_bibs(make_race, times, viewer):
    race = make_race(times[:5], hours_in=7)
    assert "that is not matched to a runner" not in text(viewer.get(url("board", race)))
    for point in race.points.all()[:2]:
        record_sighting(race, point.place, "999", "in", "typed", clock_time=timezone.now())
    assert "1 bib that is not matched to a runner" in text(viewer.get(url("board", race)))


def test_an_editor_confirms_an_uncertain_finish_from_the_board(make_race, times, editor, viewer):
    times[0, 5:7] = np.nan
    race = make_race(times, hours_in=30)
    with event_action(race.event_id) as touched:  # which ties bib 1's splits to their sightings
        touched.times(race.pk, [race.runners.get(bib="1").pk])
    board = url("board", race)
    assert "did not see them" in text(viewer.get(board))
    assert "Confirm that" not in text(viewer.get(board))
    section = text(editor.get(board)).partition("Confirm that")[0].rpartition("<form")[2]
    fields = dict(re.findall(r'name="([^"]+)" value="([^"]*)"', section))
    page = editor.post(re.search(r'action="([^"]+)"', section)[1], fields, follow=True)
    assert "is confirmed" in text(page) and not listed(page, "uncertain")


def test_a_replay_of_an_old_race_says_who_was_never_accounted_for(make_race, times, viewer):
    times[0, 6:] = np.nan
    race = make_race(times)
    assert "1 starter has neither finished nor dropped" in text(viewer.get(url("board", race)))
    assert listed(viewer.get(url("board", race), {"at": "now"})) == ["1"]


def test_silent_stations_that_miss_nobody_share_one_notice(make_race, times, viewer):
    race = make_race(times, hours_in=2)
    for point in race.points.all()[3:]:
        Contact.objects.create(place=point.place, at=race.start + timedelta(minutes=5))
    page = text(viewer.get(url("board", race)))
    assert page.count('class="notice warn"') == 1 and page.count("(last contact") == 5


def test_search_ignores_accents_and_says_when_more_match(make_race, times, viewer):
    race = make_race(times[:5], hours_in=7)
    race.runners.update(name="Runner É")
    timing_changed(race)
    assert "Showing 3 of 5 matches" in text(viewer.get(url("board", race), {"q": "e RUNNER"}))


def test_before_the_start_nobody_is_on_course(make_race, times, viewer):
    page = viewer.get(url("board", make_race(times, hours_in=-2)))
    assert "starts in 2 h" in text(page)
    assert (page.context["tallies"].on_course, listed(page)) == (0, [])


def test_a_course_without_distances_or_times_has_no_forecast_yet(make_race, times, viewer):
    race = make_race(times, hours_in=0.1)
    race.points.update(km=None)
    timing_changed(race)
    assert text(viewer.get(url("board", race), {"q": "1"})).count("There is no forecast") == 2


@pytest.mark.parametrize(("hours_in", "badge"), [(7, "Latest time"), (None, "Replay")])
def test_without_a_start_times_are_elapsed(hours_in, badge, make_race, times, viewer):
    race = make_race(times, hours_in)
    race.start = None
    race.save()
    timing_changed(race)
    assert f">{badge}<" in text(viewer.get(url("board", race)))
    assert '"headline">5:30<' in text(viewer.get(url("board", race), {"at": 19800}))


def test_clock_times_follow_a_change_of_daylight_saving():
    with timezone.override("Europe/Madrid"):
        assert day_clock(3 * HOUR, datetime(2024, 3, 30, 23, tzinfo=UTC)) == "Sun 04:00"


@pytest.mark.parametrize("seed", [1, 2])
def test_the_demo_opens_with_something_to_see(seed, viewer):
    page = viewer.get(url("board", demo_race(plan_race(seed), seed)))
    shown = page.context
    assert LATE_BIB in listed(page, "overdue")
    assert shown["tallies"].likely_to_miss and shown["tallies"].dropped and shown["chart_count"]


def test_a_runners_forecast_is_on_the_board_and_on_their_page(make_race, times, viewer):
    race = make_race(times)
    runner, at = race.runners.get(bib="1"), {"at": 5 * 3600}
    found = viewer.get(url("board", race), at | {"q": "1"}).context["found"]
    fragment = url("runner_forecast", race, runner.pk)
    assert f"{fragment}?at=18000" in text(viewer.get(runner.get_absolute_url(), at))
    assert "Forecast" not in text(viewer.get(fragment, {"at": ""}))
    arrivals = viewer.get(fragment, at).context["row"]["arrivals"]
    assert [each["expected"] for each in arrivals] == [e["expected"] for e in found[0]["arrivals"]]
    for arrival, truth in zip(arrivals, times[0, 3:], strict=True):
        assert arrival["early"] < truth < arrival["late"]


def test_a_long_list_opens_page_by_page(make_race, times, viewer):
    race = make_race(times)
    query = {"at": 3600, "point": race.points.last().pk}
    assert "Show all 200" in text(viewer.get(url("board", race), query))
    page = viewer.get(url("board", race), query | {"all": "arrivals", "page": 2})
    assert "101 to 200 of 200" in text(page)


@pytest.mark.parametrize("value", ["", "0", "-5", "nan", "9" * 400, "²", "\0", "<b>", "now"])
def test_an_odd_address_still_shows_the_board(value, make_race, times, viewer):
    query = dict.fromkeys(["at", "point", "q", "all", "page", "reason"], value)
    page = viewer.get(url("board", make_race(times[:20])), query)
    assert "Along the course" in text(page) and "<b>" not in text(page)


def test_the_number_of_queries_does_not_grow_with_the_field(make_race, times, viewer):
    def queries(race):
        with CaptureQueriesContext(connection) as captured:
            viewer.get(url("board", race))
        return len(captured)

    times[0, 2:] = np.nan
    small, large = make_race(times[:5], hours_in=7), make_race(times, hours_in=7)
    assert queries(small) == queries(large)
    assert queries(small) == queries(large) < 20


@pytest.mark.parametrize("seconds", [1e15, np.inf, np.nan])
def test_a_forecast_beyond_the_calendar_is_left_blank(seconds):
    assert day_clock(seconds, timezone.now()) == ""
