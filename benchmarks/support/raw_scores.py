"""The passages that were found in a simulated recording, against its truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from ml.bibs.reading import Reading
from ml.matching.clock import estimate_offset
from ml.matching.evidence import Seen, Visit
from ml.matching.joint import match
from ml.simulator.camera import HEIGHT_PX, WIDTH_PX
from ml.simulator.long_take import crossing_boxes
from ml.simulator.recording import Crossing, RawRecording
from ml.tracking.passages import Passage
from ml.tracking.tracks import overlaps


@dataclass(frozen=True)
class Found:
    seconds: float
    # The seconds of each view, and its box as shares of the frame.
    views: Sequence[tuple[float, ArrayLike]]
    # The bib and the lap that it was matched to without review.
    named: tuple[str, int] | None
    is_cyclist: bool = False


def score(recording: RawRecording, found: Sequence[Found], offset_seconds: float) -> dict[str, Any]:
    """`offset_seconds` is what matching adds to the camera's clock."""
    truth = identified(recording, found)
    visits = {row: (each.runner.bib, each.lap) for row, each in truth.items()}
    named = {row: each.named for row, each in enumerate(found) if each.named}
    wrong = sum(visits.get(row) != visit for row, visit in named.items())
    errors = np.array([found[row].seconds - each.seconds for row, each in truth.items()])
    # The mat drops each fraction, so a clock that is set by it runs half a second behind.
    clock_errors = errors + recording.clock_error_seconds + offset_seconds
    people = len(recording.crossings)
    runners = sum(bool(crossing.runner.bib) for crossing in recording.crossings)
    cyclists = [row for row, each in truth.items() if each.runner.look.bicycle]
    return {
        "people": people,
        "cyclists": sum(bool(crossing.runner.look.bicycle) for crossing in recording.crossings),
        "cyclists_found": len(cyclists),
        "cyclists_told": sum(found[row].is_cyclist for row in cyclists),
        "cyclists_named": sum(row in named for row in cyclists),
        "runners_found": sum(bool(each.runner.bib) for each in truth.values()),
        "runner_passages": runners,
        "found_share": len(truth) / people,
        "extra_share": (len(found) - len(truth)) / people,
        "automatic_share": len(named) / runners,
        "wrong_share": wrong / max(1, len(named)),
        "clock_error_seconds": recording.clock_error_seconds,
        "estimated_offset_seconds": round(offset_seconds, 2),
        "median_time_error_seconds": round(float(np.median(abs(errors))), 2),
        "largest_time_error_seconds": round(float(abs(errors).max()), 2),
        "largest_time_error_by_set_clock_seconds": round(float(abs(clock_errors).max()), 2),
    }


def matched_scores(plan: RawRecording, found: Sequence[tuple[Passage, Reading]]) -> dict[str, Any]:
    """Match as the site does, from the mat's whole seconds alone."""
    runners = [crossing for crossing in plan.crossings if crossing.runner.bib]
    visits = [
        Visit(int(c.runner.bib), c.runner.bib, np.nan if c.mat_missed else c.mat_seconds)
        for c in runners
    ]
    ahead = plan.clock_error_seconds
    seen = [
        Seen(p.seconds + ahead, False, read.confidences, p.colours, is_cyclist=p.is_cyclist)
        for p, read in found
    ]
    estimate = estimate_offset(seen, visits)
    assert estimate, "enough bibs are read to set the clock"
    offset = estimate.seconds
    seen = [replace(one, seconds=one.seconds + offset, clock_is_set=True) for one in seen]
    names: dict[int | None, tuple[str, int]] = {
        index: (each.runner.bib, each.lap) for index, each in enumerate(runners)
    }
    rows = [
        Found(p.seconds, [(v.seconds, v.box) for v in p.views], names.get(own.visit), p.is_cyclist)
        for (p, _), own in zip(found, match(seen, visits, {}), strict=True)
    ]
    return score(plan, rows, offset)


def scores_without_a_mat(
    plan: RawRecording, found: Sequence[tuple[Passage, Reading]], entrants: int = 300
) -> dict[str, int]:
    """As a live camera names runners: from a start list, and forecasts that are 10 minutes out."""
    rng, spread_seconds = np.random.default_rng(plan.point.seed), 600
    due = {c.runner.bib: c.seconds for c in plan.crossings if c.runner.bib}
    absent = [str(bib) for bib in rng.permutation(np.arange(1, 1000)) if str(bib) not in due]
    due |= {bib: rng.uniform(-5400, 5400) for bib in absent[: entrants - len(due)]}
    visits = [
        Visit(int(bib), bib, rng.normal(seconds, spread_seconds), spread_seconds)
        for bib, seconds in due.items()
    ]
    seen = [
        Seen(p.seconds, True, read.confidences, p.colours, is_cyclist=p.is_cyclist)
        for p, read in found
    ]
    rows = [Found(p.seconds, [(v.seconds, v.box) for v in p.views], None) for p, _ in found]
    true_bibs = {row: each.runner.bib for row, each in identified(plan, rows).items()}
    verdicts = [
        visits[own.visit].bib == true_bibs.get(row)
        for row, own in enumerate(match(seen, visits, {}))
        if own.visit is not None
    ]
    return {
        "bibs_on_show": sum(bool(c.runner.bib) and not c.bib_hidden for c in plan.crossings),
        "named": len(verdicts),
        "wrong": verdicts.count(False),
    }


def identified(recording: RawRecording, found: Sequence[Found]) -> dict[int, Crossing]:
    """Who each passage truly is, by where its boxes are: neither bibs nor times have a say."""
    overlap = np.zeros((len(found), len(recording.crossings)))
    for row, each in enumerate(found):
        seconds, shares = map(np.array, zip(*each.views, strict=True))
        boxes = shares * ((WIDTH_PX, HEIGHT_PX) * 2)
        for column, crossing in enumerate(recording.crossings):
            if np.abs(seconds - crossing.seconds).max() < 15:
                true = crossing_boxes(recording, crossing, seconds)
                overlap[row, column] = overlaps(boxes, true).diagonal().mean()
    pairs = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    return {row: recording.crossings[col] for row, col in pairs if overlap[row, col] >= 0.4}
