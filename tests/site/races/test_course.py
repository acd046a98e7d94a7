from datetime import timedelta

from tests.site.api.steps import at, program, send
from tests.site.races.tabs import Tab
from tests.site.support import imported, text, url
from tests.site.timing.steps import PLAIN, Preview, times
from webapp.actions.races import edit_race, edit_wave
from webapp.actions.runners import add_runner
from webapp.actions.times import type_time
from webapp.races.sightings import record_sighting


def save(client, race, changes):
    """Sends the page as it is shown, with these fields changed."""
    formset = client.get(url("course", race)).context["formset"]
    fields = [field for form in (formset.management_form, *formset) for field in form]
    shown = {field.html_name: field.value() for field in fields if field.value() is not None}
    changed = {f"form-{name}": value for name, value in changes.items()}
    return text(client.post(url("course", race), shown | changed, follow=True))


def course(race, *fields):
    return list(race.points.values_list("name", *fields))


def test_points_are_added_reordered_and_given_cutoffs(editor, race):
    save(editor, race, {"2-name": "Tejeda", "2-position": 1, "1-cutoff_seconds": "26h30"})
    expected = [("Tejeda", None), ("Garañón", None), ("Roque Nublo", 95400)]
    assert course(race, "cutoff_seconds") == expected


def test_a_renamed_point_keeps_its_place_and_splits(editor, race):
    imported(race, PLAIN)
    place_id = race.points.first().place_id
    save(editor, race, {"0-name": "Camp"})
    assert course(race, "place", "place__name")[0] == ("Camp", place_id, "Camp")
    assert times(race)["7", "Camp"] == "10:00:00"


def test_a_point_is_removed_only_without_splits(editor, race):
    imported(race, "Bib,Garañón\n7,26:00:00")
    assert "Garañón has splits" in save(editor, race, {"0-DELETE": "on"})
    save(editor, race, {"1-DELETE": "on"})
    assert course(race) == [("Garañón",)]


def test_faults_are_named_and_change_nothing(editor, race):
    assert "Two points are called" in save(editor, race, {"2-name": "garañón"})
    assert "greater than or equal to 0" in save(editor, race, {"0-km": -1})
    assert "such as 13:07:45" in save(editor, race, {"0-cutoff_seconds": "dusk"})
    assert course(race, "km") == [("Garañón", 84), ("Roque Nublo", 100)]


def test_a_lap_that_is_added_late_takes_its_sightings(editor, race):
    race.runners.create(bib="7")
    for seconds in (36000, 72000):
        record_sighting(race, race.points.first().place, "7", "in", "api", elapsed_seconds=seconds)
    save(editor, race, {"2-name": "Garañón (lap 2)"})
    assert times(race) == {("7", "Garañón"): "10:00:00", ("7", "Garañón (lap 2)"): "20:00:00"}


def test_a_distance_past_the_limit_is_refused(editor, race):
    assert "less than or equal to 100000" in save(editor, race, {"1-km": "1e10"})
    assert course(race, "km")[1] == ("Roque Nublo", 100)


def test_distances_out_of_order_are_refused(editor, team, race):
    assert "Roque Nublo (km 50) comes after Garañón (km 84)" in save(editor, race, {"1-km": 50})
    assert "comes after" in save(editor, race, {"1-position": 1})
    assert course(race, "km") == [("Garañón", 84), ("Roque Nublo", 100)]
    refusal = send(
        program(team), "patch", at(race, f"points/{race.points.last().pk}/"), {"km": 5}, 400
    )
    assert list(refusal["problems"]) == ["km"]
    assert "comes after" in Preview(editor, race, "Checkpoint,km\nGarañón,120").text


def test_a_cutoff_that_could_be_either_kind_is_asked_about(editor, race):
    assert "Is that 17:45 by the clock?" in save(editor, race, {"0-cutoff_seconds": "17:45"})
    assert course(race, "cutoff_seconds")[0] == ("Garañón", None)


