"""The board's answer, 24 hours into a race of 25 points, beside that with nothing kept."""

import time
from collections.abc import Callable
from itertools import count
from statistics import median
from typing import Any

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext, setup_databases, teardown_databases
from django.urls import reverse

from benchmarks.support.stored_race import NOW_SECONDS, race_under_way
from webapp.accounts.models import Role, Team, User
from webapp.board.models import renew_stamp
from webapp.races.models import Race

_ROUNDS = 5


def measured(ask: Callable[[], None]) -> dict[str, int]:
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
    bibs, instants = count(1), count(NOW_SECONDS - 600, -600)
    return {
        "after a change": measured(after_a_change),
        "warm": measured(ask),
        "another instant": measured(lambda: ask(at=next(instants))),
        "storing a typed bib": measured(type_a_bib),
    }


def run() -> dict[str, Any]:
    databases = setup_databases(verbosity=0, interactive=False, serialized_aliases=set())
    try:
        team, user = Team.objects.create(), User.objects.create(email="editor@example.org")
        team.memberships.create(user=user, role=Role.EDITOR)
        client = Client(headers={"Host": "localhost"})
        client.force_login(user)
        return {
            f"{runners} runners": _figures(client, race_under_way(team, runners))
            for runners in (2_500, 25_000)
        }
    finally:
        teardown_databases(databases, verbosity=0)
