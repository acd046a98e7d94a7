"""Which changes have a camera matched again, and when."""

from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from ml.tracking.appearance import unit
from tests.site.footage.derived_state import assert_equals_a_rebuild
from tests.site.footage.raw import CRT, enter, matched, read_passage, stored_scan
from tests.site.support import run_jobs
from webapp.actions import deletion, verdicts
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


def test_what_is_learnt_of_clothes_at_one_camera_reaches_the_others(race, scan, pair):
    def dress(passage, bib):
        passage.colours = unit(np.random.default_rng(bib).random(648) ** 6).astype("<f4").tobytes()
        passage.save()
        return passage

    for passage, bib in zip(pair, (501, 502), strict=True):
        dress(passage, bib)
    later = stored_scan(race, "Roque Nublo/a.mp4")
    for bib in range(101, 111):
        enter(race, str(bib), None)
        dress(read_passage(later, bib * 10, str(bib)), bib)
    first, second = (dress(read_passage(later, bib, str(bib)), bib) for bib in (501, 502))
    assert matched(*pair) == ["501", "502"]

    for passage, bib in ((first, "502"), (second, "501")):
        verdicts.confirm(passage, race.runners.get(bib=bib).pk, race.points.last().pk, None)
    assert matched(*pair) == ["502", "501"]
    assert_equals_a_rebuild(race)
    deletion.delete_recording(later.recording)
    assert matched(*pair) == ["", ""]
