import numpy as np
import pytest

from ml.route.gpx import read_gpx
from ml.route.joining import course_line
from ml.route.placing import Course, place, runs_backwards
from tests.ml.route.drawn import circle, gpx, hill, track, waypoint
from tests.ml.timing.samples import preview
from tests.shared_data import shared

HILL, CIRCLE = hill(), circle()


def arguments(content, points, altitudes_m=np.nan):
    drawing = read_gpx(content)
    course = Course(list(points), np.array(list(points.values()), float), altitudes_m, True)
    return course_line(drawing, course.finish_km), drawing.waypoints, course


def route_km(content, points):
    return pytest.approx(place(*arguments(content, points)).route_km, abs=0.1, nan_ok=True)


def test_the_organisers_distances_are_stretched_to_the_line():
    points = {"Hut": 11, "Ridge": None, "Finish": 44}
    assert route_km(gpx(track(HILL)), points) == [10, np.nan, 40]


def test_a_line_of_another_length_places_nothing():
    assert place(*arguments(gpx(track(HILL)), {"Hut": 30, "Finish": 64})) is None


def test_a_waypoint_places_the_point_of_its_name_and_gives_it_a_distance():
    content = gpx(waypoint("CP1 Pine Ridge", (0.1, 12)), waypoint("hut", (0, 30)), track(HILL))
    placing = place(*arguments(content, {"Pine Ridge": None, "Hut": None, "Finish": None}))
    assert placing.km == pytest.approx([12, 30, 40], abs=0.1)


def test_a_waypoint_far_from_its_points_distance_is_another_place():
    content = gpx(waypoint("Hut", (0, 30)), track(HILL))
    assert route_km(content, {"Hut": 10, "Finish": 40}) == [10, 40]


def test_out_and_back_passes_a_waypoint_twice():
    content = gpx(waypoint("Hut", (0, 5)), track(np.r_[HILL[:201], HILL[:200][::-1]]))
    assert route_km(content, {"Hut": None, "Hut (lap 2)": None, "Finish": None}) == [5, 35, 40]


@pytest.mark.parametrize("finish_km", [60, None])
def test_a_loop_is_run_as_often_as_the_race_needs(finish_km):
    content = gpx(waypoint("Hut", CIRCLE[100]), track(CIRCLE))
    points = dict.fromkeys(["Hut", "Hut (lap 2)", "Hut (lap 3)"]) | {"Finish": finish_km}
    assert route_km(content, points) == [5, 25, 45, 60]
    assert place(*arguments(content, points)).line.climb_m[-1] == pytest.approx(900, abs=40)


@pytest.mark.parametrize("shape", [HILL, CIRCLE])
def test_waypoints_show_the_direction(shape):
    marks = waypoint("Hut", shape[100]), waypoint("Ridge", shape[250])
    points = dict.fromkeys(["Hut", "Ridge", "Finish"])
    files = [gpx(*marks, track(shape)), gpx(*marks, track(shape[::-1])), gpx(track(shape))]
    assert [runs_backwards(*arguments(each, points)) for each in files] == [False, True, None]


def test_a_real_course_agrees_with_its_timers_list_which_shows_the_direction():
    listed = preview(shared("races/mascareignes_2025_course.csv").read_bytes()).points
    altitudes_m = np.array([point.altitude_m for point in listed])
    content = shared("races/mascareignes_2025.gpx").read_bytes()
    line, *rest = arguments(content, {point.name: point.km for point in listed}, altitudes_m)
    drawn_m = line.at(place(line, *rest).route_km, line.altitude_m)
    assert np.median(abs(drawn_m - altitudes_m)) < 40
    assert line.climb_m[-1] == pytest.approx(listed[-1].climb_m, rel=0.05)
    assert [runs_backwards(each, *rest) for each in (line, line.reversed())] == [False, True]
