"""Saving a page changes what was changed on it, and undoes nobody else's work."""

from datetime import UTC, datetime
from functools import partial

import pytest

from tests.site.api.steps import at, program, send
from tests.site.races.tabs import Tab
from tests.site.support import imported, text, url
from tests.site.timing.steps import PLAIN, times
from webapp.actions.core import Gone
from webapp.actions.course import PointEdit, edit_course
from webapp.actions.erasure import erase_runner
from webapp.actions.runners import delete_runner, edit_runner
from webapp.actions.times import type_time
from webapp.races.doubts import doubted_splits
from webapp.races.models import Runner
from webapp.timing.undo import undo_import


@pytest.fixture
def runner(race):
    imported(race, "Bib,Name,Garañón\n7,Runner A,10:00:00", {"time_kind": "elapsed"})
    return race.runners.get()


def two_tabs(client, address, field):
    return Tab(client, address, field), Tab(client, address, field)


def test_a_new_name_in_one_tab_keeps_the_drop_from_another(editor, runner):
    first, second = two_tabs(editor, runner.get_absolute_url(), "bib")
    first.save(status="DNF")
    second.save(name="Runner Z")
    runner.refresh_from_db()
    assert (runner.name, runner.status, runner.drop_point.name) == ("Runner Z", "DNF", "Garañón")


def test_a_clash_shows_both_versions_and_saving_again_settles_it(editor, runner):
    first, second = two_tabs(editor, runner.get_absolute_url(), "bib")
    first.save(status="DNF")
    refusal = second.save(status="DSQ", name="Runner Z")
    assert "now “Did not finish”. Save again to replace that with “Disqualified”" in refusal
    assert Runner.objects.values_list("name", "status").get() == ("Runner A", "DNF")
    second.save()
    assert Runner.objects.values_list("name", "status").get() == ("Runner Z", "DSQ")


def test_a_stale_page_does_not_bring_back_a_cancelled_drop(editor, race, runner):
    edit_runner(runner, {"status": "DNF"})
    first, second = two_tabs(editor, runner.get_absolute_url(), "bib")
    first.save(status="")
    assert "nothing was saved" in second.save(drop_seconds="11:00:00")
    assert Runner.objects.get().status == ""
    second.save()
    assert Runner.objects.values_list("status", "drop_seconds").get() == ("DNF", 39600)


def test_splits(editor, race, runner):
    here, there = (f"in_{point.pk}" for point in race.points.all())
    first, second = two_tabs(editor, runner.get_absolute_url(), here)
    first.save({here: "10:05:00"})
    assert "now “10:05:00”" in second.save({here: "10:10:00", there: "12:00:00"})
    assert times(race) == {("7", "Garañón"): "10:05:00"}
    second.save({here: "10:00:00"})
    assert "Saved." in second.save({here: "10:05:00"})


def test_the_course(editor, race):
    first, second = two_tabs(editor, url("course", race), "form-0-name")
    first.save({"form-0-cutoff_seconds": "26:00:00", "form-2-name": "Tejeda", "form-2-km": 70})
    second.save({"form-0-name": "Camp"})
    expected = [("Tejeda", None), ("Camp", 93600), ("Roque Nublo", None)]
    assert list(race.points.values_list("name", "cutoff_seconds")) == expected
    first.save({"form-2-km": 101})
    assert "now “101.0”" in second.save({"form-2-km": 102})
    assert race.points.last().km == 101


def test_a_point_that_was_removed_does_not_come_back(editor, race):
    first, second = two_tabs(editor, url("course", race), "form-0-name")
    first.save({"form-0-DELETE": "on"})
    assert "removed a point" in second.save({"form-0-km": 80})
    assert "is saved" in second.save({"form-0-km": "84.0", "form-1-km": 99})
    assert list(race.points.values_list("name", "km")) == [("Roque Nublo", 99)]


def test_settings(editor, race):
    first, second, third = (Tab(editor, url("race_settings", race), "start") for _ in "123")
    first.save(start="2024-03-01T07:00")
    second.save(name="Trail")
    race.refresh_from_db()
    assert (race.name, race.start) == ("Trail", datetime(2024, 3, 1, 6, tzinfo=UTC))
    assert "now “2024-03-01 07:00:00”" in third.save(start="2024-03-01T08:00")


def test_waves(editor, race):
    race.waves.bulk_create(race.waves.model(race=race, name=name) for name in "AB")
    first, second, third = (Tab(editor, url("race_settings", race), "form-0-id") for _ in "123")
    first.save({"form-0-start": "2024-03-01T07:00"})
    second.save({"form-1-start": "2024-03-01T08:00"})
    assert "nothing was saved" in third.save({"form-1-start": "2024-03-01T09:00"})
    assert [wave.start.hour for wave in race.waves.order_by("pk")] == [6, 7]


def test_the_board_shows_a_new_name_at_once(editor, race, runner):
    board = partial(editor.get, url("board", race), {"q": "7"})
    assert "Runner A" in text(board())
    edit_runner(runner, {"name": "Runner Z"})
    assert "Runner Z" in text(board())


def test_undoing_an_import_from_a_second_tab_says_that_it_is_gone(editor, race, runner):
    address = url("undo_import", race, race.imports.get().pk)
    editor.post(address)
    assert "undone already" in text(editor.post(address))


