import csv
import json
from functools import cache
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.ml.forecast.races import simulated_seconds
from tests.shared_data import shared

POINTS = ["Mill", "Devil's Thumb", "Ford", "Finish"]
WESTERN_STATES = ("western_states_2023.xlsx", "western_states_2018.xlsx")
UTMB = ("utmb_2016.csv",)
TRANSGRANCANARIA = ("transgrancanaria_classic_2023.csv",)


def run(*arguments):
    output = StringIO()
    call_command("backtest", *map(str, arguments), stdout=output)
    return output.getvalue()


def write(path, points, runners=20, seed=0):
    lines = [",".join(["Bib", *points])]
    for bib, seconds in enumerate(simulated_seconds(runners, seed).astype(int)[:, : len(points)]):
        times = [f"{each // 3600}:{each // 60 % 60:02}:{each % 60:02}" for each in seconds]
        lines.append(",".join([str(bib + 1), *times]))
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@cache
def real_scores(name, history=None):
    earlier = ["--history", shared(f"timing/{history}")] if history else []
    return json.loads(run(shared(f"timing/{name}"), *earlier, "--json"))


@pytest.mark.parametrize(
    ("files", "target", "least_gain"),
    [
        (WESTERN_STATES, "next", 0.2),
        (WESTERN_STATES, "finish", 0.2),
        (UTMB, "next", 0.05),  # short of the 15% that is wanted: see docs/reference/forecasts.md
        (UTMB, "finish", 0.1),
        (TRANSGRANCANARIA, "next", 0.1),
        (TRANSGRANCANARIA, "finish", 0.2),
    ],
)
def test_it_beats_the_rule_on_real_races_with_honest_intervals(files, target, least_gain):
    score = real_scores(*files)[target]
    assert score["forecasts"] > 1000
    assert score["mae_minutes"] <= (1 - least_gain) * score["baseline_mae_minutes"]
    assert 0.72 <= score["coverage_80"] <= 0.85


def test_history_is_matched_by_name_whatever_the_case_accents_and_signs(tmp_path):
    race = write(tmp_path / "race.csv", POINTS)
    earlier = write(tmp_path / "earlier.csv", ["MILL", "Devils thumb", "förd", "Finish"], 100, 1)
    scores = json.loads(run(race, "--history", earlier, "--json"))
    assert list(scores) == ["next", "finish"]
    assert list(scores["next"]) == [
        "mae_minutes",
        "baseline_mae_minutes",
        "coverage_80",
        "forecasts",
    ]
    assert scores["finish"]["forecasts"] == 20 * 3
    same_names = write(tmp_path / "same.csv", POINTS, 100, 1)
    assert scores == json.loads(run(race, "--history", same_names, "--json"))


def test_the_table_shows_a_dash_where_nothing_could_be_scored(tmp_path):
    header, next_point, finish = run(write(tmp_path / "race.csv", POINTS)).splitlines()
    assert "OpenSplitTime" in header
    assert next_point.count(" min") == 2
    assert finish.split() == ["Finish", "0", "-", "-", "-"]


def forecasts_of(race, *options):
    run(race, "--forecasts", out := race.with_name("out.csv"), *options)
    return list(csv.DictReader(out.read_text("utf-8").splitlines()))


def test_the_csv_has_every_split_of_those_who_stop_too_and_a_course_reaches_the_finish(tmp_path):
    race, course = write(tmp_path / "race.csv", POINTS, 4), tmp_path / "course.csv"
    race.write_text(race.read_text() + "\n99,1:30:00,3:20:00,,")
    course.write_text(
        "Point,km,Climb so far (m),Cut-off\nMill,10,100,5:00:00\nDevil's Thumb,22,250,\n"
        "Ford,30,350,\nFinish,45,1700,11:00:00"
    )
    rows = forecasts_of(race, "--course", course, "--start", "2024-06-29T06:00")
    assert ",".join(rows[0]) == "bib,from,to,predicted_seconds,low_seconds,high_seconds,drop_chance"
    assert [(row["from"], row["to"]) for row in rows if row["bib"] == "99"] == [
        ("Mill", "Devil's Thumb"),
        ("Mill", "Finish"),
        ("Devil's Thumb", "Ford"),
        ("Devil's Thumb", "Finish"),
    ]
    for row in rows:
        assert int(row["low_seconds"]) < int(row["predicted_seconds"]) < int(row["high_seconds"])
        assert 0 < float(row["drop_chance"]) < 1
    splits = [{(row["bib"], row["from"]) for row in each} for each in (rows, forecasts_of(race))]
    assert splits[0] == splits[1] and len(splits[0]) == 4 * 3 + 2


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("--course", "Point,km\nLake,5\nHut,9", "names no point of this race"),
        ("--course", "Bib,Mill,Ford\n1,1:00:00,2:00:00", "not a course list"),
        ("--history-course", "Point,km\nMill,5", "more files than --history"),
    ],
)
def test_a_wrong_course_file_is_refused(option, text, message, tmp_path):
    (course := tmp_path / "course.csv").write_text(text)
    with pytest.raises(CommandError, match=message):
        run(write(tmp_path / "race.csv", POINTS), option, course)


def test_the_forecasts_never_overwrite_an_input(tmp_path):
    with pytest.raises(CommandError, match="would overwrite"):
        run(race := write(tmp_path / "race.csv", POINTS), "--forecasts", race)


def test_a_finish_list_is_refused(tmp_path):
    with pytest.raises(CommandError, match="nothing to forecast"):
        run(write(tmp_path / "race.csv", ["Finish"]))


def test_history_of_another_course_is_refused(tmp_path):
    other = write(tmp_path / "other.csv", ["Lake", "Hut"])
    with pytest.raises(CommandError, match=r"other\.csv has no times at any point of this race"):
        run(write(tmp_path / "race.csv", POINTS), "--history", other)


def test_a_missing_history_file_is_named(tmp_path):
    with pytest.raises(CommandError, match=r"history file gone\.csv"):
        run(write(tmp_path / "race.csv", POINTS), "--history", tmp_path / "gone.csv")


def test_editions_whose_points_are_spelt_differently_keep_the_intervals_honest(tmp_path):
    paths = [tmp_path / f"utmb_{year}_times.csv" for year in (2017, 2016, 2015)]
    for path in paths:
        header, *lines = shared(f"races/{path.name}").read_text("utf-8").splitlines()
        path.write_text("\n".join([header, *lines[::10]]), "utf-8")
    for score in json.loads(run(paths[0], "--history", *paths[1:], "--json")).values():
        assert 0.75 <= score["coverage_80"] <= 0.87
        assert score["mae_minutes"] < score["baseline_mae_minutes"]
