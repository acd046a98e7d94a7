import numpy as np

from ml.tracking.trails import covered, difference, later


def crossing(start_seconds, end_seconds, leftward=False):
    """Someone who takes from 0 to 10 s to cross the picture, seen for part of that."""
    seconds = np.arange(start_seconds, end_seconds, 0.2)
    left = 0.09 * (10 - seconds if leftward else seconds)
    return np.c_[seconds, left, 0.3 + 0 * left, left + 0.1, 0.7 + 0 * left]


def test_a_part_of_a_trail_or_one_instant_is_the_same_person():
    whole = crossing(0, 10)
    assert difference(whole, crossing(0.1, 4)) < 0.01
    assert difference(whole[20:21], whole) == 0


def test_someone_just_behind_or_coming_the_other_way_is_another():
    whole = crossing(0, 10)
    assert difference(whole, later(whole, 0.5)) is None
    assert difference(whole, crossing(0, 10, leftward=True)) is None
    assert difference(crossing(0, 4), crossing(6, 10)) is None


def test_a_person_is_covered_while_in_view_and_the_frame_is_not_altered():
    rgb, trail = np.full((100, 100, 3), 255, np.uint8), crossing(0, 10)
    shown = covered(rgb, 5, [trail])
    assert (shown[30:70, 45:55] == 128).all() and (shown[:, :40] == 255).all()
    assert (rgb == 255).all() and (covered(rgb, 12, [trail]) == 255).all()


def test_the_cover_keeps_up_with_someone_who_runs_on_after_their_trail_ends():
    shown = covered(np.full((100, 100, 3), 255, np.uint8), 5.6, [crossing(0, 5)])
    assert (shown[30:70, 44:60] == 128).all()
