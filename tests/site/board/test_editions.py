import pytest

from tests.ml.forecast.races import simulated_seconds
from tests.site.support import text, url
from webapp.actions.consequences import timing_changed
from webapp.board.editions import matched_points
from webapp.board.moments import moment_of
from webapp.races.models import Split


@pytest.fixture
def today(make_race, times):
    return make_race(times, hours_in=3)


@pytest.fixture
def last_year(make_race, today, editor):
    edition = make_race(simulated_seconds(seed=1), name="Last year")
    edition.points.filter(order=2).update(name="POINT-2")
    edition.points.filter(order=8).update(name="Old finish")
    editor.post(url("editions", today), {"add": "", "edition": edition.pk})
    return edition


def save(client, race, edition, its_points):
    pairs = zip(race.points.all(), its_points, strict=False)
    data = {f"{edition.pk}-{ours.pk}": its.pk for ours, its in pairs}
    return client.post(url("editions", race), data | {"save": edition.pk})


def error_after_the_climb(race, times):
    return abs(moment_of(race).standing.expected[0, 3] - times[0, 3])


def test_points_are_matched_by_name_until_an_editor_says_otherwise(today, last_year, editor):
    theirs = list(last_year.points.all())
    assert matched_points(today, last_year) == [*theirs[:7], None]
    assert "7 of 8 points matched" in text(editor.get(url("editions", today)))
    save(editor, today, last_year, theirs)
    assert matched_points(today, last_year) == theirs
    save(editor, today, last_year, theirs[:3])
    assert matched_points(today, last_year) == theirs[:3] + [None] * 5


def test_an_edition_shows_a_climb_that_nobody_has_run_yet(today, last_year, times, editor):
    informed = error_after_the_climb(today, times)
    editor.post(url("editions", today), {"remove": last_year.pk})
    assert informed < error_after_the_climb(today, times) / 3


def test_a_change_to_an_edition_reaches_the_forecast(today, last_year, times):
    informed = error_after_the_climb(today, times)
    Split.objects.filter(point__race=last_year).delete()
    timing_changed(last_year)
    assert error_after_the_climb(today, times) > 3 * informed


def test_matches_out_of_order_or_none_at_all_are_refused(today, last_year, editor):
    backwards = list(last_year.points.all())[::-1]
    assert "in the order of its course" in text(save(editor, today, last_year, backwards))
    assert "at least one point" in text(save(editor, today, last_year, []))


def test_a_course_run_the_other_way_round_is_not_used(today, last_year, editor):
    last_year.points.filter(order=1).update(order=99)
    timing_changed(last_year)
    assert moment_of(today).standing.snapshot.history == []
    assert "another order" in text(editor.get(url("editions", today)))


def test_another_teams_race_is_neither_offered_nor_accepted(today, editor, outsider):
    event = outsider.user.memberships.get().team.events.create(name="Theirs")
    for race in (event.races.create(name="Theirs"), today):
        page = editor.post(url("editions", today), {"add": "", "edition": race.pk})
        assert "Theirs" not in text(page)
    assert not today.earlier_editions.exists()
