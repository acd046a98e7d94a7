"""From times of every kind to seconds since the runner's start."""

import numpy as np
import pytest

from ml import simulator
from ml.errors import InputError
from ml.timing import Answers, TimeKind, read_timing
from ml.timing.time_cells import format_duration
from tests.ml.timing.samples import HOUR, asked, at, hours, names, preview, read


def row(*cells):
    """One runner, whose last point is the finish."""
    points = ["Hut", "Col", "Lake", "Ridge"][: len(cells) - 1]
    return f"Bib;{';'.join(points)};Finish\n1;{';'.join(cells)}"


@pytest.mark.parametrize(
    "cells",
    [
        ("1:30:00", "12:45:00", "26:15:00"),
        ("1:30", "12:45", "26:15:00"),
        ("1:30", "12:45", "26:15"),
        ("1h30", "12h45", "1d 02:15:00"),
        ("0.0625", "0.53125", "1.09375"),
        ("90,0", "765,0", "1575,0"),
        ("5400", "45900", "94500"),
    ],
)
@pytest.mark.parametrize("start", [None, at("2024-06-01T06:00")])
def test_it_reads_elapsed_times(cells, start):
    timing = read(row(*cells), start=start)
    assert (timing.time_kind, hours(timing)) == (TimeKind.ELAPSED, {"1": [1.5, 12.75, 26.25]})


def test_minutes_and_seconds_are_known_by_their_neighbours_or_the_distance():
    assert hours(read(row("15:00", "45:00", "1:30:00"))) == {"1": [0.25, 0.75, 1.5]}
    assert hours(read("Bib,5k,10k\n1,18:00,36:00")) == {"1": [0.3, 0.6]}
    assert hours(read("Bib,100k,160k\n1,18:00,36:00")) == {"1": [18, 36]}


def test_it_asks_what_a_short_time_means_where_nothing_shows_it():
    text = "Bib,Time\n1,18:00\n2,36:00"
    assert asked(text) == ["short_times"]
    assert hours(read(text, short_times="mm:ss")) == {"1": [0.3], "2": [0.6]}
    assert hours(read(text, short_times="h:mm")) == {"1": [18], "2": [36]}


def test_decimal_minutes_are_rounded_to_the_second_and_ordered_by_distance():
    timing = read("10k,age,official,bib,pace,5k\n30.90,24,130.37,2,4.98,15.93")
    assert [(point.name, point.km) for point in timing.points] == [
        ("5k", 5),
        ("10k", 10),
        ("official", None),
    ]
    assert [split.in_seconds for split in timing.runners[0].splits] == [956, 1854, 7822]


def test_it_asks_for_the_unit_of_numbers_where_nothing_shows_it():
    text = "Bib,Time\n1,25.30"
    assert asked(text) == ["number_unit"]
    assert hours(read(text, number_unit="h.mm")) == {"1": [25.5]}
    assert hours(read("Bib,Time (hours)\n1,25.30")) == {"1": [25.3]}


def test_clock_times_cross_midnight_twice():
    text = row("20:00", "02:00", "12:00", "22:00", "03:30")
    assert asked(text) == ["start"]
    timing = read(text, start=at("2024-06-01T18:00+02:00"))
    assert (timing.time_kind, hours(timing)) == (TimeKind.CLOCK, {"1": [2, 8, 18, 28, 33.5]})
    assert timing.runners[0].splits[-1].in_given == ("03:30", 2, 6, at("2024-06-03T01:30Z"))


def test_a_leg_across_midnight_may_be_longer_than_half_a_day():
    text = row("10:00:00", "18:00:00", "07:00:00")
    assert hours(read(text, start=at("2024-06-01T06:00"))) == {"1": [4, 12, 25]}


def test_a_long_leg_to_just_after_midnight_keeps_the_points_in_order():
    timing = read(row("8:30 AM", "12:15 AM"), start=at("2024-06-01T06:00"))
    assert (names(timing), hours(timing)) == (["Hut", "Finish"], {"1": [2.5, 18.25]})


def test_weekdays_place_a_leg_of_more_than_a_day():
    text = "Bib,Start,Hut,Finish\n1,Fri 6:00AM,Fri 8:00PM,Sat 9:00PM"
    assert hours(read(text)) == {"1": [0, 14, 39]}


def test_a_clock_time_that_goes_back_a_little_is_not_a_new_day():
    text = row("08:00", "10:00", "09:45", "12:00") + "\n2;08:00;10:00;11:00;12:00"
    assert hours(read(text, start=at("2024-06-01T06:00")))["1"] == [2, 4, 3.75, 6]


