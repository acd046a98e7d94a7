from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from benchmarks.support.stored_race import store_times
from ml.timing import read_timing
from tests.ml.forecast.races import HOUR, KM
from tests.shared_data import shared
from tests.site.board.support import flagged, listed, timing_changed
from tests.site.support import imported, text, url
from webapp.actions.runners import edit_runner
from webapp.actions.times import store_sightings
from webapp.board import rows
from webapp.board.moments import moment_of
from webapp.board.summary import arrivals_per_bar
from webapp.races.course import add_point
from webapp.races.models import Split
from webapp.races.sightings import checked_sighting
from webapp.stations.models import Contact


def standing(race, hours=None):
    return moment_of(race, hours and hours * HOUR).standing


def overdue_bibs(state):
    return [row["runner"].bib for row in rows.overdue_rows(state)]


def surely_missed(state):
    return state.overdue & ~state.may_have_passed


def report(race, bib, column, seconds):
    place = list(race.points.all())[column].place
    store_sightings(
        race, [checked_sighting(race, place, bib, "in", "typed", elapsed_seconds=seconds)]
    )


def change_runner(race, bib, **fields):
    edit_runner(race.runners.get(bib=bib), fields)


def test_each_point_counts_who_has_passed_and_who_is_due(make_race, times):
    points = rows.point_rows(standing(make_race(times), 7))
    passed = (times <= 7 * HOUR).sum(axis=0)
    assert [row["passed"] for row in points] == list(passed)
    assert [row["due"] + row["overdue"] for row in points] == list(-np.diff(passed, prepend=200))


def test_a_runner_who_stops_is_overdue_by_the_time_since_they_were_expected(make_race, times):
    expected = times[0, 2]
    times[0, 2:] = np.nan
    race = make_race(times)
    assert "1" not in overdue_bibs(standing(race, expected / HOUR + 0.3))
    row = rows.overdue_rows(standing(race, expected / HOUR + 2))[0]
    assert (row["runner"].bib, row["point"].name) == ("1", "Point 3")
    assert row["overdue_seconds"] == pytest.approx(2 * HOUR, abs=600)


def test_a_replay_does_not_know_of_a_later_drop(make_race, times):
    times[0, 2:] = np.nan
    race = make_race(times)
    change_runner(race, "1", status="DNF", drop_seconds=7 * HOUR, drop_point=race.points.all()[2])
    before, after = standing(race, 6.9), standing(race, 7.1)
    assert "1" in overdue_bibs(before) and not before.dropped.any()
    assert "1" not in overdue_bibs(after)
    assert [row["dropped"] for row in rows.point_rows(after)] == [0, 0, 1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("column", "hours", "is_followed"),
    [(1, None, True), (2, None, False), (None, 1, True), (None, 20, False), (1, 20, False)],
)
def test_only_a_time_after_a_drop_has_the_runner_followed(
    make_race, times, column, hours, is_followed
):
    times[0, 3:] = np.nan
    race = make_race(times, hours_in=times[0, 2] / HOUR + 6)
    point = column and race.points.all()[column]
    change_runner(race, "1", status="DNF", drop_point=point, drop_seconds=hours and hours * HOUR)
    state = standing(race)
    assert state.seen_after_drop[0] == ("1" in overdue_bibs(state)) == is_followed
    assert state.dropped[0] != is_followed


def test_a_disqualified_runner_is_followed_until_they_are_home(make_race, times):
    race = make_race(times)
    change_runner(race, "1", status="DSQ", drop_seconds=times[0, 1] + 60)
    states = [standing(race, (times[0, column] + 300) / HOUR) for column in (1, 2, -1)]
    assert [(each.dropped[0], each.on_course[0]) for each in states] == [(1, 0), (0, 1), (1, 0)]


@pytest.mark.parametrize("by", ["editor", "file"])
def test_a_drop_of_a_bare_status_is_contradicted_by_the_next_time(make_race, times, editor, by):
    later_seconds = times[0, 2]
    times[0, 2:] = np.nan
    race = make_race(times, hours_in=later_seconds / HOUR + 0.1)
    runner = race.runners.get(bib="1")
    if by == "file":
        imported(race, "Bib,Name,Status\n1,Runner A,DNF")
    else:
        edit_runner(runner, {"status": "DNF"})
    assert "Seen after their drop" not in text(editor.get(url("board", race)))
    report(race, "1", 2, later_seconds)
    assert "Seen after their drop" in text(editor.get(url("board", race)))
    assert standing(race).on_course[0]


