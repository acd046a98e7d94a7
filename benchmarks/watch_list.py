"""The gait, the watch list and the next-leg test on simulated races, against their truth."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.support import gaits
from ml import simulator
from ml.encoders import gait
from ml.regression import watch
from ml.regression.next_leg import next_leg
from ml.simulator.field import PlannedPass

CPU_MINUTES = 7
_UNFILMED_SEEDS = range(3000, 3200)

Measure = Callable[[simulator.SimulatedRace, PlannedPass], np.ndarray]


def _true_gait(race: simulator.SimulatedRace, passage: PlannedPass) -> np.ndarray:
    own, height_m = passage.gait, race.runner(passage.bib).look.height_m
    lengths = own.bounce_m / height_m, own.speed_mps / height_m
    return np.array([own.cadence_spm, *lengths, 1, own.is_running])


def _watched(race: simulator.SimulatedRace, measure: Measure) -> Counter[str]:
    bibs, names = [each.bib for each in race.runners], [each.name for each in race.points]
    passages = sorted(race.passages, key=lambda passage: names.index(passage.point))
    runners, points, seconds, in_trouble = np.array(
        [(bibs.index(p.bib), names.index(p.point), p.crt_seconds, p.in_trouble) for p in passages]
    ).T
    vectors = np.array([measure(race, passage) for passage in passages])
    comparison = watch.compare(watch.Clips(runners, points, points, seconds, vectors))
    reached_seconds = np.full((len(bibs), len(names)), np.nan)
    reached_seconds[runners, points] = seconds
    troubled = set(runners[in_trouble == 1])
    return Counter(
        {
            "in_trouble": len(troubled),
            "of_them_listed": len(set(runners[comparison.is_listed & (in_trouble == 1)])),
            "others": len(bibs) - len(troubled),
            "of_those_listed": len(set(runners[comparison.is_listed]) - troubled),
            next_leg(reached_seconds, runners, points, comparison).verdict: 1,
        }
    )


def _totals(races: list[simulator.SimulatedRace], measure: Measure) -> dict[str, int]:
    totals = Counter[str]()
    for race in races:
        totals.update(_watched(race, measure))
    return dict(totals)


def _accuracy(pairs: list[tuple[np.ndarray, np.ndarray]]) -> dict[str, Any]:
    found, true = (gait.shown(rows) for rows in zip(*pairs, strict=True))
    cadence_misses_spm = np.abs(found - true)[:, watch.CADENCE]
    speed_misses = np.abs(found[:, watch.SPEED] / true[:, watch.SPEED] - 1)
    return {
        "clips": len(found),
        "cadence_shown": int(np.isfinite(cadence_misses_spm).sum()),
        "within_3_spm": int((cadence_misses_spm <= 3).sum()),
        "run_or_walk_right": int((found == true)[:, watch.RUNNING].sum()),
        "speed_shown": int(np.isfinite(speed_misses).sum()),
        "median_speed_error": round(float(np.nanmedian(speed_misses)), 3),
    }


def run() -> dict[str, Any]:
    # Without trouble a race has the same field, and most of the same clips.
    races, calm = gaits.untuned_races(), gaits.untuned_races(trouble_share=0)
    by_passage = {passage: race for race in races + calm for passage in race.passages}
    vectors = {passage: gaits.filmed(race, passage).gait for passage, race in by_passage.items()}
    results: dict[str, Any] = {"simulated": True}
    for name, is_running in (("running", True), ("walking", False)):
        clips = [(r, p) for r in races for p in r.passages if p.gait.is_running == is_running]
        results[name] = _accuracy([(vectors[p], _true_gait(r, p)) for r, p in clips])
    for name, own, share in (("trouble", races, 0.1), ("calm", calm, 0)):
        results[name] = _totals(own, lambda _, passage: vectors[passage])
        planned = [simulator.plan_race(s, runners=60, trouble_share=share) for s in _UNFILMED_SEEDS]
        results[f"{name}_by_the_true_gait"] = _totals(planned, _true_gait)
    # Each further clip is another chance to be listed for nothing.
    for points in (8, 16):
        planned = [simulator.plan_race(s, runners=60, points=points) for s in _UNFILMED_SEEDS[:40]]
        results[f"{points}_points_by_the_true_gait"] = _totals(planned, _true_gait)
    return results
