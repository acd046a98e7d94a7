"""A second `./run` to its first page, and the light commands, beside importing Django alone."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from django.conf import settings

_REPEATS = 5
_RUN = [sys.executable, str(settings.BASE_DIR / "run")]


def _first_page_seconds(variables: dict[str, str]) -> float:
    """The workers start beside the site, as they do for a user."""
    start = time.perf_counter()
    with subprocess.Popen([*_RUN, "--port=0"], stdout=subprocess.PIPE, env=variables) as site:
        try:
            assert site.stdout
            with urlopen(site.stdout.readline().split()[-1].decode()) as page:
                page.read()
            return time.perf_counter() - start
        finally:
            site.terminate()


def _command_seconds(command: list[str], variables: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=variables, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def _after_the_first(measure: Callable[[], float]) -> dict[str, float]:
    """The first makes the database and compiles the modules."""
    _, *seconds = (measure() for _ in range(1 + _REPEATS))
    return {
        "median_seconds": round(statistics.median(seconds), 2),
        "slowest_seconds": round(max(seconds), 2),
    }


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as home:
        variables = {"PATH": os.environ["PATH"], "SPLITSIGHT_HOME": home}
        timing = Path(home) / "times.csv"
        timing.write_text("Bib,Hut,Finish\n1,12:10:00,25:30:00\n2,13:05:00,27:00:00\n")
        commands = {
            "help": [*_RUN, "help"],
            "read_timing": [*_RUN, "read_timing", str(timing), "--json"],
            "baseline: importing Django": [sys.executable, "-c", "import django.core.wsgi"],
        }
        measures = {"first page": partial(_first_page_seconds, variables)} | {
            name: partial(_command_seconds, command, variables)
            for name, command in commands.items()
        }
        return {name: _after_the_first(measure) for name, measure in measures.items()}
