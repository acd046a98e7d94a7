"""A clock that is wrong, and deletions that fail."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils import timezone

from tests.site.conftest import signed_in
from tests.site.support import begin_upload, run_jobs, send_part, text, upload, url
from webapp.accounts.models import Role, Team
from webapp.actions import retention
from webapp.audit.models import Change
from webapp.footage import upkeep
from webapp.footage.models import Recording, Upload
from webapp.jobs import clock, presence
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.storage.errors import StorageUnavailable
from webapp.storage.models import LooseFile
from webapp.webhooks import outbox
from webapp.webhooks.models import Webhook
from workers import claims
from workers.loop import WorkerLoop
from workers.sweeper import Sweeper, follow_the_clock


@pytest.fixture
def move(db, monkeypatch, settings):
    """Moves the clock, and lets the upkeep and a worker look."""
    settings.SESSION_COOKIE_AGE = 10**9
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[0])
    follow_the_clock()

    def by(*, runs_jobs=True, **span):
        now[0] += timedelta(**span)
        upkeep.clear_up()
        Sweeper().sweep()
        if runs_jobs:
            run_jobs("default")

    return by


@pytest.fixture
def footage(move, race, owner):
    """Kept for another week, beside half an upload and a file that is being written."""
    upload(owner, race, "7.mp4", b"footage")
    send_part(owner, begin_upload(owner, race, "8.mp4", 10)["Location"], b"half")
    LooseFile.objects.create(name="previews/being-written.jpg")
    retention.keep_footage_until(race, timezone.now().date() + timedelta(days=7))
    return lambda: [model.objects.exists() for model in (Recording, Upload, LooseFile)]


def deletions(client):
    return client.get("/readyz").json()["checks"]["deletions"]


def confirm(client, day=None):
    return client.post(reverse("confirm_date"), {"day": day or timezone.now().date()})


def test_a_clock_a_year_fast_deletes_nothing(footage, move, owner):
    move(days=365)
    move(days=1)
    assert (footage(), deletions(owner)) == ([True] * 3, "held")
    assert "Is today really" in text(owner.get(reverse("status")))
    move(days=-365)
    assert (footage(), deletions(owner)) == ([True] * 3, "ok")


def test_a_deleted_clip_stays_recoverable_until_a_week_has_really_passed(move, race, owner):
    owner.post(url("remove_clip", race, upload(owner, race, "7.mp4", b"footage").pk))
    move(days=365)
    assert (Recording.objects.get().file.read(), deletions(owner)) == (b"footage", "held")
    move(days=-365)
    for _ in range(4):
        move(days=2)
    assert not Recording.objects.exists()


def test_time_that_the_site_has_seen_pass_needs_no_confirming(footage, move):
    for _ in range(6):
        move(days=1)
    assert footage()[0]
    for _ in range(3):
        move(days=1)
    assert not footage()[0]


def test_after_months_switched_off_the_operator_confirms_the_date(footage, move, owner, editor):
    move(days=90)
    stranger = signed_in("other@example.org", Team.objects.create(name="Other"), Role.OWNER)
    assert confirm(editor).status_code == confirm(stranger).status_code == 403
    confirm(owner, day="2020-01-01")
    move(seconds=30)
    assert footage() == [True] * 3
    for _ in range(2):
        confirm(owner)
    move(seconds=30)
    move(seconds=30)
    assert (footage()[:2], clock.is_in_doubt()) == ([False, False], False)
    assert Change.objects.filter(race=None, kind=Change.Kind.DELETION).count() == 1


def test_a_deletion_on_hold_shows_where_an_organiser_looks(footage, move, race, owner):
    def notices():
        home, sharing = (text(owner.get(path)) for path in ("/", url("sharing", race)))
        return "due to be deleted is still here" in home, "has not been deleted yet" in sharing

    assert notices() == (False, False)
    move(days=90)
    assert notices() == (True, True)
    confirm(owner)
    move(seconds=30)
    assert notices() == (False, False)


def test_the_date_can_be_confirmed_while_another_deletion_fails(footage, move, race, owner):
    move(days=90)
    Job.objects.filter(pk=enqueue("expire_footage", race.pk).pk).update(status=Job.Status.FAILED)
    assert deletions(owner) == "failing"
    assert "Is today really" in text(owner.get(reverse("status")))


def test_a_clock_set_back_stalls_no_job_and_keeps_no_dead_worker_alive(move, race, workers):
    due, later = (enqueue("embed", race.pk, key=str(s), delay_seconds=s) for s in (0, 600))
    move(hours=-1, runs_jobs=False)
    assert (claims.claim_next("video"), claims.claim_next("video")) == (due, None)
    move(seconds=601, runs_jobs=False)
    assert claims.claim_next("video") == later
    assert not presence.live_workers().exists()


def test_a_clock_set_back_stalls_no_webhook(move, team, race):
    webhook = Webhook.objects.create(team=team, url="http://127.0.0.1:1/", topics=[])
    webhook.deliveries.create(race=race, payload={}, due_at=timezone.now())
    move(hours=-1)
    assert outbox.webhooks_due() == {webhook.pk}


def test_a_failing_deletion_backs_off_and_shows(footage, move, owner, monkeypatch):
    tries = []

    def fail(recordings):
        tries.append(timezone.now())
        raise RuntimeError

    with monkeypatch.context() as broken:
        broken.setattr(retention, "delete_videos", fail)
        while not tries:
            move(days=1)
        for _ in range(16):
            move(seconds=30)
    assert [(at - tries[0]).total_seconds() / 60 for at in tries] == [0, 1, 3, 7]
    assert deletions(owner) == "failing"
    assert "should be gone has not been deleted" in text(owner.get(reverse("status")))
    move(minutes=8)
    assert not footage()[0]


def test_a_file_that_the_storage_will_not_delete_shows(move, client):
    LooseFile.objects.create(name="recordings/a", is_released=True)
    assert deletions(client) == "ok"
    LooseFile.objects.update(noted_at=timezone.now() - timedelta(minutes=11))
    assert deletions(client) == "failing"


def test_a_file_that_the_storage_will_not_delete_shields_no_other(db, monkeypatch):
    def delete(name):
        if name == "locked":
            raise StorageUnavailable

    monkeypatch.setattr(default_storage, "delete", delete)
    names = ["locked", *(f"previews/{number}" for number in range(600))]
    LooseFile.objects.bulk_create(LooseFile(name=name, is_released=True) for name in names)
    # Each try deletes any other file with even odds.
    for _ in range(60):
        with pytest.raises(StorageUnavailable):
            upkeep.clear_up()
    assert LooseFile.objects.get().name == "locked"


def test_a_video_worker_rests_while_the_storage_fails(race, owner, monkeypatch):
    def refuse(*_):
        tries.append(True)
        raise StorageUnavailable

    tries = []
    for bib in "789":
        upload(owner, race, f"{bib}.mp4", bib.encode())
    monkeypatch.setattr("workers.runner.task_for", lambda kind: refuse)
    monkeypatch.setattr("workers.watchdog.allow", lambda seconds: None)
    WorkerLoop("video", None).run_due_jobs()
    assert (len(tries), Job.objects.filter(queue="video", status="waiting").count()) == (1, 3)
