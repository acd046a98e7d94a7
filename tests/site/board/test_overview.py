"""Overview before, during and after a race."""

import numpy as np

from ml.timing.model import Point
from tests.ml.forecast.races import KM
from tests.site.races.routes import give_route
from tests.site.support import imported, text, url
from webapp.actions.races import create_race


def steps(client, race):
    set_up = client.get(url("race", race)).context["set_up"]
    listed = set_up.needed + set_up.optional
    return {str(step.title): [each.name for each in races] for step, races in listed}


def test_each_step_names_the_distances_that_lack_it_until_they_have_times(race, editor):
    short = create_race(race.event, "Short", None, [Point("Hut", cutoff_seconds=3600)])
    short.points.update(course_goes_on=True)
    imported(race, "Bib,Name\n7,Runner A")
    assert steps(editor, race) == {
        "Start list": ["Short"],
        "Course": ["Short"],
        "Start time": ["Short"],
        "Distance to each station": ["Short"],
        "Cut-offs": ["Ultra"],
        "Route": ["Ultra", "Short"],
    }
    imported(race, "Bib,Garañón\n7,26:00:00")
    assert steps(editor, race)["Route"] == ["Short"]


def test_a_race_is_ready_once_its_stations_have_codes(race, editor):
    imported(race, "Bib,Name\n7,Runner A")
    assert "Left to set up" in text(editor.get(url("race", race)))
    editor.post(url("station_sheet", race))
    assert "Ready for the start" in text(editor.get(url("race", race)))


def test_it_says_who_is_missing_while_runners_are_out(make_race, times, viewer):
    lost = times[:40].copy()
    lost[0, 1:] = np.nan
    page = viewer.get(url("race", make_race(lost, hours_in=7)))
    assert page.context["tallies"].overdue >= 1 and "Left to set up" not in text(page)
    assert page.context["entries"][0]["runner"].bib == "1" and "Whom to look at" in text(page)
    assert "Under way" not in text(viewer.get(url("race", make_race(lost, hours_in=-2))))


def test_it_says_where_times_are_not_coming_in(make_race, times, viewer):
    untimed = make_race(times[:6] * np.nan, hours_in=5)
    for name in ("race", "board"):
        assert "started 5 h 00 min ago, and no time" in text(viewer.get(url(name, untimed)))
    times[:, 2:] = np.nan
    race = make_race(times[:40], hours_in=6)
    page = text(viewer.get(url("race", race)))
    assert "Point 3 is silent" in page and "and no time" not in page
    assert f'href="{url("board", race)}?point=' in page


def test_a_distance_that_is_over_shows_its_podium_while_another_runs(make_race, times, owner):
    short = make_race(times[:20] / 5, hours_in=7, name="Short", km=KM / 5)
    give_route(long := make_race(times[:20], hours_in=7, event=short.event))
    page = owner.get(url("race", long))
    ((race, ranking),) = page.context["results"]
    winner = str(np.nanargmin(times[:20, -1]) + 1)
    assert race == short and ranking.podiums[0].places[0][1].bib == winner
    assert "Results so far" in text(page) and 'class="due"' in text(page)
    assert "Copy for next year" not in text(page)


def test_once_everyone_is_in_it_shows_the_results_and_what_comes_next(make_race, times, owner):
    race = make_race(times[:20] / 5, hours_in=7, km=KM / 5)
    page = text(owner.get(url("race", race)))
    assert "Under way" not in page and "Finished: 20" in page
    assert "Publish the results" in page and "Copy for next year" in page
    card = text(owner.get(url("race", race), headers={"HX-Target": "video"}))
    assert card.startswith('<section id="video"') and card in page


def test_race_day_pages_name_no_network_and_no_command(make_race, times, owner):
    race = make_race(times[:10], hours_in=7)
    for name in ("race", "board", "stations"):
        page = text(owner.get(url(name, race))).lower()
        assert not [word for word in ("yolox", "recipe", "weights", "./run") if word in page]