def test_it_asks_whether_daytime_hours_are_on_the_clock():
    text = row("08:00:00", "10:00:00", "12:00:00")
    assert asked(text) == ["time_kind"]
    assert hours(read(text, start=at("2024-06-01T06:00"))) == {"1": [2, 4, 6]}
    assert hours(read(text, time_kind="elapsed")) == {"1": [8, 10, 12]}


def test_a_start_alone_does_not_make_times_of_day():
    text, start = row("10:00:00", "12:30:00"), at("2024-06-01T06:00")
    assert asked(text, start=start) == ["time_kind"]
    assert asked("Bib,Hut\n1,10:00:00", start=start) == ["time_kind"]
    for km, expected in ((12, [4, 6.5]), (84, [10, 12.5])):
        timing = read(text, start=start, point_km={"hut": km})
        assert (hours(timing), timing.problems[0].field) == ({"1": expected}, "time_kind")
    assert hours(read(text.replace("Hut", "Hut (84 km)"), start=start)) == {"1": [10, 12.5]}


@pytest.mark.parametrize(
    ("kind", "first_hours"), [(TimeKind.ELAPSED, 10), (TimeKind.CLOCK, 3)], ids=str
)
def test_the_spread_of_a_field_tells_times_of_day_from_elapsed_times(kind, first_hours):
    rng = np.random.default_rng(0)
    slowness = rng.uniform(0.8, 1.2, (60, 1)) ** [1, 1.25]  # a field stretches as it tires
    legs = slowness * rng.normal(1, 0.04, (60, 2)) * [first_hours, 2.5]
    shown = (legs.cumsum(axis=1) + 6 * (kind is TimeKind.CLOCK)) * HOUR
    rows = [
        ",".join([str(bib), *map(format_duration, own)]) for bib, own in enumerate(shown.tolist())
    ]
    timing = read("\n".join(["Bib,Hut,Finish", *rows]), start=at("2024-06-01T06:00"))
    assert timing.time_kind is kind


@pytest.mark.parametrize("runners", [3, 18, 60])
@pytest.mark.parametrize("points", [1, 2, 3, 25])
def test_a_simulated_race_is_never_taken_for_times_of_day(runners, points):
    plan = simulator.plan_race(1, runners=runners, points=points, trouble_share=0)
    timing = read_timing(simulator.timing_csv(plan).encode(), Answers(plan.start))
    assert timing.time_kind is TimeKind.ELAPSED


def test_times_of_day_after_a_long_night_are_asked_about():
    assert asked(row("07:10:00", "09:00:00"), start=at("2024-06-01T22:00")) == ["time_kind"]


def test_a_twelve_hour_clock_without_am_and_pm_is_not_taken_for_legs():
    text = "Bib,Start,Hut,Col,Lake,Finish\n1,6:00,9:00,11:30,1:15,4:30"
    assert hours(read(text)) == {"1": [0, 3, 5.5, 7.25, 10.5]}
    text, start = row("9:00", "11:30", "1:15", "4:30"), at("2024-06-01T06:00")
    assert asked(text, start=start) == ["time_kind"]
    assert hours(read(text, start=start, time_kind="clock")) == {"1": [3, 5.5, 7.25, 10.5]}


def test_it_reads_the_four_digits_of_a_radio_log():
    text = "Bib,Hut In,Hut Out,Finish\n1,0830,0845,0015"
    assert hours(read(text, start=at("2024-06-01T06:00"))) == {"1": [(2.5, 2.75), 18.25]}


def test_a_rank_after_a_time_is_passed_over():
    assert hours(read(row("1:30:00 (12)", "3:00:00 (9.)"))) == {"1": [1.5, 3]}


def test_a_total_shows_that_short_times_are_on_the_clock():
    timing = read("Bib,Start time,Hut,Finish,Total\n1,07:00,08:00,10:00,3:00:00")
    assert (timing.time_kind, hours(timing)) == (TimeKind.CLOCK, {"1": [1, 3]})


def test_bibs_and_times_alone_may_be_a_log_but_with_names_are_results():
    start = at("2024-06-01T06:00")
    assert asked("Bib,Time\n1,09:00:00", start=start) == ["time_kind"]
    assert hours(read("Bib,Name,Time\n1,Runner A,09:00:00", start=start)) == {"1": [9]}


def test_a_start_does_not_turn_elapsed_times_into_clock_times():
    text = row("1:00:00", "2:30:00", "4:00:00")
    assert hours(read(text, start=at("2024-06-01T06:00"))) == {"1": [1, 2.5, 4]}
    assert asked(text, start=at("2024-06-01T23:30")) == ["time_kind"]


