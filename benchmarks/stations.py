"""How long stations wait while their web process serves visitors and imports a large file."""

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

from benchmarks.support.phones import statuses_of_visitors, waits_of_phones
from benchmarks.support.scratch import databases, measured_apart
from benchmarks.support.timed import timed
from benchmarks.support.viewer import signed_in_viewer
from benchmarks.timing_import import timing_file
from webapp.accounts.models import Team
from webapp.actions.erasure import erase_runner
from webapp.actions.links import link_volunteer
from webapp.actions.publishing import publish
from webapp.races.models import Race
from webapp.serving import serving
from webapp.stations import inbox
from webapp.stations.models import Entry
from webapp.timing.importing import import_file, preview_file
from webapp.timing.reading import File

_RUNNERS, _PHONES = 25_000, 5
_PUBLIC_VISITORS, _VISITORS_OF_THE_BOARD = 40, 10


def run() -> dict[str, Any]:
    return {name: measured_apart(measure, url, _RUNNERS) for name, url in databases().items()}


def measure(runners: int) -> dict[str, Any]:
    event = Team.objects.create().events.create(name="Benchmark")
    race = event.races.create(name="Benchmark", start=timezone.now() - timedelta(hours=40))
    content, answers = timing_file(runners), {"time_kind": "elapsed"}
    import_file(race, File("course.csv", b"\n".join(content.splitlines()[:20])), answers)
    links = [link_volunteer(race, point.place) for point in race.points.all()[:_PHONES]]
    paths = [reverse("volunteer_entries", args=[link.token]) for link in links]
    stop_file, file = settings.HOME_DIR / "stop", File("splits.csv", content)
    with (
        redirect_stdout(io.StringIO()) as printed,
        serving(0),
        ProcessPoolExecutor(2, get_context("spawn")) as others,
    ):
        port = int(re.findall(r":(\d+)/", printed.getvalue())[0])
        visiting = others.submit(statuses_of_visitors, port, _visits(race), stop_file)
        typing = others.submit(waits_of_phones, port, paths, stop_file)
        try:
            # By then each page has been asked for, and its templates are loaded.
            while Entry.objects.count() < 4 * _PHONES and not typing.done():
                time.sleep(0.1)
            began = time.time()
            assert preview_file(race, file, answers).fingerprint
            importing = timed(lambda: import_file(race, file, answers))
            ended = time.time()
            catching_up = timed(lambda: _wait_until_stored(event.pk))
            erasing = timed(lambda: erase_runner(race.runners.get(bib="1")))
        finally:
            stop_file.touch()
        waits, statuses = typing.result(), visiting.result()
        _wait_until_stored(event.pk)
    during = [1000 * seconds for at, seconds in waits if began <= at <= ended]
    return {
        "import_seconds": importing["seconds"],
        "erasure_seconds": erasing["seconds"],
        "backlog_stored_after_seconds": catching_up["seconds"],
        "entries_sent": len(waits),
        "entries_stored": Entry.objects.exclude(sighting=None).count(),
        "pages_served": statuses.count(200),
        "pages_failed": len(statuses) - statuses.count(200),
        "during_preview_and_import": {
            "entries": len(during),
            "median_wait_ms": round(float(np.median(during))),
            "p95_wait_ms": round(float(np.percentile(during, 95, method="inverted_cdf"))),
            "longest_wait_ms": round(max(during)),
        },
        "longest_wait_of_all_ms": round(1000 * max(seconds for _, seconds in waits)),
    }


def _visits(race: Race) -> list[tuple[str, str]]:
    """Each visitor's page and cookie."""
    client = signed_in_viewer(race)
    cookie = "; ".join(f"{name}={each.value}" for name, each in client.cookies.items())
    public, board = publish(race).get_absolute_url(), reverse("board", args=[race.pk])
    return [(public, "")] * _PUBLIC_VISITORS + [(board, cookie)] * _VISITORS_OF_THE_BOARD


def _wait_until_stored(event_id: int) -> None:
    backlog = [path for paths in inbox.waiting(event_id) for path in paths]
    while any(path.exists() for path in backlog):
        time.sleep(0.05)
