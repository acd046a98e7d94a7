import pytest

from tests.ml.forecast.races import HOUR, simulated_seconds
from tests.site.board.support import timing_changed
from tests.site.support import text, url
from webapp.actions.editions import add_edition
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
    edition.points.filter(order=8).update(name="Old finish", km=103)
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


def test_a_point_with_another_name_is_matched_by_its_distance(today, last_year):
    last_year.points.filter(order=8).update(km=100.3)
    assert matched_points(today, last_year) == list(last_year.points.all())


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


def test_a_stale_page_keeps_the_other_editors_matches_and_shows_a_clash(today, last_year, editor):
    ours, theirs = list(today.points.all()), list(last_year.points.all())
    names = [f"{last_year.pk}-{point.pk}" for point in ours]
    shown = dict(zip(names, [*(its.pk for its in theirs[:7]), ""], strict=True))
    page = shown | {f"initial-{name}": pk for name, pk in shown.items()} | {"save": last_year.pk}
    first, *_, seventh, last = names
    editor.post(url("editions", today), page | {last: theirs[7].pk})
    editor.post(url("editions", today), page | {first: ""})
    assert matched_points(today, last_year) == [None, *theirs[1:]]
    refused = editor.post(url("editions", today), page | {seventh: "", last: theirs[6].pk})
    assert "It is now “Old finish”. Save again to replace that with “Point 7”" in text(refused)
    assert matched_points(today, last_year) == [None, *theirs[1:]]


def test_removing_an_edition_is_recorded_and_keeps_its_matches(today, last_year, editor):
    save(editor, today, last_year, theirs := list(last_year.points.all()))
    for action in ({"remove": last_year.pk}, {"add": "", "edition": last_year.pk}):
        for _ in range(2):
            editor.post(url("editions", today), action)
    assert matched_points(today, last_year) == theirs
    assert [each.new for each in today.changes.filter(kind="model").order_by("pk")] == [
        "Used for forecasts",
        "Point 8: Old finish",
        "Not used",
        "Used for forecasts",
    ]


def test_the_board_says_when_an_edition_does_not_fit(make_race, times, editor):
    today, seconds = make_race(times, hours_in=6), simulated_seconds(seed=1)
    add_edition(today, make_race(seconds, name="Same course"))
    assert "is discounted" not in text(editor.get(url("board", today)))
    seconds[:, 2:] += HOUR
    add_edition(today, make_race(seconds, name="Old course"))
    page = text(editor.get(url("board", today)))
    assert page.count("is discounted") == 1 and "Old course is discounted" in page
    assert "on the way to Point 3, so" in page


def test_a_course_run_the_other_way_round_is_not_used(today, last_year, editor):
    last_year.points.filter(order=1).update(order=99)
    timing_changed(last_year)
    assert moment_of(today).standing.snapshot.history == []
    assert "Last year is not used" in text(editor.get(url("board", today)))
    assert "another order" in text(editor.get(url("editions", today)))


def test_another_teams_race_is_neither_offered_nor_accepted(today, editor, outsider):
    event = outsider.user.memberships.get().team.events.create(name="Theirs")
    for race in (event.races.create(name="Theirs"), today):
        page = editor.post(url("editions", today), {"add": "", "edition": race.pk})
        assert "Theirs" not in text(page)
    assert not today.earlier_editions.exists()
