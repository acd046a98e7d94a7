from datetime import timedelta
from types import SimpleNamespace

import pytest

from tests.site.footage import painted
from tests.site.footage.raw import CRT, enter, matched, read_passage, stored_scan
from webapp.jobs.kinds import KINDS
from webapp.jobs.models import PENDING, Job
from workers import runner
from workers.tasks import TASKS

FAST_SECONDS = 200


@pytest.fixture(autouse=True)
def jobs_follow_their_table(monkeypatch):
    """Fails a test in which a job asks for a kind that its row of `KINDS` does not list."""
    run = runner.run

    def checked(job, *rest):
        before = list(Job.objects.filter(status__in=PENDING).values_list("pk", flat=True))
        run(job, *rest)
        asked = Job.objects.filter(status__in=PENDING).exclude(pk__in=before)
        assert set(asked.values_list("kind", flat=True)) <= set(KINDS[job.kind].then.split()), (
            job.kind
        )

    monkeypatch.setattr(runner, "run", checked)


@pytest.fixture
def scan(race):
    """A camera whose clock is fast, past which five well-read runners have gone."""
    scan = stored_scan(race, "Garañón/a.mp4", race.start + timedelta(seconds=CRT + FAST_SECONDS))
    for number in range(101, 106):
        enter(race, str(number), number * 20)
        read_passage(scan, number * 20, str(number))
    return scan


@pytest.fixture
def pair(race, scan):
    enter(race, "501", 50)
    enter(race, "502", 50)
    found = read_passage(scan, 50), read_passage(scan, 50.1)
    assert matched(*found) == ["", ""]
    return found


@pytest.fixture
def by_colour(monkeypatch):
    """For `painted` videos. Every job runs as it is, except for the networks."""
    monkeypatch.setattr("ml.scanning.parts.PartScanner", painted.Scanner)
    monkeypatch.setattr("ml.scanning.stretch.read_views", painted.read_views)
    monkeypatch.setattr("workers.tasks.clips.working_size", lambda *_: painted.SIZE)
    monkeypatch.setattr("workers.tasks.clips.stages.embed", lambda *_: None)
    pipeline = SimpleNamespace(detector=None, recipe=SimpleNamespace(fingerprint=""))
    for module in ("recordings", "clips", "live"):
        monkeypatch.setattr(f"workers.tasks.{module}.race_pipeline", lambda *_: pipeline)
    monkeypatch.setitem(TASKS, "train", "tests.site.footage.painted.skip")