def test_a_clash_in_one_wave_saves_no_other(editor, race):
    race.waves.bulk_create(race.waves.model(race=race, name=name) for name in "AB")
    first, second = (Tab(editor, url("race_settings", race), "form-0-id") for _ in "12")
    first.save({"form-1-start": "2024-03-01T08:00"})
    second.save({"form-0-start": "2024-03-01T07:00", "form-1-start": "2024-03-01T09:00"})
    assert race.waves.get(name="A").start is None
    second.save()
    assert [wave.start.hour for wave in race.waves.order_by("pk")] == [6, 8]


def test_a_start_that_would_set_times_aside_says_how_many_first(editor, race):
    imported(race, "Bib,Garañón\n7,2024-03-01 16:00\n8,2024-03-03 16:00")
    tab, before = Tab(editor, url("race_settings", race), "start"), times(race)
    assert "1 time would be before" in tab.save(start="2024-03-02T06:00")
    assert times(race) == before
    assert "Saved." in tab.save()
    assert not race.runners.get(bib="7").splits.exists()


def test_a_time_typed_at_a_point_that_was_removed_is_not_called_saved(editor, race, runner):
    point = race.points.last()
    tab = Tab(editor, runner.get_absolute_url(), f"in_{point.pk}")
    edit_course(race, [PointEdit(point.pk, None)])
    assert "removed a point" in text(tab.send({f"in_{point.pk}": "12:00:00"}))
    assert "Saved." in text(tab.send({}))


def test_a_correction_of_a_split_takes_if_match(team, race, runner):
    api, split = program(team), runner.splits.get()
    seen = {"If-Match": api.get(at(race, f"splits/{split.pk}/"))["ETag"]}
    body = {"runner": runner.pk, "point": split.point_id, "in_seconds": 36100}
    send(api, "post", at(race, "splits/"), body, 200, **seen)
    refusal = send(api, "post", at(race, "splits/"), body | {"in_seconds": 36200}, 412, **seen)
    assert refusal["current"]["in_seconds"] == 36100
    send(api, "post", at(race, "splits/"), body | {"in_seconds": None}, 204)
    assert send(api, "post", at(race, "splits/"), body, 412, **seen)["current"] is None


def test_confirming_a_time_that_has_changed_since_is_refused(editor, race):
    imported(race, PLAIN + "9,Runner C,10:30:00,9:00:00\n", {"time_kind": "elapsed"})
    tab, split = Tab(editor, url("review_timing", race), "in"), doubted_splits(race).get()
    type_time(split.runner, split.point, "in", 32000, None)
    assert "now “8:53:20”" in text(tab.send({}))
    assert not doubted_splits(race).get().confirmed


def test_an_erased_runner_is_not_brought_back_by_a_page_or_a_copy_read_earlier(editor, runner):
    tab = Tab(editor, runner.get_absolute_url(), "bib")
    erase_runner(Runner.objects.get())
    assert tab.send({"status": "DNF"}).status_code == 404
    with pytest.raises(Gone):
        edit_runner(runner, {"status": "DNF"})
    assert not Runner.objects.exists()


def test_acting_on_what_was_deleted_meanwhile_is_a_refusal(race, runner):
    point, record = race.points.first(), race.imports.get()
    delete_runner(Runner.objects.get())
    undo_import(race.imports.get())
    for act in (
        lambda: type_time(runner, point, "in", 1, None),
        lambda: delete_runner(runner),
        lambda: undo_import(record),
    ):
        with pytest.raises(Gone):
            act()


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("", {"name": "Trail"}),
        ("runners/{runner}/", {"status": "DNF"}),
        ("points/{point}/", {"km": 80}),
        ("waves/{wave}/", {"start": "2024-03-01T07:00Z"}),
    ],
)
def test_if_match_refuses_a_write_to_a_row_that_has_changed(team, race, runner, path, change):
    ids = {"point": race.points.first().pk, "wave": race.waves.create(name="A").pk}
    api, path = program(team), at(race, path.format(runner=runner.pk, **ids))
    first_tag = api.get(path)["ETag"]
    saved = api.patch(path, change, "application/json", headers={"If-Match": first_tag})
    assert saved.status_code == 200 and saved["ETag"] == api.get(path)["ETag"] != first_tag
    refusal = send(api, "patch", path, change, 412, **{"If-Match": first_tag})
    assert (refusal["code"], refusal["current"]) == ("stale", saved.json())
    send(api, "patch", path, change, 200, **{"If-Match": f"W/{saved['ETag']}"})


def test_if_match_guards_deleting_and_other_operations_and_yields_to_a_replay(team, race, runner):
    api, path = program(team), at(race, f"runners/{runner.pk}/")
    headers = {"If-Match": api.get(path)["ETag"], "Idempotency-Key": "one"}
    for _ in "12":
        send(api, "patch", path, {"name": "Runner Z"}, 200, **headers)
    del headers["Idempotency-Key"]
    send(api, "delete", path, None, 412, **headers)
    send(api, "post", f"{path}erase/", None, 412, **headers)
    send(api, "delete", path, None, 204, **{"If-Match": "*"})
