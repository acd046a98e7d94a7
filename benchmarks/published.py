"""The published leaderboard under a crowd, through the real server, beside it with no page kept."""

import io
import re
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from multiprocessing import get_context
from typing import Any
from unittest.mock import patch

from benchmarks.support.busy_race import busy_race
from benchmarks.support.crowd import statuses_of_a_crowd
from benchmarks.support.scratch import databases, measured_apart
from webapp.accounts.models import Team
from webapp.pages.sharing import results
from webapp.serving import serving

_RUNNERS, _SECONDS = 2500, 6


def _measured(port: int, path: str) -> dict[str, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as crowd:
        crowd.submit(statuses_of_a_crowd, port, path, 0.5).result()
        wall, cpu = time.perf_counter(), time.process_time()
        statuses = crowd.submit(statuses_of_a_crowd, port, path, _SECONDS).result()
        return {
            "requests_per_second": round(len(statuses) / (time.perf_counter() - wall)),
            "server_cpu_ms": round(1000 * (time.process_time() - cpu) / len(statuses), 2),
            "errors": sum(status != 200 for status in statuses),
        }


def run() -> dict[str, Any]:
    return {name: measured_apart(measure, url, _RUNNERS) for name, url in databases().items()}


def measure(runners: int) -> dict[str, Any]:
    path = busy_race(Team.objects.create(), runners).publication.get_absolute_url()
    with redirect_stdout(io.StringIO()) as printed, serving(0):
        port = int(re.findall(r":(\d+)/", printed.getvalue())[0])
        kept = _measured(port, path)
        with patch.object(results, "KEPT_SECONDS", 1e-9):
            return {"kept": kept, "made for each request": _measured(port, path)}
