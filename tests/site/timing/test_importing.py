from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.support.tour import queries_of
from ml.errors import InputError
from tests.site.support import imported
from tests.site.timing.steps import PLAIN, TIMES, everything, times
from webapp.actions.races import edit_wave
from webapp.actions.times import type_time
from webapp.audit import trail
from webapp.races.models import Sighting
from webapp.races.sightings import record_sighting
from webapp.timing.plan import ALL, Consent
from webapp.timing.undo import undo_import

TWO_RACES = """Bib,Name,Race,Hut,Lake,Finish
1,Runner A,Ultra,4:00:00,8:00:00,26:00:00
2,Runner B,Ultra,5:00:00,9:00:00,28:00:00
1,Runner C,Marathon,2:00:00,,5:00:00
"""


def course(race):
    return [point.name for point in race.points.all()]


def test_a_file_makes_points_runners_and_splits_and_changes_nothing_when_repeated(bare_race):
    record = imported(bare_race, PLAIN, {"time_kind": "elapsed"})
    assert record.summary == "2 new points, 2 new runners, 4 new times"
    assert times(bare_race) == TIMES
    before = everything()
    assert imported(bare_race, PLAIN) is None
    assert everything() == before


def test_distances_tell_times_of_day_from_elapsed_times_or_else_the_user_does(race):
    race.points.update(km=None)
    with pytest.raises(InputError, match="a time of day, or the time since the start"):
        imported(race, PLAIN)
    # The gun is at 06:00.
    for km, expected in ((12, "4:00:00"), (84, "10:00:00")):
        race.points.filter(name="Garañón").update(km=km)
        imported(race, PLAIN)
        assert times(race)["7", "Garañón"] == expected


