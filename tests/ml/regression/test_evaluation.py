from dataclasses import replace

import numpy as np
import pytest

from ml.encoders import gait
from ml.regression import baselines, race_model
from ml.regression.baselines import point_median
from ml.regression.evaluation import errors, lead
from ml.regression.labels import Labels, target_scaling, with_previous_splits
from ml.regression.protocols import folds_of
from ml.regression.verdict import assess, rivals_of, worded
from tests.ml.regression.races import CONFIG, WIDTH, race_labels, race_vectors, steady_gait

LABELS = race_labels()


def report(vectors, labels=LABELS, **options):
    evaluation = race_model.train(vectors, labels, CONFIG, **options).evaluation
    return evaluation["protocols"][evaluation["protocol"]]


def judgement(predicted, background):
    rivals = rivals_of("by_runner", LABELS, [folds_of("by_runner", LABELS)], predicted, background)
    return assess("by_runner", LABELS, predicted, rivals)


@pytest.mark.parametrize("protocol", ["by_runner", "paper", "by_point"])
def test_each_clip_is_tested_once(protocol):
    folds = folds_of(protocol, LABELS)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(LABELS)))
    shared = {
        name: any(set(values[train]) & set(values[test]) for train, test in folds)
        for name, values in (("runner", LABELS.runners), ("point", LABELS.points))
    }
    assert shared == {"runner": protocol != "by_runner", "point": protocol != "by_point"}


def test_forward_folds_follow_the_clock_and_not_the_crt():
    waves = 7200.0 * (LABELS.runners.astype(int) % 2)
    labels = replace(LABELS, crt_seconds=LABELS.crt_seconds.round(-3), wave_seconds=waves)
    for train, test in folds_of("forward", labels):
        assert labels.clock_seconds[train].max() < labels.clock_seconds[test].min()


def test_the_target_is_divided_by_the_greatest_time_and_not_the_range():
    scaling = target_scaling(Labels(np.arange(4), np.array([0, 0, 1, 1]), np.array([8, 10, 9, 20])))
    assert scaling.scaled(np.array([8, 18])).tolist() == [0, 0.5]


def test_the_baselines_use_the_training_clips_alone():
    seconds = np.array([10.0, 20, 30, 66, 100, 500])
    labels = with_previous_splits(Labels(np.repeat([1, 2, 3], 2), np.tile([0, 1], 3), seconds))
    fold = [(np.arange(4), np.array([4, 5]))]
    assert baselines.overall_median(labels, fold)[4:].tolist() == [25, 25]
    assert baselines.point_median(labels, fold)[4:].tolist() == [20, 43]
    assert baselines.previous_split(labels, fold)[4:] == pytest.approx([np.nan, 210], nan_ok=True)


def test_quartiles_are_given_alone_and_cumulative():
    labels = Labels(np.arange(8), np.zeros(8), 600.0 * np.arange(1, 9))
    scores = errors(labels, labels.crt_seconds + 60 * np.repeat([1, 3, 5, 7], 2))
    assert [q["mae_minutes"] for q in scores["quartiles"]] == [1, 3, 5, 7]
    assert [q["cumulative"]["mae_minutes"] for q in scores["quartiles"]] == [1, 2, 3, 4]
    assert scores["mae"] == 240 / 4800


def test_more_clips_of_the_same_runners_do_not_narrow_an_interval():
    predicted = LABELS.crt_seconds + np.random.default_rng(0).normal(0, 900, len(LABELS))
    thrice = np.tile(np.arange(len(LABELS)), 3)
    once = errors(LABELS, predicted)["interval_minutes"]
    assert errors(LABELS[thrice], predicted[thrice])["interval_minutes"] == pytest.approx(once)


def test_a_large_field_in_finishing_order_has_the_interval_of_its_runners():
    misses_seconds, runners = np.linspace(0, 3600, 5000), np.tile(np.arange(5000), 2)
    labels = Labels(runners, np.zeros(10_000), 1000.0 + runners)
    low, high = errors(labels, labels.crt_seconds + misses_seconds[runners])["interval_minutes"]
    standard_error_minutes = misses_seconds.std() / 5000**0.5 / 60
    assert high - low == pytest.approx(2 * 1.96 * standard_error_minutes, rel=0.1)


def test_the_paired_test_seldom_tells_two_equal_models_apart():
    noises = np.random.default_rng(0).normal(0, 900, (200, 2, len(LABELS)))
    assert np.mean([lead(LABELS, *(LABELS.crt_seconds + n))["clear"] for n in noises]) < 0.06


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ({"fatigue": 0.5}, "runner"),
        ({"daylight": 0.5}, "scenery"),
        ({"identity": 3}, "nothing"),
        ({}, "nothing"),
    ],
)
def test_the_verdict_names_what_the_model_reads(source, kind):
    assert report(race_vectors(LABELS, **source))["verdict"]["kind"] == kind


