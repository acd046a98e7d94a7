"""How long stations wait while the same web process imports a large file and erases a runner."""

import io
import re
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from datetime import timedelta
from multiprocessing import get_context
from typing import Any

import numpy as np
from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from benchmarks.support.phones import waits_of_phones
from benchmarks.support.scratch import databases, measured_apart
from benchmarks.support.timed import timed
from benchmarks.timing_import import timing_file
from webapp.accounts.models import Team
from webapp.actions.erasure import erase_runner
from webapp.actions.links import link_volunteer
from webapp.serving import serving
from webapp.stations import inbox
from webapp.stations.models import Entry
from webapp.timing.importing import import_file
from webapp.timing.reading import File

_RUNNERS, _PHONES = 25_000, 5


def run() -> dict[str, Any]:
    return {name: measured_apart(measure, url, _RUNNERS) for name, url in databases().items()}


def measure(runners: int) -> dict[str, Any]:
    event = Team.objects.create().events.create(name="Benchmark")
    race = event.races.create(name="Benchmark", start=timezone.now() - timedelta(hours=40))
    content, answers = timing_file(runners), {"time_kind": "elapsed"}
    import_file(race, File("course.csv", b"\n".join(content.splitlines()[:20])), answers)
    links = [link_volunteer(race, point.place) for point in race.points.all()[:_PHONES]]
    paths = [reverse("volunteer_entries", args=[link.token]) for link in links]
    stop_file = settings.HOME_DIR / "stop"
    with (
        redirect_stdout(io.StringIO()) as printed,
        serving(0),
        ProcessPoolExecutor(1, get_context("spawn")) as phones,
    ):
        port = int(re.findall(r":(\d+)/", printed.getvalue())[0])
        typing = phones.submit(waits_of_phones, port, paths, stop_file)
        try:
            while not Entry.objects.exists() and not typing.done():
                time.sleep(0.1)
            importing = timed(lambda: import_file(race, File("splits.csv", content), answers))
            catching_up = timed(lambda: _wait_until_stored(event.pk))
            erasing = timed(lambda: erase_runner(race.runners.get(bib="1")))
        finally:
            stop_file.touch()
        waits = typing.result()
        _wait_until_stored(event.pk)
    return {
        "import_seconds": importing["seconds"],
        "erasure_seconds": erasing["seconds"],
        "backlog_stored_after_seconds": catching_up["seconds"],
        "entries_sent": len(waits),
        "entries_stored": Entry.objects.exclude(sighting=None).count(),
        "median_wait_seconds": round(float(np.median(waits)), 2),
        "longest_wait_seconds": round(max(waits), 2),
    }


def _wait_until_stored(event_id: int) -> None:
    backlog = [path for paths in inbox.waiting(event_id) for path in paths]
    while any(path.exists() for path in backlog):
        time.sleep(0.05)
