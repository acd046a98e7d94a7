"""What people said outlasts undoing, renaming and deleting, and the rest follows from it."""

import random
from contextlib import suppress
from datetime import timedelta
from itertools import permutations

import pytest

from ml.errors import InputError
from ml.timing.model import Point
from tests.site.api.steps import at, program, send
from tests.site.races.tabs import Tab
from tests.site.support import embedded_clip, imported, text, url
from tests.site.timing.steps import PLAIN, TIMES, Preview, everything, times
from webapp.actions import times as said
from webapp.actions.course import PointEdit, edit_course
from webapp.actions.races import create_race, edit_event, edit_race, edit_wave
from webapp.actions.runners import add_runner, delete_runner, edit_runner, move_runner
from webapp.races.models import Runner, Sighting, Split
from webapp.races.sightings import record_sighting, waiting_sightings
from webapp.timing.plan import ALL, Consent
from webapp.timing.undo import undo_import

HOUR, ELAPSED = 3600, {"time_kind": "elapsed"}
BY_CLOCK = "Bib,Wave,Garañón,Roque Nublo\n7,A,2024-03-01 16:00:00,2024-03-01 18:00:00"


def see(race, bib, seconds, source="typed", point=None):
    place = (point or race.points.first()).place
    time = race.start + timedelta(seconds=seconds)
    return record_sighting(race, place, bib, "in", source, clock_time=time)


def test_everything_said_survives_undoing_an_import_and_importing_it_again(bare_race):
    race = bare_race
    content = "Bib,Name,Hut,Lake,Finish\n" + "".join(
        f"{bib},Runner {bib},4:0{bib}:00,{'8:00:00' if bib > 3 else ''},\n" for bib in range(1, 9)
    )
    content += "9,Runner 9,4:00:00,3:00:00,26:00:00"
    record = imported(race, content, ELAPSED)
    hut, lake, _ = race.points.all()
    runners = {int(each.bib): each for each in race.runners.all()}
    edit_runner(runners[1], {"status": "DNF"})
    edit_runner(runners[4], {"name": "Typed Name"})
    edit_course(race, [PointEdit(lake.pk, {"cutoff_seconds": 9.0 * HOUR})])
    said.take_back(see(race, "2", 8 * HOUR, point=lake))
    said.set_video_time(None, runners[3], lake.pk, "in", elapsed_seconds=8.5 * HOUR)
    said.type_time(runners[5], hut, "in", None, None)
    said.type_time(runners[6], hut, "in", 15000, None)
    said.confirm_split(runners[9].splits.get(point=lake))

    def state():
        fields = ("bib", "name", "status", "drop_point__name", "drop_seconds")
        confirmed = Split.objects.filter(confirmed=True).values_list("runner__bib", "point__name")
        course = race.points.values_list("name", "cutoff_seconds")
        return times(race), *map(list, (race.runners.values_list(*fields), confirmed, course))

    before = state()
    undo_import(record)
    assert {each.bib for each in race.runners.all()} == set("134569")
    assert not race.runners.filter(status="finished").exists()
    imported(race, content, ELAPSED)
    assert state() == before


def test_undo_says_beforehand_what_it_sets_aside(editor, team, race):
    record = imported(race, PLAIN, ELAPSED)
    see(race, "7", 10 * HOUR)
    embedded_clip(race, "007", race.points.first(), 0, has_split=False)
    page = text(editor.get(url("undo_import", race, record.pk)))
    for sentence in ("4 times will be deleted", "1 sighting will be kept", "1 clip will be kept"):
        assert sentence in page
    impact = program(team).get(at(race, f"timing-imports/{record.pk}/impact/")).json()
    undo_import(record)
    assert impact["runners_removed"] == 2 - race.runners.count() > 0


def test_a_typed_cutoff_stands_against_a_file_and_comes_back_when_that_is_undone(editor, race):
    edit_course(race, [PointEdit(race.points.first().pk, {"cutoff_seconds": 90000.0})])
    before, content = everything(), "Checkpoint,Cut-off\nGarañón,26:00:00"
    assert "1 correction" in Preview(editor, race, content).text
    assert imported(race, content) is None
    undo_import(imported(race, content, consent=Consent(frozenset([ALL]))))
    assert everything() == before


def test_a_file_still_knows_a_renamed_point_by_its_old_name(race):
    imported(race, PLAIN, ELAPSED)
    for name in ("Camp", "Base"):
        edit_course(race, [PointEdit(race.points.first().pk, {"name": name})])
    assert imported(race, PLAIN, ELAPSED) is None