def test_cutoffs_by_the_clock_follow_each_other_and_stay_when_the_start_moves(editor, race):
    tab = Tab(editor, url("course", race), "form-0-name")
    page = tab.save({"form-0-cutoff_time": "17:45", "form-1-cutoff_time": "8:00"})
    assert "Roque Nublo closes on Sat 2 Mar, 08:00, 26:00:00 after the start" in page
    shown = [tab.values[f"form-0-cutoff_{kind}"] for kind in ("seconds", "time")]
    assert shown == ["11:45:00", "2024-03-01 17:45"]
    tab.save({"form-1-cutoff_seconds": "30:00:00"})
    assert tab.values["form-1-cutoff_time"] == "2024-03-02 12:00"
    edit_race(race, {"start": race.start + timedelta(hours=1)})
    assert course(race, "cutoff_seconds") == [("Garañón", 10.75 * 3600), ("Roque Nublo", 108000)]
    assert "closes on Sun 3 Mar" in tab.save(
        {"form-1-cutoff_time": "Sun 9:00", "initial-form-1-cutoff_time": "2024-03-02 13:00"}
    )
    assert "and not both" in tab.save(
        {"form-0-cutoff_time": "18:00", "form-0-cutoff_seconds": "9:00:00"}
    )


def test_waves_and_cutoffs_by_the_clock_follow_the_start_to_another_day(editor, race):
    def after_moving_to(start, **changes):
        tab = Tab(editor, url("race_settings", race), "time_zone")
        tab.values = {k: v for k, v in (tab.values | changes).items() if v is not None}
        tab.save(start=start)
        return race.waves.get().wall_start, race.points.first().wall_cutoff

    save(editor, race, {"0-cutoff_time": "17:45"})
    edit_wave(race.waves.create(name="Red"), {"start": race.local_start + timedelta(minutes=20)})
    assert after_moving_to("2024-03-01T23:30") == ("2024-03-01T06:20:00", "2024-03-01T17:45:00")
    assert after_moving_to("2024-03-02T00:30") == ("2024-03-01T06:20:00", "2024-03-01T17:45:00")
    after_moving_to("2024-03-01T06:00", moves_timetable=None)
    assert "no later than the start" not in text(editor.get(url("course", race)))
    moved = ("2024-04-05T06:20:00", "2024-04-05T17:45:00")
    assert after_moving_to("2024-04-05T06:00", time_zone="Asia/Tokyo") == moved
    assert course(race, "cutoff_seconds")[0] == ("Garañón", 11.75 * 3600)
    assert after_moving_to("2024-04-12T06:00", moves_timetable=None) == moved
    assert "at Garañón is no later than the start" in text(editor.get(url("course", race)))


def test_cutoffs_out_of_order_are_pointed_out_when_typed_or_imported(editor, race):
    warning = "at Roque Nublo (2:10:00 race time) is earlier than the one before it, at Garañón"
    listed = "Point,km,Cut-off\nGarañón,81,25:00:00\nRoque Nublo,90,2:10:00"
    assert warning in Preview(editor, race, listed).choose("time_kind", "elapsed").text
    typed = {"0-cutoff_seconds": "19:00:00", "1-cutoff_seconds": "2:10:00"}
    assert warning in save(editor, race, typed)
    assert "is earlier than" not in save(editor, race, {"1-cutoff_seconds": "21:10:00"})


def test_removing_a_point_says_first_what_it_sets_aside(editor, race):
    runner = add_runner(race, {"bib": "7", "drop_point": race.points.last()})
    type_time(runner, race.points.first(), "in", 36000, None)
    tab = Tab(editor, url("course", race), "form-0-name")
    assert "1 drop will move to an earlier point" in tab.save({"form-1-DELETE": "on"})
    assert len(course(race)) == 2
    tab.save()
    assert race.runners.values_list("status", "drop_point__name").get() == ("DNF", "Garañón")
