from dataclasses import replace

import numpy as np
import pytest

from ml.encoders import gait
from ml.regression.next_leg import next_leg
from ml.regression.watch import RUNNING, SPEED, Clips, compare

WALK, RUN = np.array([115, 0.02, 0.8, 0.9, 0]), np.array([170, 0.05, 1.4, 0.9, 1])
STRUGGLE = np.array([88, 0.01, 0.48, 0.9, 0])


def field(runners, points=1, running_share=0.4, seed=0):
    """A row for each runner at the first point, then at the second, and so on."""
    rng, count = np.random.default_rng(seed), runners * points
    gaits = np.where(rng.random((count, 1)) < running_share, RUN, WALK)
    gaits[:, [gait.CADENCE, gait.SPEED]] *= rng.lognormal(0, [0.03, 0.06], (count, 2))
    views, who = np.divmod(np.arange(count), runners)
    return Clips(who, views, views, 60.0 * who + 7200 * views, gaits)


def listed(clips):
    return np.flatnonzero(compare(clips).is_listed).tolist()


@pytest.mark.parametrize("running_share", [0, 0.4, 1])
def test_a_struggling_walker_is_listed_and_an_ordinary_one_is_not(running_share):
    clips = field(20, running_share=running_share)
    clips.gaits[[3, 4]] = STRUGGLE, WALK
    assert listed(clips) == [3]
    assert compare(clips).ratios[3, SPEED] == pytest.approx(0.6, abs=0.05)


@pytest.mark.parametrize("running_share", [0, 0.4, 1])
def test_a_jog_is_listed_only_if_it_is_slower_than_the_walkers(running_share):
    clips = field(40, running_share=running_share)
    clips.gaits[[3, 4, 5]] = [[150, 0.04, speed, 0.9, 1] for speed in (0.86, 0.55, 0)]
    clips.gaits[5, gait.CADENCE] = 135
    assert listed(clips) == [4]


def test_what_is_usual_is_marked_as_assumed_where_hardly_anyone_moves_alike():
    clips = field(20, points=2, running_share=1)
    clips.gaits[[0, 1, 20, 21, 22]] = WALK
    assert np.flatnonzero(compare(clips).is_assumed).tolist() == [0, 1]


def test_a_steep_place_or_a_hot_hour_slows_everyone_and_lists_nobody():
    clips = field(200, points=2)
    is_hard = (clips.views == 1) | (clips.people > 120)
    clips.gaits[is_hard] *= STRUGGLE / np.r_[WALK[:-1], 1] + [0, 0, 0, 0, 1]
    assert not set(listed(clips)) - set(range(115, 130))
    clips.gaits[50] = STRUGGLE
    assert 50 in listed(clips)


def test_the_last_clip_tells_a_slow_walker_from_one_who_has_slowed():
    clips = field(40, points=2, running_share=0)
    clips.gaits[[0, 1]] = WALK * [[0.93, 1, 0.9, 1, 1], [1.07, 1, 1.1, 1, 1]]
    clips.gaits[[40, 41]] = WALK * [0.93, 1, 0.79, 1, 1]
    assert listed(clips) == [41]
    assert compare(clips).earlier[[0, 41]].tolist() == [-1, 1]


def test_trouble_that_goes_on_stays_listed():
    clips = field(20, points=2)
    clips.gaits[[3, 23]] = STRUGGLE
    assert listed(clips) == [3, 23]


def test_what_is_unclear_counts_for_nothing_and_the_other_measure_still_does():
    clips = field(20)
    clips.gaits[:3] = STRUGGLE
    clips.gaits[[0, 2], gait.RHYTHM], clips.gaits[[1, 2], gait.SPEED] = 0.1, 0
    assert listed(clips) == [0, 1]
    assert np.isnan(compare(clips).own[2]).all()


def test_few_clips_or_clips_from_nowhere_are_not_compared_but_untimed_ones_are():
    few, many = field(5), field(50)
    few.gaits[0] = many.gaits[0] = STRUGGLE
    assert listed(few) == listed(field(0)) == listed(replace(many, views=many.views - 1)) == []
    assert np.isnan(compare(few).usual).all()
    assert listed(replace(many, clock_seconds=np.full(50, np.nan))) == [0]
    assert compare(many).usual[:, RUNNING] == pytest.approx(0.4, abs=0.2)


def test_the_way_up_and_the_way_back_down_past_one_camera_are_compared_apart():
    clips = field(40, points=2, running_share=0)
    clips = replace(clips, views=0 * clips.views, clock_seconds=np.r_[0:400:10, 3:43] * 60.0)
    clips.gaits[:40] *= STRUGGLE / np.r_[WALK[:-1], 1]
    clips.gaits[45] = STRUGGLE
    assert listed(clips) == [45]


def test_laps_with_few_runners_left_are_compared_together():
    clips = field(3, points=5, running_share=0)
    clips.gaits[13] = STRUGGLE
    assert listed(replace(clips, views=0 * clips.views)) == [13]


def test_the_last_clip_is_from_an_earlier_point_and_not_from_a_second_camera():
    clips = replace(field(2, points=4), points=np.repeat([-1, 0, 1, 1], 2))
    assert compare(clips).earlier.tolist() == [-1, -1, -1, -1, 2, 3, 2, 3]


def verdict(seed, runners=40, troubled=(), slowdown=1.0):
    clips, rng = field(runners, points=3, seed=seed), np.random.default_rng(seed + 1)
    legs = np.outer(rng.uniform(8, 13, runners), [3600, 900, 900])
    # The fast run more, which their splits have said already.
    clips.gaits[np.tile(legs[:, 0] < 9.5 * 3600, 3)] = RUN
    legs[:, 1:] *= rng.lognormal(0, 0.07, (runners, 2))
    clips.gaits[list(troubled)] = STRUGGLE
    legs[list(troubled), 1] *= slowdown
    return next_leg(legs.cumsum(1), clips.people, clips.points, compare(clips))


def test_the_video_adds_to_the_splits_only_if_those_who_struggle_then_slow():
    found = verdict(0, troubled=range(4), slowdown=1.5)
    assert (found.verdict, found.legs, found.listed_legs) == ("adds", 80, 4)
    assert found.listed_ratio == pytest.approx(1.5, abs=0.15)
    assert verdict(0, troubled=range(4)).verdict == "adds_nothing"
    assert {verdict(seed).verdict for seed in range(20)} == {"adds_nothing"}
    assert verdict(0, runners=9).verdict == "too_few"
