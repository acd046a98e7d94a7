"""Which tracks are passages, on boxes that are written down rather than detected."""

import io
from dataclasses import replace

import numpy as np
import pytest

from ml.errors import InputError
from ml.scanning.parts import Part, part_bytes, part_from_bytes
from ml.scanning.passing import find_passages
from ml.scanning.rules import Rules, checked_rules
from ml.scanning.untangling import untangled
from ml.tracking.appearance import unit
from ml.tracking.bytetrack import Detections, bytetrack
from ml.tracking.tracks import Track

SIZE = (400, 225)


def track(start, stop, x_at, height_at=lambda _: 80, wears=0, feet=200):
    frames = np.arange(round(start * 25), round(stop * 25), 3)
    x, height = (np.array([at(f / 25) for f in frames], float) for at in (x_at, height_at))
    boxes = np.c_[x - height / 5, feet - height, x + height / 5, np.full(len(x), feet)]
    colours = unit(np.random.default_rng(wears).random(60) ** 6)
    return Track(frames, frames / 25, boxes, np.full(len(x), 0.9), colours)


def crossing(middle, speed=100, **options):
    reach = 190 / abs(speed)
    return track(middle - reach, middle + reach, lambda t: 200 + speed * (t - middle), **options)


def found(tracks, rules=None, file_seconds=(60,)):
    """Each file is one part, which holds what it saw of each track."""
    stops = np.cumsum(file_seconds) * 25
    files = [range(stop - s * 25, stop) for s, stop in zip(file_seconds, stops, strict=True)]
    parts = []
    for frames in files:
        cuts = (each.cut(frames.start, frames.stop).shifted(-frames.start) for each in tracks)
        pieces = [piece for piece in cuts if len(piece.frames) > 1]
        part = Part(0, SIZE, pieces, np.tile([0.0, 0, 1], (len(frames), 1)), [])
        parts.append((frames.start, part_from_bytes(part_bytes(part))))
    return sorted(find_passages(parts, files, rules or Rules()), key=lambda each: each.seconds)


def instants(*arguments, **options):
    return [round(each.seconds, 1) for each in found(*arguments, **options)]


def test_people_side_by_side_pass_where_they_are_nearest():
    abreast = [crossing(10), crossing(10, wears=1, feet=170), crossing(30, -150, wears=2)]
    assert instants(abreast) == [10, 10, 30]


def test_people_who_stand_or_pace_about_are_not_passages():
    standing = track(0, 60, lambda t: 100 + 5 * np.sin(t))
    pacing = track(0, 60, lambda t: 220 + 90 * np.sin(t / 4), wears=1)
    assert found([standing, pacing]) == []


def test_a_runner_who_is_hidden_for_long_while_coming_nearer_is_one_passage():
    def height(t):
        return 400 / (12 - t)

    def piece(start, stop):
        return track(start, stop, lambda t: 200 + height(t) * (t - 7) / 3, height)

    (one,) = found([piece(0, 4), piece(8, 9.6)])
    assert (one.start_seconds, one.seconds) == pytest.approx((0, 9.5), abs=0.2)


def test_a_runner_who_crosses_the_join_is_one_passage_with_a_window_in_one_file():
    (one,) = found([crossing(30.5)], file_seconds=(30, 30))
    assert one.seconds == pytest.approx(30.5, abs=0.1)
    assert one.start_seconds < 29
    assert one.start_frame >= 750


def test_hours_of_files_lose_and_double_nobody():
    times = list(range(58, 1500, 61))
    marshal = track(0, 1500, lambda _: 60, wears=999, feet=120)
    runners = [crossing(seconds, wears=seconds) for seconds in times]
    assert instants([marshal, *runners], file_seconds=[60] * 25) == times


def test_windows_are_one_to_seven_seconds():
    slow, fast = found([crossing(10, 35), crossing(40, 600, wears=1)])
    assert (len(slow.boxes), len(fast.boxes)) == (175, 25)


def test_a_line_sets_the_instant_and_the_direction():
    both = [crossing(10), crossing(30, -100, wears=1)]
    upward = (0.75, 1, 0.75, 0.5)
    assert instants(both, Rules(upward)) == [11]
    assert instants(both, Rules(upward, both_ways=True)) == [11, 29]
    assert instants(both, Rules((0.75, 0.5, 0.75, 0))) == []


