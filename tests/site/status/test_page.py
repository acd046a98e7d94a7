from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from tests.site.footage.raw import stored_scan
from tests.site.support import begin_upload, embedded_clip, send_part, text, url
from webapp.footage.scans import enqueue_for
from webapp.jobs.models import Job, Worker
from webapp.jobs.queue import enqueue


def page(client, **options):
    return text(client.get(reverse("status"), **options))


def failed(job, reason):
    Job.objects.filter(pk=job.pk).update(status="failed", reason=reason, finished_at=timezone.now())
    return job


@pytest.fixture
def failure(race):
    clip = embedded_clip(race, "417", race.points.first(), 30000)
    return failed(enqueue("embed", race.pk, clip_id=clip.pk), "It is <cut> short.")


def test_all_is_well_only_while_both_queues_have_a_worker(workers, viewer):
    assert "Everything is working" in page(viewer)
    Worker.objects.filter(queue="video").update(seen_at=timezone.now() - timedelta(minutes=3))
    shown = page(viewer)
    assert "Everything is working" not in shown and "No worker is processing video" in shown
    assert "worker --queues video" in shown and "Silent for 3 min" in shown
    assert "Ningún proceso de trabajo" in page(viewer, headers={"Accept-Language": "es"})


def test_disks_and_redis_each_get_a_sentence(workers, owner, free_bytes, redis_down):
    free_bytes(10**9)
    assert "disk is nearly full" in page(owner)
    free_bytes(0)
    Worker.objects.update(free_bytes=0)
    shown = page(owner)
    assert "uploads are refused" in shown and "Redis cannot be reached" in shown
    assert shown.count("The disk of tent-laptop is full") == 1


def test_an_upload_that_waits_for_the_storage_is_counted(race, editor, outsider, settings):
    location = begin_upload(editor, race, "7.mp4", 5)["Location"]
    settings.MEDIA_ROOT.write_text("not a folder")
    send_part(editor, location, b"video")
    assert "1 upload of yours is safe" in page(editor) and "of yours" not in page(outsider)
    assert "storage cannot be reached" in page(outsider)


def test_a_team_sees_only_its_own_races_files_and_reasons(workers, failure, race, viewer, outsider):
    enqueue_for("scan_part", stored_scan(race, "Garañón/night.mp4"), part=0)
    failed(race.jobs.get(kind="scan_part"), "Damaged.")
    running, paused = enqueue("train", race.pk), enqueue("study", race.pk)
    race.jobs.filter(pk=running.pk).update(status="running", stage="Fitting folds")
    race.jobs.filter(pk=paused.pk).update(reason="No room.")
    Worker.objects.filter(queue="default").update(job=running)
    private = ["Ultra", "417.mp4", "night.mp4", "&lt;cut&gt;", "Fitting folds", "No room."]
    own, other = page(viewer), page(outsider)
    assert [each for each in private if each in own] == private
    assert not [each for each in private if each in other] and "for another team" in other


def test_only_the_first_team_s_owners_see_host_names(workers, owner, editor, outsider):
    Worker.objects.update(free_bytes=0)
    assert "tent-laptop" in page(owner)
    for client in (editor, outsider):
        assert "tent-laptop" not in page(client) and "Machine 1" in page(client)


def test_someone_who_was_removed_sees_nothing(viewer):
    viewer.user.memberships.all().delete()
    assert viewer.get(reverse("status")).status_code == 403


def test_an_editor_retries_failures_but_not_what_was_cancelled(failure, race, editor, viewer):
    cancelled = enqueue("study", race.pk)
    race.jobs.filter(pk=cancelled.pk).update(status="cancelled")
    assert ">Retry<" in page(editor) and ">Retry<" not in page(viewer)
    after = editor.post(url("retry_jobs", race), {"next": "//example.org/"}, follow=True)
    assert after.redirect_chain == [(reverse("status"), 302)] and "1 job will be" in text(after)
    assert dict(race.jobs.values_list("kind", "status"))["embed"] == "waiting"
    assert race.jobs.get(pk=cancelled.pk).status == "cancelled"


@pytest.mark.parametrize("written", ["{}", "", "x", "9" * 30])
def test_no_job_is_retried_through_another_race(written, failure, outsider):
    own = outsider.user.memberships.get().team.events.create(name="Own").races.create(name="Own")
    outsider.post(url("retry_jobs", own), {"job": written.format(failure.pk)})
    assert Job.objects.get(pk=failure.pk).status == "failed"


def test_a_long_list_is_cut_and_old_failures_raise_no_alarm(workers, race, editor):
    for key in range(12):
        failed(enqueue("study", race.pk, key=str(key)), "Too few clips.")
    assert "failed in the last day" in page(editor)
    race.jobs.update(finished_at=timezone.now() - timedelta(days=2))
    shown = page(editor)
    assert shown.count("Too few clips.") == 10 and "And 2 earlier failures" in shown
    assert "Everything is working" in shown