def test_a_deleted_runners_times_wait_and_apply_when_they_are_back(editor, race):
    imported(race, PLAIN, ELAPSED)
    runner = race.runners.get(bib="7")
    said.type_time(runner, race.points.first(), "in", 36060, None)
    before = times(race)
    assert "2 sightings will be kept" in text(editor.get(runner.get_absolute_url()))
    delete_runner(runner)
    assert "Unknown bibs" in text(editor.get(url("review_timing", race)))
    imported(race, PLAIN.replace("12:30", "12:40"), ELAPSED)
    assert times(race) == before | {("7", "Roque Nublo"): "12:40:00"}
    assert not waiting_sightings(race).exists()


def test_a_reported_bib_follows_a_correction_of_the_start_list(race):
    wrong = add_runner(race, {"bib": "7", "name": "A"})
    see(race, "7", 10 * HOUR)
    edit_runner(wrong, {"bib": "8"})
    assert set(times(race)) == {("8", "Garañón")}
    add_runner(race, {"bib": "7", "name": "B"})
    assert set(times(race)) == {("7", "Garañón")}


def test_sightings_that_agree_give_one_split_in_any_order(race):
    reports = [(36040, "typed"), (36020, "api"), (36000, "typed"), (36030, "api")]
    for bib, order in enumerate(permutations(reports)):
        add_runner(race, {"bib": str(bib)})
        for seconds, source in order:
            see(race, str(bib), seconds, source)
    assert set(times(race).values()) == {"10:00:20"}


def test_an_impossible_time_does_not_push_later_sightings_laps_ahead(bare_race):
    laps = [Point(f"Camp (lap {n})" if n > 1 else "Camp", 10 * n) for n in (1, 2, 3)]
    race = create_race(bare_race.event, "Loops", bare_race.start, laps)
    said.type_time(add_runner(race, {"bib": "7"}), race.points.last(), "in", 600, None)
    assert see(race, "7", HOUR).point.name == "Camp"


def test_a_video_time_stops_counting_and_counts_again_with_its_ruling(race):
    seven, eight = (add_runner(race, {"bib": bib}) for bib in "78")
    where = (race.points.first().pk, "in")
    sighting = said.set_video_time(None, seven, *where, elapsed_seconds=36000)
    said.confirm_split(seven.splits.get())
    said.suspend_video_time(sighting)
    assert not times(race)
    other = said.set_video_time(sighting, eight, *where, elapsed_seconds=36000)
    assert not eight.splits.get().confirmed and not seven.splits.exists()
    said.set_video_time(other, seven, *where, elapsed_seconds=36000)
    assert seven.splits.get().confirmed and not eight.splits.exists()


def test_a_bib_typed_before_the_gun_waits_for_an_earlier_start(editor, race):
    runner = add_runner(race, {"bib": "7"})
    see(race, "7", -300)
    assert not times(race)
    assert "Before the start" in text(editor.get(url("review_timing", race)))
    field = f"in_{race.points.last().pk}"
    assert "Saved." in Tab(editor, runner.get_absolute_url(), field).save({field: "26:00:00"})
    export = editor.get(url("timing_csv", race)).getvalue()
    assert "changes nothing" in Preview(editor, race, export).text
    edit_race(race, {"start": race.start - timedelta(hours=10)})
    assert times(race)["7", "Garañón"] == "9:55:00"


def test_correcting_the_zone_keeps_the_race_times_of_a_file_by_the_clock(editor, race):
    imported(race, BY_CLOCK, {"wave:A": "2024-03-01T06:30"})
    imported(race, "Bib,Start time,Garañón\n8,2024-03-01 07:00:00,2024-03-01 16:00:00")
    imported(race, "Bib,Garañón\n9,2024-03-01T16:00:00+01:00")
    before = times(race)
    assert before["7", "Garañón"] == "9:30:00"
    Tab(editor, url("race_settings", race), "start").save(time_zone="Atlantic/Canary")
    # The gun was an hour later than was thought, and only this file named an instant.
    assert times(race) == before | {("9", "Garañón"): "9:00:00"}
    race.refresh_from_db()
    race.event.refresh_from_db()
    assert imported(race, BY_CLOCK, {}) is None


def test_a_start_that_was_given_as_an_instant_stays_when_the_zone_is_corrected(team, race):
    imported(race, "Bib,Garañón\n7,2024-03-01 16:00:00")
    api = program(team)
    assert send(api, "patch", at(race), {"time_zone": "UTC"})["start"] == "2024-03-01T05:00:00Z"
    assert times(race) == {("7", "Garañón"): "11:00:00"}
    send(api, "patch", f"/api/v1/events/{race.event_id}/", {"time_zone": "Europe/Madrid"})
    assert times(race) == {("7", "Garañón"): "10:00:00"}


def test_undo_takes_back_a_start_though_the_zone_was_corrected_since(race):
    start = race.start
    record = imported(race, "Bib,Garañón\n7,2024-03-01 16:00:00", {"start:": "2024-03-01T04:00"})
    edit_event(race.event, {"time_zone": "UTC"})
    undo_import(record)
    race.refresh_from_db()
    assert race.start == start


