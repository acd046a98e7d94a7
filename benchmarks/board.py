"""The board's answer, 24 hours into a race of 25 points, beside that with nothing kept."""

import time
from collections.abc import Callable
from datetime import timedelta
from itertools import count
from statistics import median
from typing import Any

import numpy as np
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext, setup_databases, teardown_databases
from django.urls import reverse
from django.utils import timezone

from benchmarks.support.stored_race import store_times
from ml.timing.model import Point
from webapp.accounts.models import Role, Team, User
from webapp.board.models import renew_stamp
from webapp.races.course import add_point
from webapp.races.models import Race

_POINTS, _LEG_KM, _LEG_SECONDS = 25, 7, 5000
_NOW_SECONDS = 24 * 3600
_ROUNDS = 5


def _race_under_way(team: Team, runners: int) -> Race:
    start = timezone.now() - timedelta(seconds=_NOW_SECONDS)
    race = team.events.create(name="Benchmark").races.create(name="Benchmark", start=start)
    for order in range(1, _POINTS + 1):
        add_point(race, Point(f"Point {order}", order * _LEG_KM, order * _LEG_SECONDS * 1.3), order)
    random = np.random.default_rng(0)
    pace = random.normal(0, 0.17, (runners, 1)) + random.normal(0, 0.08, (runners, _POINTS))
    seconds = np.cumsum(_LEG_SECONDS * np.exp(pace), axis=1)
    store_times(race, np.where(seconds <= _NOW_SECONDS, seconds, np.nan))
    return race


def _measured(ask: Callable[[], None]) -> dict[str, int]:
    wall, cpu = [], []
    for _ in range(_ROUNDS):
        began = time.perf_counter(), time.process_time()
        with CaptureQueriesContext(connection) as queries:
            ask()
        wall.append(time.perf_counter() - began[0])
        cpu.append(time.process_time() - began[1])
    return {
        "wall_ms": round(1000 * median(wall)),
        "cpu_ms": round(1000 * median(cpu)),
        "queries": len(queries),
    }


def _figures(client: Client, race: Race) -> dict[str, Any]:
    def ask(**query: int) -> None:
        assert client.get(reverse("board", args=[race.pk]), query).status_code == 200

    def after_a_change() -> None:
        renew_stamp(race)
        ask()

    def type_a_bib() -> None:
        bib = str(next(bibs))
        entry = {"key": bib, "bib": bib, "side": "in", "at_ms": round(time.time() * 1000)}
        assert client.post(station, [entry], "application/json").status_code == 200

    station = reverse("station_entries", args=[race.pk, race.points.all()[0].place_id])
    bibs, instants = count(1), count(_NOW_SECONDS - 600, -600)
    return {
        "after a change": _measured(after_a_change),
        "warm": _measured(ask),
        "another instant": _measured(lambda: ask(at=next(instants))),
        "storing a typed bib": _measured(type_a_bib),
    }


def run() -> dict[str, Any]:
    databases = setup_databases(verbosity=0, interactive=False, serialized_aliases=set())
    try:
        team, user = Team.objects.create(), User.objects.create(email="editor@example.org")
        team.memberships.create(user=user, role=Role.EDITOR)
        client = Client(headers={"Host": "localhost"})
        client.force_login(user)
        return {
            f"{runners} runners": _figures(client, _race_under_way(team, runners))
            for runners in (2_500, 25_000)
        }
    finally:
        teardown_databases(databases, verbosity=0)
