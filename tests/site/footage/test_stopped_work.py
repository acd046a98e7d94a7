"""Work on a raw recording that has stopped says so, where its result is awaited."""

import pytest

from tests.site.footage.raw import read_passage, stored_scan
from tests.site.support import text, url
from webapp.footage.scans import enqueue_for


@pytest.fixture
def passage(race):
    return read_passage(stored_scan(race, "Garañón/raw.mp4"), 10, "7")


@pytest.mark.parametrize("page", ["recordings", "review", "clips"])
def test_failed_matching_is_shown_until_it_is_retried(page, passage, race, editor):
    job, path = race.jobs.get(kind="match_camera"), url(page, race)
    race.jobs.filter(pk=job.pk).update(status="failed", reason="It crashed.")
    assert "Garañón are not being matched to runners. It crashed." in text(editor.get(path))
    after = editor.post(url("retry_jobs", race), {"job": job.pk, "next": path}, follow=True)
    assert after.redirect_chain == [(path, 302)] and "not being matched" not in text(after)


@pytest.mark.parametrize(("status", "reason"), [("cancelled", ""), ("failed", "It is damaged.")])
def test_a_preview_that_is_not_coming_says_why(status, reason, passage, race, editor):
    enqueue_for("cut_passage", passage.scan, passage=passage.pk)
    race.jobs.filter(kind="cut_passage").update(status=status, reason=reason)
    path = url("passage", race, passage.pk)
    page = text(editor.get(path))
    assert f"has not been cut. {reason or 'Cancelled.'}" in page and "every 1s" not in page
    assert "is being cut" in text(editor.post(path, {"action": "cut"}, follow=True))
