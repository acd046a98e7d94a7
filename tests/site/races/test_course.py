from tests.site.support import imported, text, url
from tests.site.timing.steps import PLAIN, times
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