def test_no_later_time_changes_a_replay(make_race, times):
    spoiled = np.where(times > 7 * HOUR, times * 3, times)
    spoiled[::2][spoiled[::2] > 7 * HOUR] = np.nan
    one, other = standing(make_race(times), 7), standing(make_race(spoiled), 7)
    for name in ("expected", "early", "late", "overdue_point", "silent", "contact"):
        np.testing.assert_array_equal(getattr(one, name), getattr(other, name))


def test_non_starters_are_not_looked_for(make_race, times):
    times[:2] = np.nan
    race = make_race(times, hours_in=4)
    change_runner(race, "1", status="DNS")
    assert overdue_bibs(standing(race)) == ["2"]


def test_a_late_wave_is_judged_from_its_own_start(make_race, times):
    times[0] = np.nan
    race = make_race(times, hours_in=4)
    change_runner(race, "1", start_offset_seconds=3.5 * HOUR)
    state = standing(race)
    assert not state.overdue[0]
    assert state.expected[0, 0] == pytest.approx(4.7 * HOUR, abs=600)


def test_a_silent_station_hides_no_one_who_was_lost_before_it(make_race, times):
    times[0, 2:] = np.nan
    times[times[:, 3] > 6.5 * HOUR, 3:] = np.nan
    state = standing(make_race(times, hours_in=8.6))
    station = rows.point_rows(state)[3]
    assert station["is_silent"] and station["unreported"] > 20
    assert station["contact"] == np.nanmax(times[:, 3])
    assert overdue_bibs(state)[0] == "1"
    assert surely_missed(state).sum() < 10


def test_a_runner_behind_a_silent_station_is_overdue_when_the_next_misses_them(make_race, times):
    times[times[:, 3] > 6.5 * HOUR, 3] = np.nan
    times[0, 3:] = np.nan
    race = make_race(times)
    assert standing(race, 8.6).unreported[0]
    assert standing(race, 11).overdue_point[0] == 4


def test_a_few_missing_at_the_back_are_not_excused_for_ever(make_race, times):
    last = np.argsort(times[:, 1])[-4:]
    times[last, 2:] = np.nan
    state = standing(make_race(times), 14)
    assert list(state.overdue_point[last]) == [2] * 4
    assert not state.silent.any()


@pytest.mark.parametrize("lost_count", [1, 4])
def test_the_last_runners_missing_at_a_silent_finish_become_overdue(lost_count, make_race, times):
    lost = np.argsort(times[:, -1])[-lost_count:]
    times[lost, -2:] = 21 * HOUR, np.nan
    race = make_race(times, hours_in=40)
    Contact.objects.create(place=race.points.last().place, at=race.start + timedelta(hours=24))
    past_due_hours = standing(race, 24.1).late[lost, 7].max() / HOUR + 0.3
    assert past_due_hours < 28 and standing(race, past_due_hours).unreported[lost].all()
    state = standing(race)
    assert list(state.overdue_point[lost]) == [7] * lost_count and state.silent[7]


def test_a_silent_finish_hides_nobody_for_more_than_an_hour(make_race, times, viewer):
    times[times[:, -1] > 15 * HOUR, -1] = np.nan
    race = make_race(times, hours_in=19)
    state = standing(race)
    hours_past_range = (state.now - state.late[:, -1])[state.next_point == 7] / HOUR
    assert state.silent[7] and state.unreported.sum() > 10 and state.overdue.sum() > 50
    assert list(state.overdue[state.next_point == 7]) == list(hours_past_range > 1)
    page = text(viewer.get(url("board", race)))
    assert "Point 8 is silent" in page and "may have passed unrecorded" in page


def test_a_station_that_closed_at_its_cutoff_excuses_nobody(make_race, times):
    lost = np.argsort(times[:, 2])[-4:]
    times[lost, 2:] = np.nan
    cutoff = np.nanmax(times[:, 2]) + 60
    race = make_race(times, hours_in=cutoff / HOUR + 3, cutoff_hours=cutoff / HOUR, cutoff_at=2)
    state = standing(race)
    assert list(state.overdue_point[lost]) == list(state.closed_point[lost]) == [2] * 4