def test_a_failure_half_way_stores_nothing(race, monkeypatch):
    before = everything()
    monkeypatch.setattr(trail, "record", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        imported(race, PLAIN)
    assert everything() == before


def test_a_newer_file_updates_the_older_and_keeps_its_sightings(race):
    imported(race, PLAIN)
    assert imported(race, PLAIN.replace("12:30", "12:40")).summary == "1 time changed"
    assert times(race) == TIMES | {("7", "Roque Nublo"): "12:40:00"}
    assert Sighting.objects.get(standing=Sighting.Standing.SUPERSEDED).elapsed_seconds == 45000


def test_an_empty_cell_erases_only_with_consent(race):
    imported(race, PLAIN)
    emptier = PLAIN.replace("12:30:00", "").replace("Runner A", "")
    assert imported(race, emptier) is None
    imported(race, emptier, consent=Consent(remove_missing=True))
    assert set(TIMES) - set(times(race)) == {("7", "Roque Nublo")}
    assert race.runners.get(bib="7").name == "Runner A"


@pytest.mark.parametrize("typed_seconds", [36600, None])
def test_a_correction_stands_until_the_user_gives_it_up(race, typed_seconds):
    imported(race, PLAIN)
    type_time(race.runners.get(bib="7"), race.points.first(), "in", typed_seconds, None)
    corrected, newer = times(race), PLAIN.replace("10:00:00", "10:20:00")
    assert imported(race, PLAIN) is None
    imported(race, newer)
    assert imported(race, newer) is None
    assert times(race) == corrected
    imported(race, newer, consent=Consent(frozenset([ALL])))
    assert times(race) == TIMES | {("7", "Garañón"): "10:20:00"}


def test_a_volunteers_time_stays_and_the_files_waits_beside_it(race):
    record_sighting(race, race.points.first().place, "7", "in", "typed", elapsed_seconds=35000)
    imported(race, "Bib,Name\n7,Runner A")
    imported(race, PLAIN)
    assert imported(race, PLAIN) is None
    assert times(race)["7", "Garañón"] == "9:43:20"
    assert Sighting.objects.get(standing=Sighting.Standing.DISPUTED).source == "file"


def test_points_match_whatever_their_case_and_accents_and_new_ones_fit_in(race):
    imported(race, "Bib,GARANON,Tunte,roque nublo,Finish\n7,10:00:00,11:00:00,12:00:00,26:00:00")
    assert course(race) == ["Garañón", "Tunte", "Roque Nublo", "Finish"]


def test_a_course_list_and_an_entrant_list_come_alone(race):
    imported(race, "Checkpoint,km,Cut-off\nTejeda,70,26:00:00\nRoque Nublo,101,30:00:00")
    assert list(race.points.values_list("name", "km", "cutoff_seconds")) == [
        ("Tejeda", 70, 93600),
        ("Garañón", 84, None),
        ("Roque Nublo", 101, 108000),
    ]
    imported(race, "First name,Last name\nRunner,A\nRunner,B")
    imported(race, "Bib,Name,Status\n7,Runner A,DNS")
    entries = set(race.runners.values_list("bib", "name", "status"))
    assert entries == {("7", "Runner A", "DNS"), ("", "Runner B", "")}


def test_unused_columns_leave_no_trace(race):
    imported(race, "Bib,Name,Address,Date of birth\n7,Runner A,12 Secret Lane,1980-04-05")
    assert "Secret" not in repr(everything()) and "04-05" not in repr(everything())
    assert race.runners.get().birth_year == 1980


def test_several_races_go_where_the_user_says(bare_race):
    with pytest.raises(InputError, match="where does “Marathon” go"):
        imported(bare_race, TWO_RACES)
    with pytest.raises(InputError, match="Bib 1 is in row 2 and again in row 4"):
        imported(bare_race, TWO_RACES, {"race:Marathon": str(bare_race.pk)})
    imported(bare_race, TWO_RACES, {"race:Marathon": "new"})
    marathon = bare_race.event.races.get(name="Marathon")
    assert (course(bare_race), course(marathon)) == (["Hut", "Lake", "Finish"], ["Hut", "Finish"])
    assert marathon.points.first().place == bare_race.points.first().place
    assert times(marathon) == {("1", "Hut"): "2:00:00", ("1", "Finish"): "5:00:00"}
    marathon.name = "Renamed"
    marathon.save()
    assert imported(bare_race, TWO_RACES) is None


def test_clock_times_count_from_each_wave_and_follow_its_start(race):
    content = "Bib,Wave,Garañón\n1,A,2024-03-01 16:00:00\n2,B,2024-03-01 16:00:00"
    with pytest.raises(InputError, match="when did A start"):
        imported(race, content)
    imported(race, content, {"wave:A": "2024-03-01T06:00", "wave:B": "2024-03-01T06:30"})
    assert times(race) == {("1", "Garañón"): "10:00:00", ("2", "Garañón"): "9:30:00"}
    assert imported(race, content) is None
    edit_wave(race.waves.get(name="B"), {"start": datetime(2024, 3, 1, 6, tzinfo=UTC)})
    assert times(race)["2", "Garañón"] == "9:00:00"
    imported(race, "Bib,Name,Start offset\n2,Runner B,600")
    assert imported(race, content) is None
    assert times(race)["2", "Garañón"] == "8:50:00"


def test_a_personal_start_from_an_entrant_list_counts_for_later_clock_times(race):
    imported(race, "Bib,Name,Start offset\n1,Runner A,0\n2,Runner B,600")
    assert race.runners.get(bib="2").start == race.start + timedelta(minutes=10)
    imported(race, "Bib,Garañón\n1,2024-03-01 16:00:00\n2,2024-03-01 16:00:00")
    assert times(race) == {("1", "Garañón"): "10:00:00", ("2", "Garañón"): "9:50:00"}


def test_a_night_with_an_extra_hour_is_counted(race):
    race.start = datetime(2024, 10, 26, 20, tzinfo=UTC)  # 22:00 in Madrid
    race.save()
    imported(race, "Bib,Garañón\n1,04:00:00", {"time_kind": "clock"})
    assert times(race) == {("1", "Garañón"): "7:00:00"}


def test_queries_do_not_grow_with_the_rows(race):
    def queries_for(bibs):
        rows = [f"{bib},10:{bib % 60:02}:00,26:{bib % 60:02}:00" for bib in bibs]
        return len(
            queries_of(lambda: imported(race, "\n".join(["Bib,Garañón,Roque Nublo", *rows])))
        )

    # A few more are the further batches of the inserts.
    assert queries_for(range(3)) + 8 >= queries_for(range(3, 300))
    assert len(times(race)) == 600


def test_a_drop_is_imported_and_goes_when_a_newer_file_has_the_runner_finish(race):
    header = "Bib,Status,Garañón,Roque Nublo\n"
    imported(race, f"{header}7,,26:00:00,")
    imported(race, f"{header}7,DNF,26:00:00,")
    assert race.runners.get().drop_point.name == "Garañón"
    before = everything()
    record = imported(race, f"{header}7,Finished,26:00:00,30:00:00")
    assert race.runners.get().drop_point is None
    undo_import(record)
    assert everything() == before


def test_the_distance_of_a_point_counts_under_the_files_name_for_it(race):
    point = race.points.first()
    imported(race, "Bib,Camp\n7,10:00:00", {"point:/Camp": str(point.pk)})
    assert times(race) == {("7", "Garañón"): "10:00:00"}
