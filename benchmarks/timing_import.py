"""How long a timing file takes to import, and the pages to load after it, on both databases.

Each database is measured in a process of its own, on a data folder that is thrown away.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ml.timing.time_cells import format_duration

POINTS = 25
RUNNER_COUNTS = (2_500, 25_000)
_PAGES = ("race", "timing", "review_timing", "runners")


def run(runner_counts: Sequence[int] = RUNNER_COUNTS) -> dict[str, Any]:
    from tests.live.servers import postgres

    results = {"sqlite": _in_new_process("", runner_counts)}
    with postgres() as url:
        results["postgres"] = _in_new_process(url, runner_counts)
    return results


def timing_file(runners: int, seed: int = 0) -> bytes:
    """Elapsed times, of which one in 500 is an hour too early."""
    rng = np.random.default_rng(seed)
    legs = rng.uniform(2000, 4000, (runners, 1)) * rng.lognormal(0, 0.08, (runners, POINTS))
    seconds = np.cumsum(legs, axis=1) + 3600 * (rng.random((runners, POINTS)) > 0.002)
    lines = [",".join(["Bib", "Name", *(f"Hut {number}" for number in range(1, POINTS + 1))])]
    lines += [
        ",".join([str(bib), f"Runner {bib}", *map(format_duration, row)])
        for bib, row in enumerate(seconds.round().tolist(), start=1)
    ]
    return "\n".join(lines).encode()


def _in_new_process(database_url: str, runner_counts: Sequence[int]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as home:
        variables = {
            "DJANGO_SETTINGS_MODULE": "webapp.settings",
            "SPLITSIGHT_HOME": home,
            "DATABASE_URL": database_url,
            "REDIS_URL": "",
        }
        printed = subprocess.check_output(
            [sys.executable, "-m", "benchmarks.timing_import", *map(str, runner_counts)],
            cwd=Path(__file__).parent.parent,
            env=os.environ | variables,
        )
    return json.loads(printed)


def _timed(work: Callable[[], object]) -> dict[str, float]:
    """The CPU time is this process's, so it leaves out a database server's."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return {
        "seconds": round(time.perf_counter() - wall, 3),
        "cpu_seconds": round(time.process_time() - cpu, 3),
    }


def _measure(runners: int) -> dict[str, Any]:
    from django.test import Client
    from django.urls import reverse

    from webapp.accounts.models import Membership, Role, Team, User
    from webapp.changes import timing_changed
    from webapp.races.arrays import race_arrays
    from webapp.timing.importing import import_file, preview_file
    from webapp.timing.reading import File
    from webapp.timing.undo import undo_import

    team, user = Team.objects.create(name="Team"), User.objects.create(email=f"{runners}@a.test")
    Membership.objects.create(team=team, user=user, role=Role.OWNER)
    race = team.events.create(name="Event").races.create(name="Race")
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    file = File("splits.csv", timing_file(runners))

    def load(page: str) -> None:
        assert client.get(reverse(page, args=[race.pk])).status_code == 200

    results = {"preview": _timed(lambda: preview_file(race, file).fingerprint)}
    results["import"] = _timed(lambda: import_file(race, file))
    results["same_file_again"] = _timed(lambda: import_file(race, file))
    results["arrays"] = _timed(lambda: race_arrays(race))
    results["flags"] = _timed(lambda: timing_changed(race))
    for page in _PAGES:
        load(page)  # compiles its templates
        results[f"page_{page}"] = _timed(partial(load, page))
    results["undo"] = _timed(lambda: undo_import(race.imports.get()))
    return results


if __name__ == "__main__":
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0)
    print(json.dumps({count: _measure(int(count)) for count in sys.argv[1:]}))