@pytest.mark.parametrize(
    ("start", "cells", "expected"),
    [
        ("2024-03-30T22:00", ("23:00", "01:30", "03:30"), [1, 3.5, 4.5]),
        ("2024-10-26T22:00", ("23:00", "01:30", "03:30"), [1, 3.5, 6.5]),
        ("2024-10-26T22:00", ("23:00", "02:45", "02:15"), [1, 4.75, 5.25]),
        ("2024-10-26T20:00Z", ("2024-10-26 23:00", "2024-10-27 04:00"), [1, 7]),
    ],
)
def test_clock_times_cross_a_daylight_saving_change(start, cells, expected):
    assert hours(read(row(*cells), start=at(start), time_zone="Europe/Paris")) == {"1": expected}


def test_the_choice_within_the_repeated_hour_is_reported():
    timing = read(row("23:00", "02:30"), start=at("2024-10-26T22:00"), time_zone="Europe/Paris")
    assert "came twice" in timing.problems[0].sentence


def test_times_with_offsets_need_no_zone_unless_the_start_has_none():
    text = row("2024-10-27T02:30+02:00", "2024-10-27T02:30+01:00")
    assert hours(read(text, start=at("2024-10-26T22:00Z"))) == {"1": [2.5, 3.5]}
    assert asked(text, start=at("2024-10-27T00:00")) == ["time_zone"]


@pytest.mark.parametrize(
    "cells",
    [
        ("13/06/2024 22:00", "13/06/2024 23:00", "14/06/2024 02:00"),
        ("06/01/2024 22:00", "06/01/2024 23:00", "06/02/2024 02:00"),
        ("01/06/2024 22:00", "01/06/2024 23:00", "02/06/2024 02:00"),
        ("10:00 PM", "11:00 PM", "2:00 AM"),
        ("45444.916667", "45444.958333", "45445.083333"),
        ("1717279200", "1717282800", "1717293600"),
        ("22:00:00", "23:00:00", "02:00:00"),
    ],
)
def test_a_start_column_is_all_that_clock_times_need(cells):
    assert hours(read(f"Bib,Start,Hut,Finish\n1,{','.join(cells)}")) == {"1": [0, 1, 4]}


def test_it_asks_for_the_date_order_where_nothing_shows_it():
    text = "Bib,Start time,Finish\n1,01/06/2024 08:00,01/06/2024 12:00"
    assert asked(text) == ["date_order"]
    assert read(text, date_order="day_first").runners[0].start_at == at("2024-06-01T08:00")
    assert read(text, start=at("2024-01-06T08:00")).runners[0].start_at == at("2024-01-06T08:00")


@pytest.mark.parametrize(
    "cells",
    [("6/1 6:00 PM", "6/3 7:00 AM"), ("1/6 18:00", "3/6 07:00"), ("01.06. 18:00", "03.06. 07:00")],
)
def test_dates_without_a_year_are_in_that_of_the_start(cells):
    assert asked(row(*cells)) == ["start"]
    assert hours(read(row(*cells), start=at("2024-06-01T06:00"))) == {"1": [12, 49]}


def test_a_time_before_the_start_is_reported():
    timing = read(row("2024-06-01 05:00", "2024-06-01 09:00"), start=at("2024-06-01T06:00"))
    assert hours(timing) == {"1": [None, 3]}
    assert (timing.problems[0].row, timing.problems[0].column) == (2, 2)


def test_a_point_where_everyone_has_the_same_time_is_the_start():
    rows = [f"{bib},06:00:00,07:{bib}:00,09:{bib}:00" for bib in range(15, 30)]
    timing = read("\n".join(["doss,Village,Hut,Town", *rows]))
    assert (names(timing), hours(timing)["15"]) == (["Village", "Hut", "Town"], [0, 1.25, 3.25])


@pytest.mark.parametrize(
    ("first", "second"),
    [("08:00,10:00", "08:30,10:30"), ("1:00:00,3:00:00", "1:00:00,3:00:00")],
    ids=["clock", "elapsed"],
)
def test_times_count_from_each_runners_own_start(first, second):
    timing = read(f"Bib,Start time,Hut,Finish\n1,07:00,{first}\n2,07:30,{second}")
    assert hours(timing) == {"1": [1, 3], "2": [1, 3]}
    assert [runner.start_offset_seconds for runner in timing.runners] == [0, 1800]


