"""Every page and API list of a race under way, unchanged and just after a bib was typed."""

import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import count
from typing import Any

import numpy as np
from django.db import transaction
from django.urls import reverse

from benchmarks.support.busy_race import busy_race
from benchmarks.support.scratch import databases, measured_apart
from benchmarks.support.stored_race import NOW_SECONDS
from benchmarks.support.timed import with_allocated_mb
from benchmarks.support.tour import DOWNLOADS, Address, Tour, queries_of
from webapp.accounts.models import Team
from webapp.api.fields import MAX_BULK_ROWS
from webapp.races.stamps import renew_stamp

# By the number of runners.
TARGET_MS = {2_500: 100, 25_000: 250}
_LISTED = 15
# Tries go where they can change the verdict: to what takes over this share of the target.
_NEAR_TARGET = 0.4
_MOST_TRIES, _MOST_SECONDS = 20, 0.7


def run() -> dict[str, Any]:
    return {
        f"{name}, {runners} runners": measured_apart(measure, url, runners)
        for name, url in databases().items()
        for runners in TARGET_MS
    }


def measure(runners: int) -> dict[str, Any]:
    # As a web process starts.
    import_module("webapp.wsgi")
    return figures(Tour(busy_race(Team.objects.create(name="Team"), runners)), TARGET_MS[runners])


def figures(tour: Tour, target_ms: int) -> dict[str, Any]:
    addresses = list(tour.addresses())
    timed = {
        each: _timed(tour, each, target_ms) for each in addresses if each.name not in DOWNLOADS
    }
    slower_ms = {each: max(row["warm_ms"], row["changed_ms"]) for each, row in timed.items()}
    worst_of_each: dict[str, Address] = {}
    for address in sorted(timed, key=lambda each: -slower_ms[each]):
        worst_of_each.setdefault(address.name, address)
    board = Address("board", reverse("board", args=[tour.race.pk]), "")
    return {
        "target_ms": target_ms,
        "addresses": len(timed),
        "over_target": [str(each) for each in timed if slower_ms[each] >= target_ms],
        "p95_of_addresses_ms": _p95(list(slower_ms.values())),
        "slowest": {
            str(each): timed[each] | _costs(tour, each)
            for each in list(worst_of_each.values())[:_LISTED]
        },
        "board_with_nothing_kept_ms": _p95_of(
            partial(tour.get, board), partial(renew_stamp, tour.race)
        ),
        "writes_ms": {name: _p95_of(write) for name, write in _writes(tour).items()},
        "downloads_ms": {
            str(each): _ms(partial(tour.get, each)) for each in addresses if each.name in DOWNLOADS
        },
    }


def _ms(work: Callable[[], object]) -> int:
    began = time.perf_counter()
    work()
    return round(1000 * (time.perf_counter() - began))


def _p95(milliseconds: list[int]) -> int:
    """Of fewer than 20 that is the slowest."""
    return int(np.percentile(milliseconds, 95, method="inverted_cdf"))


def _wants_more(milliseconds: list[int], near_ms: float = 0) -> bool:
    if not milliseconds:
        return True
    has_room = len(milliseconds) < _MOST_TRIES and sum(milliseconds) < 1000 * _MOST_SECONDS
    return has_room and max(milliseconds) > near_ms


def _p95_of(work: Callable[[], object], before: Callable[[], object] = lambda: None) -> int:
    tries: list[int] = []
    while _wants_more(tries):
        before()
        tries.append(_ms(work))
    return _p95(tries)


def _timed(tour: Tour, address: Address, target_ms: int) -> dict[str, int]:
    ask = partial(tour.get, address)
    changed: list[int] = []
    warm: list[int] = []
    while _wants_more(changed, _NEAR_TARGET * target_ms):
        tour.change()
        changed.append(_ms(ask))
        warm.append(_ms(ask))
    return {"changed_ms": _p95(changed), "warm_ms": _p95(warm), "tries": len(warm)}


def _costs(tour: Tour, address: Address) -> dict[str, int]:
    """After a change. Memory is what Python and NumPy allocate during the one request."""
    tour.change()
    queries, peak_mb = with_allocated_mb(lambda: queries_of(partial(tour.get, address)))
    return {"queries": len(queries), "peak_mb": peak_mb}


def _writes(tour: Tour) -> dict[str, Callable[[], None]]:
    race = tour.race
    finish, runners = race.points.latest("order"), race.runners.all()[:MAX_BULK_ROWS]
    seconds = 1.5 * NOW_SECONDS
    bulks: dict[str, list[dict[str, Any]]] = {
        "sightings": [
            {"place": finish.place_id, "bib": each.bib, "elapsed_seconds": seconds}
            for each in runners
        ],
        "splits": [
            {"point": finish.pk, "runner": each.pk, "in_seconds": seconds} for each in runners
        ],
    }

    @transaction.atomic
    def post(name: str) -> None:
        path = reverse(f"api:{name}-bulk", args=[race.pk])
        assert tour.client.post(path, {name: bulks[name]}, "application/json").status_code < 300
        transaction.set_rollback(True)

    posts = {f"{MAX_BULK_ROWS} {name} by the API": partial(post, name) for name in bulks}
    cutoffs_seconds = count(100 * 3600, 60)

    def move_cutoff() -> None:
        path = reverse("api:points-detail", args=[race.pk, finish.pk])
        wanted = {"cutoff_seconds": next(cutoffs_seconds)}
        assert tour.client.patch(path, wanted, "application/json").status_code == 200

    return {"a typed bib": tour.type_a_bib, **posts, "a cut-off by the API": move_cutoff}
