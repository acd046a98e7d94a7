import csv
import io

import numpy as np
import pytest

from tests.site.analysis.steps import film_runners, model_of
from tests.site.direct_writes import labels_changed
from tests.site.support import embedded_clip, run_jobs, text, url
from webapp.analysis.models import unpacked
from webapp.analysis.results import clip_results
from webapp.races.models import Split


def test_pages_say_how_many_more_clips_training_needs(viewer, race):
    film_runners(race, range(1, 5))
    assert model_of(race) is None
    for page in ("race", "clips", "leaderboard", "report"):
        assert "after 4 more labelled clips" in text(viewer.get(url(page, race)))


def test_a_trained_on_clip_shows_its_out_of_fold_value(trained):
    clips = list(clip_results(trained))
    shown = np.mean([abs(clip.difference_seconds) for clip in clips]) / 60
    evaluation = model_of(trained).reports.get().main
    assert all(clip.is_out_of_fold for clip in clips)
    assert shown == pytest.approx(evaluation["model"]["mae_minutes"])
    assert shown < evaluation["baselines"]["point_median"]["mae_minutes"]
    assert all(array.dtype != object for array in unpacked(model_of(trained).arrays).values())


def test_a_clip_without_a_split_is_predicted_and_trains_nothing(trained):
    before = model_of(trained)
    clip = embedded_clip(trained, "99", trained.points.first(), 33000, has_split=False)
    labels_changed(trained)
    run_jobs()
    result = clip_results(trained).get(pk=clip.pk)
    assert (result.actual_seconds, result.is_out_of_fold) == (None, False)
    assert result.predicted_seconds == pytest.approx(33000, abs=1800)
    assert model_of(trained) == before


def test_a_corrected_split_trains_again(editor, trained):
    before, point = model_of(trained), trained.points.first()
    runner = trained.runners.get(bib="1")
    editor.post(runner.get_absolute_url(), {"save": "splits", f"in_{point.pk}": "7:45:00"})
    run_jobs()
    assert model_of(trained) != before
    assert clip_results(trained).get(runner=runner, point=point).actual_seconds == 27900


def test_doubted_splits_train_nothing(trained):
    Split.objects.filter(runner__bib__in=["1", "2"]).update(doubt=Split.Doubt.TOO_FAST)
    labels_changed(trained)
    run_jobs()
    assert model_of(trained) is None


def test_the_leaderboard_is_filtered_sorted_and_downloaded(viewer, trained):
    def download(**query):
        content = viewer.get(url("leaderboard_csv", trained), query).content
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))

    for bib, name in (("3", "=1+1<script>"), ("5", "Núñez"), ("6", "álvarez"), ("7", "Zoe")):
        runner = trained.runners.get(bib=bib)
        runner.name = name
        runner.save()
    assert {row["bib"] for row in download(q="NUNEZ")} == {"5"}
    assert [row["bib"] for row in download(sort="name")[::2]] == list("3651247")
    rows = download(point=trained.points.first().pk, sort="-actual")
    assert [row["bib"] for row in rows] == list("7654321")
    assert rows[-1]["actual"] == "7:38:20"
    assert {row["name"] for row in download(q="3")} == {"'=1+1<script>"}
    page = text(viewer.get(url("leaderboard", trained), {"q": "1+1"}))
    assert page.count("=1+1&lt;script&gt;</a>") == 1
    assert "Runner 4" not in page


def test_the_report_has_the_error_of_each_quartile(viewer, trained):
    own, page = (
        model_of(trained).reports.get().main["model"],
        text(viewer.get(url("report", trained))),
    )
    for part in (own, *own["quartiles"]):
        assert f"{part['mae_minutes']:.1f}" in page
        assert f"{part['mae']:.4f}" in page