def test_the_manuals_function_judges_the_split_that_it_makes(race):
    imported(race, PLAIN.replace("13:45:00", ""), ELAPSED)
    see(race, "007", HOUR, "api", race.points.last())
    assert Split.objects.exclude(doubt=0).count() == 1
    assert times(race).keys() == TIMES.keys()


def random_file(race, chance):
    names = chance.sample(["Camp", "Hill", "Camp (lap 2)", "Finish"], 2)
    names.sort(key=["Camp", "Hill", "Camp (lap 2)", "Finish"].index)
    is_clock = chance.random() < 0.4
    rows = [f"Bib,Name,Status,{','.join(names)}"]
    for bib in chance.sample("12345", 3):
        hours = sorted(chance.sample(range(7, 20), 2))
        cells = [
            f"{'2024-03-01 ' * is_clock}{h}:00:00" if chance.random() < 0.8 else "" for h in hours
        ]
        rows.append(",".join([bib, f"R {bib}", chance.choice(["", "", "DNF", "Finished"]), *cells]))
    consent = Consent(frozenset(chance.choice([[], [ALL]])), chance.random() < 0.3)
    return imported(race, "\n".join(rows), {} if is_clock else ELAPSED, consent=consent)


def act(races, chance):
    race = chance.choice(races)
    race.refresh_from_db()
    runner, point = (chance.choice([*rows.all()] or [None]) for rows in (race.runners, race.points))
    sighting = chance.choice([*Sighting.objects.order_by("pk")] or [None])
    split = chance.choice([*Split.objects.order_by("pk")] or [None])
    seconds, bib = chance.randrange(-1, 14) * HOUR + chance.choice([0, 40]), chance.choice("123456")
    status = chance.choice(Runner.Status.values)
    match chance.randrange(20):
        case 0 | 1 | 2:
            random_file(race, chance)
        case 3 if record := race.imports.last():
            undo_import(record)
        case 4 | 5 | 6 if point:
            see(race, bib, seconds, chance.choice(["typed", "api"]), point)
        case 7 if sighting:
            said.take_back(sighting)
        case 8 if sighting:
            said.choose(race, sighting)
        case 9 if runner and point:
            said.type_time(
                runner,
                point,
                chance.choice(["in", "out"]),
                chance.choice([None, abs(seconds)]),
                None,
            )
        case 10 if split:
            said.confirm_split(split)
        case 11 if runner:
            edit_runner(
                runner, chance.choice([{"bib": bib}, {"status": status}, {"drop_point": point}])
            )
        case 12:
            add_runner(race, {"bib": bib, "status": status})
        case 13 if runner:
            delete_runner(runner)
        case 14 if runner:
            move_runner(runner, chance.choice(races))
        case 15:
            said.settle_waiting(
                race, Sighting.objects.filter(bib=bib), chance.choice([runner, None])
            )
        case 16:
            start = race.start + timedelta(hours=chance.choice([-1, 1]))
            edit_race(
                race,
                chance.choice(
                    [{"start": start}, {"time_zone": chance.choice(["UTC", "Europe/Madrid"])}]
                ),
            )
        case 17 if point:
            edit_course(race, [PointEdit(point.pk, chance.choice([None, {"order": 1}]))])
        case 18:
            edit_course(
                race, [PointEdit(None, {"name": chance.choice(["Camp", "Hill", "Hill (lap 2)"])})]
            )
        case 19 if runner and point:
            video = Sighting.objects.filter(source="video").first()
            said.set_video_time(video, runner, point.pk, "in", elapsed_seconds=abs(seconds))


@pytest.mark.parametrize("seed", range(2))
def test_after_any_action_a_rebuild_from_the_statements_changes_nothing(bare_race, seed):
    chance = random.Random(seed)
    races = [bare_race, create_race(bare_race.event, "Short", bare_race.start, [Point("Hill")])]
    for step in range(50):
        with suppress(InputError):
            act(races, chance)
        stored = everything()
        Split.objects.all().delete()
        Sighting.objects.exclude(runner=None).update(standing=Sighting.Standing.OPEN)
        Runner.objects.update(status="", drop_point=None, drop_seconds=None)
        for race in races:
            said.rebuild_timing(race)
        assert everything() == stored, f"step {step}"


@pytest.mark.parametrize("is_typed", [False, True])
def test_undo_removes_a_wave_unless_someone_typed_its_start(race, is_typed):
    record = imported(race, BY_CLOCK, {"wave:A": "2024-03-01T06:30"})
    if is_typed:
        edit_wave(race.waves.get(), {"start": race.start})
    undo_import(record)
    assert [wave.start for wave in race.waves.all()] == [race.start] * is_typed
