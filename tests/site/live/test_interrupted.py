"""What is done to a live file while it grows, or while its scanning is behind."""

from datetime import timedelta

import pytest
from django.utils import timezone

from ml.timing.model import Point
from tests.site.footage import painted
from tests.site.live.steps import fall_silent, seconds_by_bib, send, work
from webapp.actions import deletion, races, retention
from webapp.actions.live import add_piece, tidy_takes
from webapp.archive.exporting import archive_chunks
from webapp.archive.importing import import_race
from webapp.footage.models import Passage, Piece, Recording
from webapp.jobs.models import Job, Queue
from webapp.sharing.models import Retention

pytestmark = pytest.mark.django_db


@pytest.fixture
def behind(race, live, pieces):
    """A file that has ended, of which only the first seconds are scanned."""
    send(race, live, pieces[:2])
    for piece in pieces[2:]:
        add_piece(race, live, piece)
    Recording.objects.update(grows_until=timezone.now())
    work(Queue.DEFAULT)
    assert Recording.objects.get().grows_until is None and Passage.objects.count() < 4


def test_restoring_scans_what_had_not_been_scanned(race, behind):
    deletion.delete_recording(Recording.objects.get())
    deletion.restore(race.deletions.get())
    work()
    assert seconds_by_bib().keys() == painted.COLOURS.keys()


def test_the_race_that_is_left_scans_what_had_not_been_scanned(race, behind):
    races.create_race(race.event, "Short", race.start, [Point("Garañón", 40)])
    races.delete_race(race)
    work()
    assert Passage.objects.count() == 4


def test_an_archive_brings_the_scanning_that_is_due(race, team, behind, tmp_path):
    (tmp_path / "race.zip").write_bytes(b"".join(archive_chunks(race)))
    moved = import_race(tmp_path / "race.zip", team)
    work()
    assert moved.clips.exclude(runner=None).count() == 4


def test_a_file_that_is_restored_as_it_grows_has_one_scanner(race, live, pieces):
    send(race, live, pieces[:2])
    deletion.delete_recording(Recording.objects.get())
    send(race, live, pieces[2:5])
    deletion.restore(race.deletions.get())
    work()
    # Such a job gives way to the live one, and would then store its shorter part over that one's.
    assert "101" in seconds_by_bib() and not Job.objects.filter(kind="scan_part").exists()


def test_the_rest_of_a_file_that_is_deleted_for_good_is_not_stored(
    race, live, pieces, settings, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        send(race, live, pieces[:2])
        deletion.delete_recording(Recording.objects.get())
        deletion.purge(race.deletions.get())
        assert not Job.objects.filter(kind="join_pieces").exists()
        send(race, live, pieces[2:])
    assert not Recording.objects.exists()
    assert not [each for each in settings.MEDIA_ROOT.rglob("*") if each.is_file()]


def test_the_last_day_ends_as_a_file_grows_and_nobody_is_lost(race, live, pieces):
    send(race, live, pieces[:2])
    Recording.objects.update(created_at=timezone.now() - timedelta(days=4))
    Retention.objects.create(race=race, last_day=timezone.localdate() - timedelta(days=2))
    retention.queue_due_deletions()
    work()
    send(race, live, pieces[2:])
    fall_silent()
    retention.queue_due_deletions()
    work()
    assert seconds_by_bib().keys() == painted.COLOURS.keys() and Passage.objects.count() == 4
    Piece.objects.update(joined_at=timezone.now() - timedelta(hours=1))
    tidy_takes()
    retention.queue_due_deletions()
    work()
    assert not Recording.objects.exclude(file="").exists() and len(seconds_by_bib()) == 4
