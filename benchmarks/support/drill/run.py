"""One race put through one stack, in calm or under faults."""

import hashlib
import json
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import redis

from benchmarks.support.drill import outcome
from benchmarks.support.drill.faults import Fault, messages_doubled
from benchmarks.support.drill.organiser import Organiser
from benchmarks.support.drill.race_day import Filmed, Findings, race_day
from benchmarks.support.drill.stack import Stack, running_stack
from ml import simulator
from webapp.jobs.models import Queue

_POINTS = 2
# About what one upload takes.
_UPLOAD_SECONDS = 0.5
# The next fault waits until no more jobs wait than this, so that faults last as long as the work.
_BACKLOG = 8
# How long the jobs may stand still before the run is called stuck.
_STUCK_SECONDS = 300


@dataclass(frozen=True)
class Card:
    timing_csv: str
    clips: dict[str, Path]


@dataclass(frozen=True)
class Plan:
    is_full_stack: bool
    faults: Sequence[Fault] = ()
    # With this footage, another race is on at the same time.
    live: Filmed | None = None


@dataclass(frozen=True)
class Run:
    results: dict[str, list[dict[str, Any]]]
    failures: list[str]
    figures: dict[str, Any]


def film(folder: Path, clip_count: int, seed: int, clip_seconds: float) -> Card:
    runners = math.ceil(clip_count / _POINTS)
    plan = simulator.plan_race(seed, runners=runners, points=_POINTS, clip_seconds=clip_seconds)
    passages = plan.passages[:clip_count]
    paths = [folder / passage.file for passage in passages]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(partial(simulator.write_clip, plan), passages, paths))
    return Card(simulator.timing_csv(plan), {str(p.relative_to(folder)): p for p in paths})


def _wait(stack: Stack, organiser: Organiser, is_enough: Callable[[int, int], bool]) -> None:
    """`is_enough` is given the counts of waiting and of running jobs."""
    last_seen, deadline = None, 0.0
    while True:
        stack.check_alive()
        waiting, running = organiser.jobs("waiting"), organiser.jobs("running")
        if is_enough(len(waiting), len(running)):
            return
        if (seen := {job["id"] for job in waiting + running}) != last_seen:
            last_seen, deadline = seen, time.monotonic() + _STUCK_SECONDS
        if time.monotonic() > deadline:
            raise RuntimeError(f"The work stands still: {(running + waiting)[:5]}")
        time.sleep(1)


def _workers_take_messages(stack: Stack) -> bool:
    """They also poll, so finished work does not show this."""
    messages_doubled(stack, Random(0))
    deadline = time.monotonic() + _STUCK_SECONDS
    with redis.from_url(stack.redis.url) as client:
        while client.exists(*Queue.values) and time.monotonic() < deadline:
            time.sleep(0.5)
        return not client.exists(*Queue.values)


def side_by_side(
    folder: Path, card: Card, plans: dict[str, Plan], seed: int, variables: dict[str, str]
) -> list[Run]:
    """Each on a stack of its own. One works while another waits for a fault to end."""

    def follow(name: str, plan: Plan) -> Run:
        with running_stack(folder / name, plan.is_full_stack, variables) as stack:
            return _put_through(stack, card, plan, Random(seed))

    with ThreadPoolExecutor(len(plans)) as pool:
        return list(pool.map(follow, plans, plans.values()))


def _put_through(stack: Stack, card: Card, plan: Plan, random: Random) -> Run:
    started, faults = time.monotonic(), plan.faults
    key = stack.run("manage.py", "create_key", "drill").stdout.strip()
    stack.check_alive()
    organiser = Organiser(stack.address, key, card.timing_csv)
    organiser.requests_repeated, amid_uploads, amid_jobs = 0, 0, 0
    # Each fault has its share of the clips, which set off just before it.
    shares = np.array_split(list(card.clips), max(1, len(faults)))
    other_race = race_day(stack, organiser, plan.live) if plan.live else nullcontext(Findings())
    with other_race as live, ThreadPoolExecutor(1) as link:
        for number, names in enumerate(shares):
            uploads = [link.submit(organiser.upload, name, card.clips[name]) for name in names]
            if faults:
                time.sleep(random.uniform(0, _UPLOAD_SECONDS * len(names)))
                amid_jobs += bool(organiser.jobs("running"))
                amid_uploads += not all(upload.done() for upload in uploads)
                faults[number](stack, random)
            for upload in uploads:
                upload.result()
            _wait(stack, organiser, lambda waiting, _: waiting <= _BACKLOG)

    # An acknowledged upload may have no job yet, and a job may slip between the two lists.
    def is_over(waiting: int, running: int) -> bool:
        is_in = not waiting + running and organiser.clip_count() >= len(card.clips)
        return is_in and not organiser.jobs("waiting") + organiser.jobs("running")

    _wait(stack, organiser, is_over)
    failures = [f"A job failed: {job['reason']}" for job in organiser.jobs("failed")]
    failures += live.failures
    if stack.is_full and not _workers_take_messages(stack):
        failures.append("The workers did not come back to Redis.")
    if (verified := stack.run("manage.py", "verify")).returncode:
        failures.append(f"verify: {verified.stdout}")
    log = stack.log.read_text()
    figures = {
        "seconds": round(time.monotonic() - started),
        "faults": dict(Counter(fault.__name__ for fault in faults)),
        "faults_amid_an_upload": amid_uploads,
        "faults_amid_a_job": amid_jobs,
        "requests_repeated": organiser.requests_repeated,
        "jobs_brought_back": log.count("Its worker "),
        "jobs_paused": sum(" job=" in line and ": Waiting for" in line for line in log.split("\n")),
        **live.figures,
    }
    return Run(json.loads(stack.run("-m", outcome.__name__).stdout), failures, figures)


def faults_found(card: Card, calm: Run, drilled: Run) -> list[str]:
    """Nothing, if each acknowledged upload has exactly one result, equal to the calm run's."""
    found = calm.failures + drilled.failures
    found += [f"{name} was never sent." for name in drilled.results.keys() - card.clips.keys()]
    has_model = any(each["predictions"] for rows in calm.results.values() for each in rows)
    last_step = "predictions" if has_model else "embeddings"
    for name, path in card.clips.items():
        results, expected = drilled.results.get(name, []), calm.results.get(name, [])
        if len(results) != 1 or len(expected) != 1:
            found.append(f"{name} has {len(results)} results, and {len(expected)} in calm.")
        elif results[0]["original"] != hashlib.sha256(path.read_bytes()).hexdigest():
            found.append(f"{name} is not stored as it was sent.")
        elif parts := [part for part, value in results[0].items() if value != expected[0][part]]:
            found.append(f"{name} differs from the calm run in its {' and '.join(parts)}.")
        elif not (results[0][last_step] or results[0]["doubt"]):
            found.append(f"{name} has no {last_step} in either run, and no reason for that.")
    return found