def test_clock_times_need_the_start_of_every_wave():
    text = "Bib,Wave,Hut,Finish\n1,A,08:00,10:00\n2,B,08:30,10:30"
    (question,) = preview(text, start=at("2024-06-01T07:00")).questions
    assert (question.field, question.choices) == ("wave_starts", ("A", "B"))
    timing = read(text, wave_starts={"A": at("2024-06-01T07:00"), "B": at("2024-06-01T07:30")})
    assert hours(timing) == {"1": [1, 3], "2": [1, 3]}
    assert (timing.runners[1].wave, timing.runners[1].start_at) == ("B", at("2024-06-01T07:30"))


def test_a_start_offset_moves_a_runners_clock_times():
    text = "Bib,start_offset,Hut,Finish\n1,,08:00,10:00\n2,1800,08:30,10:30"
    assert hours(read(text, start=at("2024-06-01T07:00"))) == {"1": [1, 3], "2": [1, 3]}


def test_a_late_start_is_subtracted_from_times_since_the_gun():
    text = "Bib,Start,Finish\n1,0:00:00,3:00:00\n2,0:30:00,3:30:00"
    timing = read(text)
    assert (hours(timing)["2"], timing.problems[0].field) == ([0, 3], "elapsed_from")
    assert hours(read(text, elapsed_from="own_start"))["2"] == [0, 3.5]


def test_elapsed_times_that_lost_their_days_get_them_back():
    timing = read("Bib,Time,Hut,Col,Finish\n1,26:00:00,10:00:00,20:00:00,2:00:00")
    assert hours(timing) == {"1": [10, 20, 26]}


LEGS = "Bib,Hut,Col,Finish,Total\n1,1:00:00,2:00:00,3:00:00,6:00:00\n2,1:00:00,,4:00:00,5:00:00\n"


def test_legs_are_known_by_their_sum():
    timing = read(LEGS)
    assert (timing.time_kind, hours(timing)) == (TimeKind.LEG, {"1": [1, 3, 6], "2": [1, None, 5]})
    assert timing.runners[0].total_seconds == 6 * HOUR


@pytest.mark.parametrize("cell", ["2:OO:00", "", "12:00:00"])
def test_after_a_lost_leg_times_are_counted_back_from_the_total(cell):
    timing = read(f"{LEGS}3,1:00:00,{cell},3:00:00,6:00:00")
    assert hours(timing)["3"] == [1, None, 6]
    assert [(each.row, each.column) for each in timing.problems] == [(4, 3)] * bool(cell)


def test_a_lost_leg_is_never_counted_as_zero():
    timing = read(f"{LEGS}3,1:00:00,2:OO:00,3:00:00,")
    assert hours(timing)["3"] == [1, None, None]
    assert (timing.problems[-1].row, timing.problems[-1].column) == (4, 4)


def test_legs_without_a_total_are_known_by_a_short_last_leg_or_asked_about():
    assert hours(read(row("2:00:00", "3:00:00", "1:00:00"))) == {"1": [2, 5, 6]}
    text = row("2:00:00", "1:00:00", "4:00:00")
    assert asked(text) == ["time_kind"]
    assert hours(read(text, time_kind="leg")) == {"1": [2, 3, 7]}


def test_a_stray_column_among_elapsed_times_does_not_make_them_legs():
    text = "Bib,Hut,Nap,Col,Finish,Last year\n1,3:00:00,0:05:00,15:00:00,22:00:00,23:00:00"
    assert asked(text) == ["time_kind"]
    timing = read(text, columns={"Nap": "ignored", "Last year": "ignored"})
    assert hours(timing) == {"1": [3, 15, 22]}


def test_a_runners_start_is_on_its_weekday_even_the_day_after_the_gun():
    text = "Bib,Start,Finish\n1,Sun 10:00,Sun 18:00"
    assert hours(read(text, start=at("2024-06-01T06:00"))) == {"1": [0, 8]}


def test_answers_survive_json():
    answers = Answers(
        start=at("2024-06-01T06:00+02:00"),
        time_zone="Europe/Paris",
        wave_starts={"B": at("2024-06-01T06:30")},
        time_kind=TimeKind.CLOCK,
        columns={"Plate": "bib"},
        days_later=1,
    )
    assert Answers.from_json(answers.to_json()) == answers
    assert Answers.from_json("{}") == Answers()


@pytest.mark.parametrize(
    "answer", [{"time_zone": "Paris"}, {"time_kind": "fast"}, {"columns": {"A": "shoe"}}]
)
def test_an_impossible_answer_is_refused(answer):
    with pytest.raises(InputError):
        Answers(**answer)
