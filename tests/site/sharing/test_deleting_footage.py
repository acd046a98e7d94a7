from datetime import UTC, datetime, time, timedelta

import pytest
from django.utils import timezone

from ml.timing.model import Point
from tests.site.analysis.steps import model_of
from tests.site.direct_writes import timing_changed
from tests.site.footage.raw import read_passage, stored_scan
from tests.site.support import begin_upload, embedded_clip, run_jobs, send_part, text, upload, url
from webapp.actions import retention
from webapp.actions.core import Stale
from webapp.actions.verdicts import confirm
from webapp.analysis.models import Embedding
from webapp.footage.models import Recording
from webapp.races.course import add_point
from webapp.sharing.models import Retention

LAST_DAY = datetime.now(UTC).date() + timedelta(days=2)


@pytest.fixture
def on(monkeypatch, django_capture_on_commit_callbacks):
    """Lets a worker look at the dates on some day."""

    def work(day):
        monkeypatch.setattr(timezone, "now", lambda: datetime.combine(day, time(12), UTC))
        with django_capture_on_commit_callbacks(execute=True):
            retention.queue_due_deletions()
            run_jobs("default")

    return work


def add_raw_footage(race, client):
    runner, point = race.runners.create(bib="90"), race.points.first()
    passage = read_passage(stored_scan(race, "Garañón/raw.mp4"), 10, "90")
    confirm(passage, runner.pk, point.pk, None)
    read_passage(passage.scan, 50)
    send_part(client, begin_upload(client, race, "half.mp4", 10)["Location"], b"half")
    return race.clips.get(passage=passage)


def test_footage_goes_after_its_day_and_results_stay(
    trained, owner, on, store_files, files_on_disk
):
    race, clip = trained, add_raw_footage(trained, owner)
    for each in Embedding.objects.filter(clip=race.clips.first()):
        clip.embeddings.create(recipe=each.recipe, context=each.context, vectors=each.vectors)
    store_files()
    timing_changed(race)
    owner.post(url("set_retention", race), {"last_day": LAST_DAY})
    files = files_on_disk()
    on(LAST_DAY)
    assert files_on_disk() == files
    model, table = model_of(race), owner.get(url("leaderboard_csv", race)).content

    on(LAST_DAY + timedelta(days=1))
    timing_changed(race)
    run_jobs("default")

    assert files_on_disk() == set() and not race.scans.exists()
    assert model_of(race) == model and owner.get(url("leaderboard_csv", race)).content == table
    assert "The video has been deleted" in text(owner.get(clip.get_absolute_url()))
    assert owner.get(url("original", race, clip.pk)).status_code == 404
    refusal = owner.post(url("switch_weights", race), {"weights": "paper"}, follow=True)
    assert "cannot be embedded again" in text(refusal)


def test_a_recording_of_two_races_waits_for_both(race, owner, on, store_files, files_on_disk):
    add_point(short := race.event.races.create(name="Short"), Point("Garañón", 20), 1)
    recording = add_raw_footage(race, owner).recording
    store_files()
    retention.keep_footage_until(race, LAST_DAY)
    retention.keep_footage_until(short, LAST_DAY + timedelta(days=5))
    on(LAST_DAY + timedelta(days=1))
    recording.refresh_from_db()
    assert recording.file.read() == b"sharp"
    on(LAST_DAY + timedelta(days=6))
    assert files_on_disk() == set()


def test_footage_that_comes_after_the_day_goes_a_day_later(race, owner, on):
    retention.keep_footage_until(race, LAST_DAY)
    on(LAST_DAY + timedelta(days=1))
    upload(owner, race, "9.mp4", b"late")
    on(LAST_DAY + timedelta(days=1))
    assert Recording.objects.get().file.read() == b"late"
    on(LAST_DAY + timedelta(days=3))
    assert not Recording.objects.exists()
    assert retention.races_due(timezone.now()) == []


def test_a_day_that_someone_else_has_changed_is_not_replaced(race):
    retention.keep_footage_until(race, LAST_DAY)
    with pytest.raises(Stale):
        retention.keep_footage_until(race, None, {"last_day": LAST_DAY + timedelta(days=1)})
    assert Retention.objects.get().last_day == LAST_DAY


@pytest.mark.parametrize("day", ["0027-06-01", "soon", ""])
def test_a_past_or_unreadable_day_deletes_nothing(race, owner, day):
    owner.post(url("set_retention", race), {"last_day": day})
    assert not Retention.objects.exists()


def test_deleting_a_race_leaves_no_file(
    race, owner, store_files, files_on_disk, django_capture_on_commit_callbacks
):
    add_raw_footage(race, owner)
    embedded_clip(race, "7", race.points.first(), 30000)
    embedded_clip(race, "8", race.points.first(), 31000).delete()
    store_files()
    with django_capture_on_commit_callbacks(execute=True):
        owner.post(url("remove_clip", race, upload(owner, race, "9.mp4", b"whole").pk))
        owner.post(url("remove_race", race), {"name": race.name})
    assert files_on_disk() == set()
