from datetime import timedelta

import pytest

from ml.timing.model import Point
from tests.site.support import embedded_clip, imported, text, url
from tests.site.timing.steps import PLAIN, TIMES, Preview, times
from webapp.actions.races import edit_race
from webapp.races.course import add_point
from webapp.races.doubts import doubted_splits


@pytest.fixture
def runner(race):
    imported(race, PLAIN)
    return race.runners.get(bib="7")


@pytest.fixture
def short(race):
    short = race.event.races.create(name="Short", start=race.start)
    add_point(short, Point("Roque Nublo"), 1)
    return short


def edit(client, runner, **changes):
    form = {"save": "details", "bib": runner.bib, "name": runner.name, "status": runner.status}
    return client.post(runner.get_absolute_url(), form | changes, follow=True)


def type_in(client, runner, point, typed, shown):
    form = {"save": "splits", f"in_{point.pk}": typed, f"initial-in_{point.pk}": shown}
    return client.post(runner.get_absolute_url(), form)


def move(client, runner, target):
    address = url("move_runner", runner.race, runner.pk)
    return text(client.post(address, {"race": target.pk}, follow=True))


def test_a_runner_is_added_listed_without_times_and_found(editor, race, runner):
    editor.post(url("runners", race), {"bib": "07", "name": "Runner  C"})
    found = text(editor.get(url("runners", race), {"q": "07"}))
    assert "Runner C" in found and "Runner A" not in found
    assert "12:30:00" in text(editor.get(url("runners", race)))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"bib": "7"}, "That bib is taken"),
        ({"bib": ""}, "Give a bib or a name"),
        ({"bib": "9" * 21}, "at most 20 characters"),
        ({"name": "A" * 201}, "at most 200 characters"),
    ],
)
def test_a_faulty_runner_is_refused(editor, race, runner, given, message):
    assert message in text(editor.post(url("runners", race), given))
    assert race.runners.count() == 2


def test_a_typed_time_is_stored_and_judged_at_once(editor, race, runner):
    point = race.points.last()
    assert "such as 13:07:45" in text(type_in(editor, runner, point, "soon", "12:30:00"))
    type_in(editor, runner, point, "9:00", "12:30:00")
    assert times(race) == TIMES | {("7", "Roque Nublo"): "9:00:00"}
    assert doubted_splits(race).get().runner == runner


def test_saving_a_stale_page_does_not_undo_a_time_that_came_since(editor, race, runner):
    type_in(editor, runner, race.points.first(), "", "")
    assert times(race) == TIMES


def test_an_own_start_recounts_clock_splits(editor, race):
    imported(race, "Bib,Garañón\n7,2024-03-01 16:00:00")
    edit(editor, race.runners.get(), own_start="2024-03-01T07:30")
    assert times(race) == {("7", "Garañón"): "8:30:00"}


def test_a_file_respects_a_corrected_name_and_a_changed_bib(editor, race, runner):
    edit(editor, runner, bib="70", name="Runner Z")
    preview = Preview(editor, race, PLAIN.replace("12:30", "12:40"))
    assert "1 correction" in preview.text and preview.click_import()
    assert {str(each) for each in race.runners.all()} == {"70 Runner Z", "007 Runner B"}
    assert times(race)["70", "Roque Nublo"] == "12:40:00"


def test_a_runner_moves_with_their_times_and_can_move_back(editor, race, runner, short):
    assert "is now in Short" in move(editor, runner, short)
    assert times(short) == {("7", "Roque Nublo"): "12:30:00"}
    assert "Bib 7 is now 7 Runner A in Short" in Preview(editor, race, PLAIN).text
    move(editor, short.runners.get(), race)
    assert times(race) == TIMES and imported(race, PLAIN) is None


def test_a_move_to_a_race_with_another_start_says_what_their_times_count_from(
    editor, race, runner, short
):
    assert "own start" not in move(editor, runner, short).partition("Their race")[0]
    edit_race(race, {"start": race.start + timedelta(hours=2)})
    told = move(editor, short.runners.get(), race)
    assert "Fri 1 Mar, 08:00. If they set off on Fri 1 Mar, 06:00, enter that" in told


def test_a_runners_clips_move_with_them(editor, race, runner, short):
    for point in race.points.all():
        embedded_clip(race, "7", point, 40000, has_split=False)
    move(editor, runner, short)
    assert not race.clips.exists()
    assert list(short.clips.order_by("pk").values_list("runner", "point__name")) == [
        (runner.pk, None),
        (runner.pk, "Roque Nublo"),
    ]


def test_a_move_needs_a_free_bib_in_the_same_event(editor, team, race, runner, short):
    short.runners.create(bib="7")
    assert "That bib is taken in Short" in move(editor, runner, short)
    elsewhere = team.events.create(name="Other").races.create(name="Other")
    assert "another race of this event" in move(editor, runner, elsewhere)
    assert times(race) == TIMES


def test_deleting_a_runner_takes_their_splits(editor, race, runner):
    editor.post(url("remove_runner", race, runner.pk))
    assert {bib for bib, _ in times(race)} == {"007"}