@pytest.mark.parametrize(("status", "column"), [("DNF", None), ("DNF", 2), ("DSQ", None)])
def test_a_dropped_runner_who_is_then_seen_at_the_finish_is_flagged(
    make_race, times, viewer, status, column
):
    finish_seconds = times[0, -1]
    times[0, 3:] = np.nan
    race = make_race(times, hours_in=finish_seconds / HOUR + 0.1)
    change_runner(race, "1", status=status, drop_point=column and race.points.all()[column])
    assert not standing(race).seen_after_drop.any()
    report(race, "1", -1, finish_seconds)
    assert listed(viewer.get(url("board", race)), "seen_after_drop") == ["1"]


def test_a_finish_that_is_doubtfully_early_finishes_nobody(make_race, times, viewer):
    times[0, 3:] = np.nan
    race = make_race(times, hours_in=15)
    report(race, "1", -1, times[0, 2] + 600)
    assert "1" in overdue_bibs(standing(race))
    assert "a time at Point 8 is doubted" in text(viewer.get(url("board", race)))
    change_runner(race, "1", status="finished")
    assert standing(race).finished[0]


def test_a_runner_whom_the_start_line_missed_is_looked_for(make_race, times):
    times[:, 0] = 5
    times[0] = np.nan
    race = make_race(times, km=[0, *KM[1:]])
    assert rows.runner_row(standing(race, 3), 0)["state"] == "not_started"
    assert rows.runner_row(standing(race, 6), 0)["overdue_reason"] == "not_seen_to_start"


def test_with_no_forecast_the_unseen_are_listed_and_then_overdue(make_race, times):
    race = make_race(np.full((3, 8), np.nan), hours_in=5, km=[None] * 8)
    counts = [len(flagged(standing(race, hours), "uncertain")) for hours in (0.9, 1.1, 5)]
    assert counts == [0, 3, 0]
    assert [row["overdue_reason"] for row in rows.overdue_rows(standing(race))] == [
        "no_forecast"
    ] * 3


def test_a_station_back_from_a_gap_raises_no_crowd_of_alarms(make_race, times):
    times[0, 2:] = np.nan
    times[(times[:, 3] > 6.2 * HOUR) & (times[:, 3] < 8.5 * HOUR), 3] = np.nan
    state = standing(make_race(times, hours_in=8.6))
    assert not state.silent[3] and state.unreported.sum() > 10
    assert overdue_bibs(state)[0] == "1" and surely_missed(state).sum() < 5


def test_a_gap_is_known_before_anyone_from_it_reaches_the_next_station(make_race, times):
    times[(times[:, 3] > 6.5 * HOUR) & (times[:, 3] < 9.5 * HOUR), 3:] = np.nan
    state = standing(make_race(times, hours_in=9.8))
    assert state.may_have_passed.sum() > 50
    assert (surely_missed(state) & (state.overdue_point == 3)).sum() <= 5


def test_a_station_that_catches_half_the_bibs_leaves_the_alarm_to_the_next(make_race, times):
    times[::2, 2] = times[0, 3:] = np.nan
    race = make_race(times)
    state = standing(race, 7)
    assert state.may_have_passed.sum() > 5 * max(surely_missed(state).sum(), 1)
    assert standing(race, 10).overdue_point[0] == 3


def test_an_open_page_shows_that_a_station_is_not_silent(make_race, times):
    times[times[:, 3] > 6.5 * HOUR, 3:] = np.nan
    race = make_race(times, hours_in=8.6)
    Contact.objects.create(place=race.points.all()[3].place, at=timezone.now())
    state = standing(race)
    assert not state.silent[3] and state.overdue.sum() > 20
    assert standing(race, 8.5).silent[3]


def test_a_page_that_stops_reporting_is_silent_before_anyone_is_missed(make_race, times):
    race = make_race(times, hours_in=2)
    Contact.objects.create(place=race.points.last().place, at=timezone.now() - timedelta(hours=1))
    assert list(np.flatnonzero(standing(race).silent)) == [7]


