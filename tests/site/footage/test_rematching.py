"""Which changes of timing have a camera matched again, and when."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.site.footage.raw import CRT, enter, read_passage
from tests.site.support import run_jobs
from webapp.actions.course import PointEdit, edit_course
from webapp.footage import visits
from webapp.footage.identifying import identify


@pytest.fixture
def job(race, scan):
    enter(race, "106", None)
    read_passage(scan, 130, "10")
    run_jobs("default")
    return race.jobs.filter(kind="match_camera")


def test_a_split_beyond_a_well_timed_camera_changes_nothing_for_it(race, scan, job, monkeypatch):
    first, last = race.points.all()
    enter(race, "101", 9000, last)
    assert job.get().is_pending
    monkeypatch.setattr(visits, "_ENOUGH_TIMES", 5)
    run_jobs("default")
    before = identify(scan.recording.camera)
    for bib in ("102", "103", "106"):
        enter(race, bib, CRT, last)
    assert not job.get().is_pending
    assert identify(scan.recording.camera) == before

    enter(race, "106", 130, first)
    assert job.get().is_pending
    run_jobs("default")
    edit_course(race, [PointEdit(last.pk, {"cutoff_seconds": 3.0 * CRT})])
    assert job.get().is_pending


def test_a_stream_of_splits_lets_a_slow_match_rest_but_holds_up_no_passage(race, scan, job):
    now = timezone.now()
    job.update(started_at=now - timedelta(seconds=4), finished_at=now)
    enter(race, "106", 130)
    assert job.get().due_at >= now + timedelta(seconds=19)
    read_passage(scan, 200)
    assert job.get().due_at <= timezone.now()
