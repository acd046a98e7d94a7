from datetime import timedelta
from itertools import permutations

import numpy as np
import pytest

from ml.errors import InputError
from ml.timing.model import Point
from tests.site.direct_writes import timing_changed
from webapp.actions.times import times_changed, type_time
from webapp.jobs.models import Job
from webapp.races.arrays import race_arrays
from webapp.races.course import add_point
from webapp.races.models import Sighting
from webapp.races.sightings import record_sighting

HOUR = 3600


def course(race, *names):
    return [add_point(race, Point(name), order) for order, name in enumerate(names, start=1)]


def see(race, point, bib, seconds, side="in"):
    time = race.start + timedelta(seconds=seconds)
    return record_sighting(race, point.place, bib, side, "typed", clock_time=time)


def times(runner, side="in"):
    return dict(runner.splits.values_list("point__name", f"{side}_seconds"))


def test_the_first_sighting_is_the_split_and_one_that_disagrees_is_kept(race):
    runner, point = race.runners.create(bib="7"), race.points.first()
    standings = [see(race, point, "7", s).standing for s in (HOUR, HOUR + 20, HOUR + 900)]
    assert standings == [Sighting.Standing.OPEN] * 2 + [Sighting.Standing.DISPUTED]
    assert times(runner) == {"Garañón": HOUR}
    assert see(race, point, "7", HOUR) == runner.sightings.earliest("pk")


def test_an_unknown_bib_waits_for_its_runner(race):
    race.runners.create(bib="7")
    assert see(race, race.points.first(), "007", HOUR).runner is None
    runner = race.runners.create(bib="007")
    timing_changed(race)
    assert times(runner) == {"Garañón": HOUR}


def test_the_runner_may_be_of_another_race_that_visits_the_place(race):
    short = race.event.races.create(name="Short", start=race.start + timedelta(hours=2))
    course(short, "Roque Nublo")
    runner = short.runners.create(bib="501")
    first, second = race.points.all()
    assert see(race, first, "501", 3 * HOUR).runner is None
    assert see(race, second, "501", 3 * HOUR).runner == runner
    assert times(runner) == {"Roque Nublo": HOUR}


def test_laps_come_out_right_in_any_order_of_arrival(bare_race):
    camp, hill, *_ = course(bare_race, "Camp", "Hill", "Camp (lap 2)", "Hill (lap 2)")
    # Nobody saw them on the first climb.
    reports = [(camp, HOUR, "in"), (camp, 1.5 * HOUR, "out"), (camp, 3 * HOUR, "in")]
    for bib, order in enumerate(permutations([*reports, (hill, 4 * HOUR, "in")])):
        runner = bare_race.runners.create(bib=str(bib))
        for point, seconds, side in order:
            see(bare_race, point, runner.bib, seconds, side)
        assert times(runner) == {"Camp": HOUR, "Camp (lap 2)": 3 * HOUR, "Hill (lap 2)": 4 * HOUR}
        assert times(runner, "out")["Camp"] == 1.5 * HOUR


def test_a_bib_typed_twice_is_not_a_lap_and_a_known_time_anchors_the_laps(bare_race):
    camp, second, _ = course(bare_race, "Camp", "Camp (lap 2)", "Camp (lap 3)")
    runner = bare_race.runners.create(bib="7")
    type_time(runner, second, "in", 2 * HOUR, None)
    for seconds in (2 * HOUR - 30, 3 * HOUR, 3 * HOUR + 40):
        see(bare_race, camp, "7", seconds)
    assert times(runner) == {"Camp (lap 2)": 2 * HOUR, "Camp (lap 3)": 3 * HOUR}


@pytest.mark.parametrize(("bib", "seconds"), [("", 1), ("7" * 21, 1), ("7\0", 1), ("7", -1)])
def test_a_bad_report_is_refused(race, bib, seconds):
    with pytest.raises(InputError):
        record_sighting(race, race.points.first().place, bib, "in", "api", elapsed_seconds=seconds)


def test_arrays_follow_course_order_and_each_runners_start(race, django_assert_num_queries):
    early = add_point(race, Point("Early"), 0)
    wave = race.waves.create(name="B", start=race.start + timedelta(minutes=10))
    first = race.runners.create(bib="9", wave=wave, start_offset_seconds=5)
    second = race.runners.create(bib="1", own_start=race.start - timedelta(hours=1))
    type_time(first, early, "out", 100, None)
    type_time(second, race.points.last(), "in", 200, None)
    with django_assert_num_queries(3):
        arrays = race_arrays(race)
    assert arrays.runner_ids.tolist() == [first.pk, second.pk]
    assert arrays.point_ids.tolist() == [point.pk for point in race.points.all()]
    np.testing.assert_equal(arrays.race.in_seconds, [[np.nan] * 3, [np.nan, np.nan, 200]])
    np.testing.assert_equal(arrays.race.out_seconds[0], [100, np.nan, np.nan])
    np.testing.assert_equal(arrays.race.km, [np.nan, 84, 100])
    assert arrays.race.start_offset_seconds.tolist() == [605, -HOUR]


def test_a_program_gets_the_split_at_once_and_training_after_its_follow_up_call(race):
    runner = race.runners.create(bib="7")
    timing_changed(race)
    Job.objects.all().delete()
    assert see(race, race.points.last(), "7", 10 * HOUR).runner == runner
    assert race.runners.get().status == "finished"
    times_changed(race)
    assert Job.objects.filter(race=race, kind="train").exists()