def test_those_likely_to_miss_a_cutoff_mostly_do(make_race, times):
    points, likely = standing(make_race(times, cutoff_hours=18), 11).cutoff_risks
    missed = times[:, -1] > 18 * HOUR
    assert missed[likely].mean() > 0.85 and likely.sum() > 0.8 * missed.sum()
    assert missed[(points >= 0) & ~likely].mean() < 0.5


def test_the_chart_follows_the_arrivals_that_came(make_race, times):
    race = make_race(times)
    bars = arrivals_per_bar([moment_of(race, 7 * HOUR)], race.points.all()[4], 7 * HOUR)
    came, _ = np.histogram(times[:, 4], [begins for begins, _ in bars] + [13 * HOUR])
    assert np.abs(np.cumsum([count for _, count in bars]) - np.cumsum(came)).max() < 15


def test_a_doubted_split_moves_no_forecast(make_race, times):
    race = make_race(times, hours_in=5)
    Split.objects.filter(runner__bib="1", point__name="Point 3").update(in_seconds=2.85 * HOUR)
    timing_changed(race)
    times[0, 2] = np.nan
    state, without = standing(race), standing(make_race(times, hours_in=5))
    np.testing.assert_allclose(state.expected[0], without.expected[0], rtol=0.002)
    # It may be another runner's bib, so it does not show that this one is safe.
    assert state.overdue_point[0] == 2


def test_a_runner_who_turns_up_doubtfully_late_is_no_longer_overdue(make_race, times):
    times[0, 2], times[0, 3:] = 9.9 * HOUR, np.nan
    state = standing(make_race(times, hours_in=10))
    assert state.last_point[0] == 2 and state.last_is_doubted[0] and not state.overdue[0]
    assert flagged(state, "uncertain") == ["1"]
    assert state.early[0, 3] > 10 * HOUR


def test_the_leader_is_soon_overdue_at_a_station_that_never_reports(make_race, times):
    leader = np.argmin(times[:, 2])
    times[:, 3:] = np.nan
    race = make_race(times, hours_in=12)
    range_end = standing(race, times[leader, 2] / HOUR + 0.1).late[leader, 3]
    assert all(standing(race, range_end / HOUR + hours).overdue[leader] for hours in (1.5, 2, 3))


@pytest.mark.parametrize(("column", "is_listed"), [(5, False), (6, True), (7, True)])
def test_a_bib_typed_beyond_two_stations_that_missed_it_is_uncertain(
    make_race, times, column, is_listed
):
    mistyped = times[0, column]
    times[0, 4:] = np.nan
    race = make_race(times, hours_in=mistyped / HOUR + 0.1)
    assert "1" in overdue_bibs(standing(race))
    report(race, "1", column, mistyped)
    assert flagged(standing(race), "uncertain") == ["1"] * is_listed


def test_stations_that_miss_many_make_nobody_uncertain(make_race, times):
    times[::5, 5:7] = np.nan
    assert not flagged(standing(make_race(times, hours_in=30)), "uncertain")


@pytest.mark.parametrize(("at_start", "expected"), [(0, []), (40, ["1"])])
def test_a_non_starter_who_crossed_the_start_line_is_followed(make_race, times, at_start, expected):
    times = np.c_[np.zeros(len(times)), times]
    times[0] = np.r_[at_start, np.full(8, np.nan)]
    race = make_race(times, hours_in=30, km=np.r_[0, KM])
    change_runner(race, "1", status="DNS")
    assert overdue_bibs(standing(race)) == expected


def test_in_a_real_race_the_overdue_are_mostly_those_who_did_not_finish(bare_race):
    timing = read_timing(shared("timing/western_states_2023.xlsx").read_bytes())
    for order, point in enumerate(timing.points):
        add_point(bare_race, point, order)
    own = [{each.point: each.in_seconds for each in runner.splits} for runner in timing.runners]
    seconds = np.array([[row.get(p.name) for p in timing.points] for row in own], dtype=float)
    store_times(bare_race, seconds)
    finishes = ~np.isnan(seconds[:, -1])
    for hours in (12, 18, 24):
        overdue = standing(bare_race, hours).overdue
        gone = ~finishes & (np.nanmax(seconds, axis=1, initial=0) < (hours - 5) * HOUR)
        assert overdue[finishes].mean() < 0.03 and overdue[gone].all()