@pytest.mark.parametrize(("slowing", "kind"), [(0, "scenery"), (1, "both")])
def test_a_tiring_gait_is_not_put_down_to_the_light(slowing, kind):
    gaits = np.array([steady_gait(seed) for seed in range(len(LABELS))])
    gaits[:, gait.CADENCE] -= slowing * LABELS.crt_seconds / 3600
    assert report(race_vectors(LABELS, daylight=0.5) | {"gait": gaits})["verdict"]["kind"] == kind


def test_the_verdict_says_when_it_cannot_tell():
    vectors = race_vectors(LABELS, fatigue=0.5)
    few = race_labels(runners=8)
    assert report(race_vectors(few, fatigue=0.5), few)["verdict"]["kind"] == "too_few"
    vectors[f"bg_rgb_{WIDTH}"][:3] = np.nan
    assert report(vectors)["verdict"]["kind"] == "runner"
    vectors[f"bg_rgb_{WIDTH}"][:30] = np.nan
    assert report(vectors)["verdict"]["kind"] == "no_control"


def test_a_large_lead_that_could_be_chance_is_not_called_scenery():
    predicted = LABELS.crt_seconds + 600
    background = predicted + 6000 * np.isin(LABELS.runners, np.unique(LABELS.runners)[:2])
    judged = judgement(predicted, background)
    assert judged["leads"]["background_over_median"]["clear"]
    assert judged["verdict"]["kind"] == "unclear"


def missing_by(minutes, seed):
    signs = np.random.default_rng(seed).choice([-1, 1], len(LABELS))
    return LABELS.crt_seconds + 60 * minutes * signs


@pytest.mark.parametrize(
    ("scenery_minutes", "words"),
    [
        (10, "The scenery alone does clearly better"),
        (29, "The scenery alone does about as well"),
        (31, "The scenery alone does about as well"),
        (45, "The scenery alone does clearly worse"),
    ],
)
def test_the_verdict_says_how_the_scenery_compares(scenery_minutes, words):
    text = judgement(missing_by(30, 0), missing_by(scenery_minutes, 1))["verdict"]["text"]
    assert text.startswith("Off by 30 minutes") and words in text


@pytest.mark.parametrize(
    ("times_the_medians", "words"),
    [(3, "does clearly better"), (1.05, "does about as well"), (0.95, "does about as well")],
)
def test_the_verdict_says_how_guessing_compares(times_the_medians, words):
    median = point_median(LABELS, folds_of("by_runner", LABELS))
    predicted = LABELS.crt_seconds + times_the_medians * (median - LABELS.crt_seconds)
    assert f"Guessing the usual time {words}" in judgement(predicted, None)["verdict"]["text"]


@pytest.mark.parametrize(
    ("minutes", "words"), [(20, "lead could be chance"), (-20, "does better on these clips")]
)
def test_a_large_gap_that_could_be_chance_is_not_called_a_tie(minutes, words):
    leads = {"model_over_median": {"minutes": minutes, "interval_minutes": [-50, 50]}}
    assert words in worded("nothing", leads, 60)["finding"]


def test_intervals_hold_on_new_runners_and_only_strange_clips_are_marked():
    known, new = race_labels(1, 100), race_labels(2, 200)
    arrays = race_model.train(race_vectors(known, fatigue=0.5), known, CONFIG).arrays
    said = race_model.predict(
        arrays, race_vectors(new, fatigue=0.5, seed=1), new.points, new.previous
    )
    assert 0.75 <= np.mean(np.abs(said.video - new.crt_seconds) <= said.video_margin) <= 0.85
    assert said.out_of_range.mean() < 0.02
    timed = np.isfinite(said.combined)
    misses = np.abs(said.combined - new.crt_seconds)[timed]
    assert np.array_equal(timed, new.points > 0)
    assert 0.72 <= np.mean(misses <= said.combined_margin[timed]) <= 0.88
    assert misses.mean() < np.abs(said.video - new.crt_seconds)[timed].mean()
    strange = race_vectors(new, fatigue=0.5, identity=2)
    assert race_model.predict(arrays, strange, new.points, new.previous).out_of_range.mean() > 0.95


@pytest.mark.parametrize("daylight", [0, 0.1, 0.5])
def test_live_intervals_hold_however_little_the_model_reads(daylight):
    labels = race_labels(runners=50)
    assert report(race_vectors(labels, daylight=daylight), labels, live=True)["coverage"] >= 0.7