def test_an_ignored_area_goes_by_feet():
    road, trail = crossing(10, feet=120), crossing(30, wears=1)
    assert instants([road, trail], checked_rules({"ignored": [[1, 0.7, 0, 0]]})) == [30]


@pytest.mark.parametrize(
    "drawn", [[], {"line": [0, 0, 2, 1]}, {"line": [0.5] * 4}, {"ignored": [[1]]}, {"line": "x"}]
)
def test_rules_that_are_not_shapes_are_refused(drawn):
    with pytest.raises(InputError):
        checked_rules(drawn)


def test_someone_who_shows_for_a_quarter_of_a_second_as_they_leave_is_a_passage():
    glimpse = track(10, 10.3, lambda t: 340 + 200 * (t - 10))
    leaning_in = track(20, 21, lambda t: 410 - 20 * np.sin(np.pi * (t - 20)), wears=1)
    assert instants([glimpse, leaning_in]) == [pytest.approx(10.1, abs=0.15)]


def test_a_close_runner_whom_the_side_cuts_is_one_passage_though_the_tracker_lost_them():
    def piece(start, stop):
        return track(start, stop, lambda t: 200 + 100 * t, lambda _: 190, feet=220)

    (one,) = found([piece(0, 1.7), piece(1.8, 2.3)])
    assert one.end_seconds > 2.1


def test_a_rider_is_a_cyclist_and_a_runner_who_passes_a_bicycle_is_not():
    rider, runner = replace(crossing(10), bicycle_score=0.6), crossing(30, wears=1)
    pieces = [runner.cut(0, 740), replace(runner.cut(740, 750), bicycle_score=0.8)]
    passages = found([rider, *pieces, runner.cut(750, 999)])
    assert [each.is_cyclist for each in passages] == [True, False]


def test_a_part_that_was_stored_without_bicycles_still_opens():
    stored = part_bytes(Part(0, SIZE, [crossing(10)], np.zeros((1, 3)), []))
    arrays, file = dict(np.load(io.BytesIO(stored))), io.BytesIO()
    del arrays["bicycles"]
    np.savez(file, **arrays)
    (piece,) = part_from_bytes(file.getvalue()).pieces
    assert np.array_equal(piece.boxes, crossing(10).boxes)
    assert piece.bicycle_score == 0


@pytest.mark.parametrize("speed_mps", [1.2, 2, 3.5])
@pytest.mark.parametrize("aside_m", [0, 0.3, 1])
def test_like_runners_in_single_file_who_show_only_in_turn_are_a_passage_each(speed_mps, aside_m):
    """Each hides the next until their feet leave the picture, 1.4 s apart."""
    looks, due = [], np.array([6, 7.4, 8.8])
    for frame in range(0, 220, 3):
        away_m = 4 + speed_mps * (due[due >= frame / 25][0] - frame / 25)
        box = 400 / away_m * np.array([aside_m - 0.3, -0.7, aside_m + 0.3, 1]) + (200, 130) * 2
        looks.append(
            Detections(frame, frame / 25, 400, np.r_[box, 0.9][None], unit(np.ones((1, 9))))
        )
    assert instants(untangled(bytetrack(looks, 0.45), looks)) == pytest.approx(due, abs=0.2)


def test_a_lone_runner_whose_colours_change_under_the_floodlight_is_one_passage():
    runner = crossing(10)
    lit = replace(runner, colours=unit(runner.colours + 2 * crossing(10, wears=1).colours))
    assert 0.5 < runner.colours @ lit.colours < 0.72
    assert len(found([runner.cut(0, 260), lit.cut(260, 999)])) == 1


def test_a_marshal_whose_last_faint_boxes_slide_onto_the_distance_is_not_a_passage():
    def shrunk(t):
        return np.interp(t, [6, 7.2], [0, 60])

    marshal = track(0, 7.2, lambda _: 100, lambda t: 90 - shrunk(t))
    assert len(found([marshal])) == 1
    assert found([replace(marshal, scores=np.where(marshal.seconds > 6.2, 0.3, 0.9))]) == []
