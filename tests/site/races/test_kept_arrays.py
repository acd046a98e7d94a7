"""What a process keeps of a race is what reading it afresh gives, whoever changed it."""

import random
from contextlib import suppress
from dataclasses import asdict

import numpy as np
import pytest
from django.db import transaction

from benchmarks.support.stored_race import store_times
from benchmarks.support.tour import queries_of
from ml.timing.model import Point
from tests.site.support import imported
from webapp.actions.course import PointEdit, edit_course
from webapp.actions.races import create_race
from webapp.actions.runners import delete_runner, edit_runner, move_runner
from webapp.actions.times import confirm_split, type_time
from webapp.base.cache import RaceCache
from webapp.races import arrays, stamps
from webapp.races.course import add_point
from webapp.races.models import Split
from webapp.races.sightings import record_sighting
from webapp.timing.undo import undo_import


@pytest.fixture
def field(bare_race):
    for order in range(1, 5):
        add_point(bare_race, Point(f"Hut {order}", 10 * order), order)
    store_times(bare_race, np.full((12, 4), np.nan))
    for runner in bare_race.runners.all():
        for point in bare_race.points.all()[:3]:
            type_time(runner, point, "in", 4000 * point.order + runner.pk, None)
    return bare_race


def change_something(race, chance):
    runner, point = chance.choice(race.runners.all()), chance.choice(race.points.all())
    seconds, side = chance.uniform(100, 30000), chance.choice(["in", "out"])
    match chance.randrange(12):
        case 0:
            edit_runner(runner, {"start_offset_seconds": seconds})
        case 1 if race.runners.count() > 5:
            delete_runner(runner)
        case 2:
            imported(race, f"Bib,Hut 1\n{chance.randrange(100, 999)},1:10:00")
        case 3 | 4:
            confirm_split(chance.choice(Split.objects.filter(point__race=race)))
        case 5 | 6:
            record_sighting(race, point.place, runner.bib, side, "api", elapsed_seconds=seconds)
        case 7:
            edit_course(race, [PointEdit(point.pk, {"cutoff_seconds": seconds})])
        case _:
            type_time(runner, point, side, chance.choice([seconds, None]), None)


def test_kept_arrays_follow_changes_by_any_process_and_forget_those_rolled_back(field, monkeypatch):
    monkeypatch.setattr(stamps, "MOST_RECENT_RUNNERS", 6)
    chance, processes = random.Random(0), [RaceCache(per_race=2) for _ in range(3)]
    for _ in range(80):
        monkeypatch.setattr(arrays, "_kept", chance.choice(processes))
        with suppress(InterruptedError), transaction.atomic():
            change_something(field, chance)
            if chance.random() < 0.2:
                raise InterruptedError
        monkeypatch.setattr(arrays, "_kept", chance.choice(processes))
        kept, afresh = arrays.kept_arrays(field), arrays.race_arrays(field)
        np.testing.assert_equal(asdict(kept), asdict(afresh))


def test_undoing_an_import_reaches_the_race_that_its_runner_has_moved_to(bare_race):
    imported(bare_race, "Bib,Hut\n7,1:10:00\n8,1:20:00", {"time_kind": "elapsed"})
    short = create_race(bare_race.event, "Short", bare_race.start, [Point("Hut")])
    move_runner(bare_race.runners.get(bib="7"), short)
    assert arrays.kept_arrays(short).race.in_seconds.tolist() == [[4200]]
    undo_import(bare_race.imports.get())
    assert np.isnan(arrays.kept_arrays(short).race.in_seconds).all()


def test_after_a_typed_time_only_that_runner_is_read_again(field, monkeypatch):
    arrays.kept_arrays(field)
    with monkeypatch.context() as another_process:
        another_process.setattr(arrays, "_kept", RaceCache(per_race=2))
        type_time(field.runners.first(), field.points.last(), "in", 16000, None)
    _stamp, splits, _cutoffs = queries_of(lambda: arrays.kept_arrays(field))
    assert splits.endswith('"runner_id" IN (%s)')
    assert arrays.kept_arrays(field).race.in_seconds[0, -1] == 16000


def test_every_distance_of_a_large_festival_is_kept(bare_race):
    races = [create_race(bare_race.event, f"{km} km", None, []) for km in range(15)]
    kept = [arrays.kept_arrays(race) for race in races]
    assert all(arrays.kept_arrays(race) is own for race, own in zip(races, kept, strict=True))
