"""Real exports, against answers that were worked out without this reader."""

import json
from collections import Counter
from datetime import datetime
from functools import cache

import pytest

from ml.timing import Answers, Layout, Status, read_timing, write_csv, write_xlsx
from tests.ml.timing.samples import essentials
from tests.shared_data import shared

TIMED_FILES = {
    "berlin_100_miles_2018.csv": "2018-08-11T06:00",
    "boston_marathon_2013.csv": "2013-04-15T10:00",
    "hardrock_2015.csv": "2015-07-10T06:00",
    "ost_bad_data.xlsx": "2015-07-10T06:00",
    "ost_raceresult.json": "2016-06-04T07:00",
    "ost_ultrasignup_results.csv": "2016-06-04T07:00",
    "saintelyon_2024_finish_list.csv": "2024-11-30T23:30",
    "transgrancanaria_classic_2023.csv": "2023-02-25T00:00:13",
    "utmb_2016.csv": "2016-08-26T18:00",
    "western_states_2018.xlsx": "2018-06-23T05:00-07:00",
    "western_states_2023.xlsx": "2023-06-24T05:00",
}


def expected(name):
    return json.loads(shared("timing/expected.json").read_bytes())["files"][name]


@cache
def read(name, start=None, **answers):
    start = start and datetime.fromisoformat(start)
    return read_timing(shared(f"timing/{name}").read_bytes(), Answers(start, **answers), name)


@pytest.mark.parametrize("with_start", [False, True])
@pytest.mark.parametrize("name", TIMED_FILES)
def test_it_gives_the_expected_times(name, with_start):
    facts, timing = expected(name), read(name, TIMED_FILES[name] if with_start else None)

    assert timing.questions == []
    assert [point.name for point in timing.points] == facts["checkpoints"]
    assert len(timing.runners) == facts["runners"]
    assert sum(not runner.splits for runner in timing.runners) == facts["runners_without_times"]
    seconds = {
        (runner.bib, split.point, side): each
        for runner in timing.runners
        for split in runner.splits
        for side, each in (("in", split.in_seconds), ("out", split.out_seconds))
        if each is not None
    }
    assert len(seconds) == facts["recorded_times"]
    counts = Counter(point for _, point, _ in seconds)
    assert counts == Counter(facts.get("recorded_times_by_checkpoint", counts))
    for check in facts["spot_checks"]:
        found = seconds[check["bib"], check["checkpoint"], check.get("direction", "in")]
        assert abs(found - check["elapsed_seconds"]) <= facts.get("tolerance_seconds", 0)
    rows = {}
    for (bib, _, _), each in seconds.items():
        rows.setdefault(bib, []).append(each)
    backwards = {bib for bib, row in rows.items() if row != sorted(row)}
    assert backwards == set(facts.get("bibs_with_times_going_backwards", []))


@pytest.mark.parametrize(
    ("name", "statuses"),
    [
        ("berlin_100_miles_2018.csv", {"finished": 155, "DSQ": 1, "DNF": 29}),
        ("ost_raceresult.json", {"finished": 3, "DNF": 1, "DNS": 1}),
        ("ost_ultrasignup_results.csv", {"finished": 1, "DNF": 1, "DNS": 1}),
        ("utmb_2016.csv", {"finished": 745, "": 550}),
        ("western_states_2023.xlsx", {"finished": 328, "": 51}),
    ],
)
def test_it_reads_statuses(name, statuses):
    assert Counter(runner.status for runner in read(name).runners) == statuses


def test_it_tells_the_races_of_one_file_apart():
    name = "berlin_100_miles_2018.csv"
    races = {race["name"]: race["runners"] for race in expected(name)["races"]}
    assert Counter(runner.race for runner in read(name).runners) == races
    assert len(read(name, race="100MeilenBerlin").runners) == 142


def test_it_reads_a_course_list_once_the_unit_is_known():
    name = "hardrock_course_ccw.csv"
    assert [point.name for point in read(name).points] == expected(name)["checkpoints"]
    assert [problem.field for problem in read(name).problems] == ["distance_unit", "", ""]
    miles = {point.name: point.km / 1.609344 for point in read(name, distance_unit="miles").points}
    assert miles == pytest.approx(expected(name)["distances"])


def test_it_reads_entrant_lists():
    assert [runner.bib for runner in read("ost_entrants.csv").runners] == ["101", "102", "103"]
    timing = read("ost_entrants_start_offsets.csv")
    assert (timing.layout, timing.questions) == (Layout.ENTRANTS, [])
    assert [(runner.start_offset_seconds, str(runner.start_at)) for runner in timing.runners] == [
        (1800, "None"),
        (None, "2017-06-03 08:00:00"),
        (None, "None"),
    ]


def test_it_needs_the_start_for_one_stations_clock_times():
    name = "ost_aid_station_clock_times.csv"
    assert [question.field for question in read(name).questions] == ["start"]
    runners = {runner.bib: runner for runner in read(name, "2017-06-03T00:00").runners}
    assert len(runners) == 11
    assert [bib for bib, runner in runners.items() if runner.status is Status.DNF] == ["9", "6"]
    for check in expected(name)["spot_checks"]:
        seconds = getattr(runners[check["bib"]].splits[0], f"{check['direction']}_seconds")
        assert seconds == check["seconds_after_midnight"]


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
@pytest.mark.parametrize("name", ["berlin_100_miles_2018.csv", "western_states_2018.xlsx"])
def test_real_races_survive_an_export(name, write):
    timing = read(name)
    again = read_timing(write(timing.points, timing.runners))
    assert again.points == timing.points
    assert list(map(essentials, again.runners)) == list(map(essentials, timing.runners))
