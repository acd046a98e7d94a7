"""The chances of dropping and of missing a cut-off, as the board has them."""

from types import SimpleNamespace

import numpy as np
from django.test import Client

from tests.ml.forecast.races import HOUR
from tests.site.board.support import timing_changed
from tests.site.support import text, url
from webapp.actions.links import link_runner
from webapp.board.forecasts import as_percent, cutoff_chances, drop_chances
from webapp.board.moments import moment_of
from webapp.board.snapshot import snapshot_of


def chances_of(standing):
    cutoff = cutoff_chances(standing, *np.indices(standing.expected.shape))
    return SimpleNamespace(drop=drop_chances(standing), cutoff=cutoff)


def test_a_runner_who_slows_is_likelier_to_drop_and_to_miss_the_cutoff(make_race, times):
    times[1] = times[0]
    times[1, 2:] += 0.6 * HOUR
    now = times[1, 2] + 60
    race = make_race(times, cutoff_hours=1.12 * times[0, -1] / HOUR)
    chances = chances_of(moment_of(race, now).standing)
    assert 0 < chances.drop[0] < chances.drop[1] < 1
    assert 0 < chances.cutoff[0, -1] < 0.5 < chances.cutoff[1, -1] < 1
    assert np.isnan(chances.cutoff[:, :-1]).all()


def test_those_who_are_home_have_no_chances(make_race, times):
    standing = moment_of(make_race(times, cutoff_hours=20), times[0, -1]).standing
    chances = chances_of(standing)
    assert standing.finished.any() and standing.on_course.any()
    assert (np.isnan(chances.drop) == ~standing.on_course).all()
    assert np.isnan(chances.cutoff[standing.finished]).all()


def test_the_team_sees_both_chances_and_a_runners_link_neither(make_race, times, viewer):
    race = make_race(times[:30], hours_in=4.2, cutoff_hours=16)
    runner = race.runners.get(bib="1")
    pages = url("runner_forecast", race, runner.pk), url("board", race) + "?q=1"
    for page in pages:
        shown = text(viewer.get(page))
        assert "Chance of dropping" in shown and "Chance of missing it" in shown
    shared = text(Client().get(link_runner(runner).get_absolute_url()))
    assert "Point 8" in shared and "Chance" not in shared


def test_no_chance_of_dropping_reassures_about_an_overdue_runner(make_race, times, viewer):
    times[0, 2:] = np.nan
    race = make_race(times[:30], hours_in=12)
    shown = text(viewer.get(url("runner_forecast", race, race.runners.get(bib="1").pk)))
    assert "Overdue by" in shown and "Chance of dropping" not in shown


def test_the_forecast_is_given_the_climb_the_cutoffs_and_the_local_hour(make_race, times):
    race = make_race(times[:3], cutoff_hours=20)
    race.points.filter(order=4).update(listed_climb_m=1700, climb_m=1700)
    timing_changed(race)
    course, local = snapshot_of(race).arrays.course, race.start.astimezone(race.event.zone)
    assert (course.climb_m[3], course.cutoff_seconds[7]) == (1700, 20 * HOUR)
    assert course.start_hour == local.hour + local.minute / 60


def test_a_chance_is_never_shown_as_certain():
    assert [as_percent(each) for each in (0, 0.03, 0.36, 1)] == ["<5%", "5%", "35%", ">95%"]
