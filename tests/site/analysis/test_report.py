from datetime import timedelta

import pytest
from django.utils import timezone

from tests.site.analysis.steps import alter, film_runners, model_of
from tests.site.direct_writes import labels_changed
from tests.site.support import embedded_clip, run_jobs, text, url
from webapp.actions.times import type_time
from webapp.analysis.models import Embedding
from webapp.analysis.results import clip_results
from webapp.base.formats import duration
from webapp.jobs.models import Queue


def train(race):
    labels_changed(race)
    run_jobs()


def test_the_report_opens_with_the_verdict_and_has_every_baseline(viewer, race):
    film_runners(race, range(1, 17))
    page = text(viewer.get(url("report", race)))
    assert page.index("The estimate reads the runner") < page.index("Mean absolute error")
    for name in ("all clips", "same point", "Previous split", "scenery alone", "paper&#x27;s MLP"):
        assert name in page.partition("Beside the baselines")[2]


def test_with_few_clips_the_verdict_says_so(viewer, trained):
    assert "too few clips to tell" in text(viewer.get(url("report", trained)))


def test_the_leaderboard_warns_before_its_first_prediction(viewer, trained):
    page = text(viewer.get(url("leaderboard", trained)))
    assert page.index("too few clips to tell") < page.index('<table class="leaderboard">')


def test_the_report_claims_no_credit_that_the_video_has_not_earned(viewer, trained):
    report = model_of(trained).reports.get()
    report.main["leads"]["model_over_background"] |= {"interval_minutes": [-9, -3], "clear": False}
    report.save()
    page = text(viewer.get(url("report", trained)))
    split_minutes = report.main["baselines"]["previous_split"]["mae_minutes"]
    assert f"The split alone, with no video, gives {split_minutes:.1f}" in page
    assert "near 80% by design" in page
    assert "the scenery alone is the better" in page


def test_training_asks_for_the_scenery_that_it_lacks(editor, trained):
    Embedding.objects.filter(context="bg").delete()
    labels_changed(trained)
    run_jobs(Queue.DEFAULT)
    assert "background" not in model_of(trained).reports.get().main["baselines"]
    assert trained.jobs.filter(kind="embed_context", arguments__context="bg").count() == 14
    assert "still being embedded" in text(editor.get(url("report", trained)))
    trained.jobs.filter(kind="embed_context").update(status="failed", reason="No weights.")
    assert "could not be embedded. No weights." in text(editor.get(url("report", trained)))
    editor.post(url("train_again", trained))
    assert trained.jobs.filter(kind="embed_context", status="waiting").count() == 14


def test_the_report_refreshes_for_as_long_as_the_model_is_updated(viewer, trained):
    labels_changed(trained)
    page = text(viewer.get(url("report", trained)))
    assert page.index('hx-select="#report"') < page.index("Updating the model")
    run_jobs()
    assert "hx-get" not in text(viewer.get(url("report", trained)))


def test_a_race_in_progress_is_judged_forward_in_time(viewer, race):
    race.start = timezone.now() - timedelta(hours=13)
    race.save()
    film_runners(race, range(1, 9))
    assert model_of(race).reports.get().evaluation["protocol"] == "forward"
    assert "Judged forward in time" in text(viewer.get(url("report", race)))
    assert all(clip.low_seconds < clip.high_seconds for clip in clip_results(race))


def test_a_clip_unlike_any_in_training_is_marked(viewer, trained):
    usual, odd = (
        embedded_clip(trained, bib, trained.points.first(), 33000, has_split=False)
        for bib in ("98", "99")
    )
    alter(odd, lambda vectors: vectors["sb_rgb_512"].__iadd__(5))
    train(trained)
    assert "Out of range" in text(viewer.get(odd.get_absolute_url()))
    assert "Out of range" not in text(viewer.get(usual.get_absolute_url()))
    assert "Out of range" in text(viewer.get(url("leaderboard", trained), {"q": "99"}))


def test_an_earlier_split_moves_the_combined_estimate_and_never_the_videos(viewer, trained):
    first, second = trained.points.all()
    clip = embedded_clip(trained, "99", second, 40000, has_split=False)
    train(trained)
    before = clip_results(trained).get(pk=clip.pk)
    assert before.combined_seconds is None
    type_time(clip.runner, first, "in", 32000, None)
    train(trained)
    after = clip_results(trained).get(pk=clip.pk)
    assert after.predicted_seconds == before.predicted_seconds
    assert after.combined_seconds == pytest.approx(32000 * 100 / 84, abs=60)
    page = text(viewer.get(clip.get_absolute_url()))
    assert duration(after.combined_seconds) in page.partition("Combined with earlier splits")[2]
    row = text(viewer.get(url("leaderboard", trained), {"q": "99"}))
    assert duration(after.combined_seconds) not in row
