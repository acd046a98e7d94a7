from datetime import timedelta

import pytest
from django.utils import timezone

from tests.site.analysis.steps import film_runners, later_edition, model_of
from tests.site.support import embedded_clip, run_jobs, text, url
from webapp.actions.core import event_action
from webapp.analysis import versions
from webapp.analysis.models import Analysis, Prediction, Recipe
from webapp.analysis.results import clip_results
from webapp.audit.models import Change
from webapp.jobs.queue import enqueue
from workers import claims, runner


def post(client, race, **fields):
    page = text(client.post(url("model_versions", race), fields, follow=True))
    run_jobs()
    return page


def test_a_pinned_version_stays_in_use_and_predicts_new_clips(owner, trained):
    first = model_of(trained)
    post(owner, trained, pin=first.pk)
    film_runners(trained, [8])
    assert model_of(trained) == first
    assert [clip.is_out_of_fold for clip in clip_results(trained).filter(bib="8")] == [False] * 2
    post(owner, trained, unpin="")
    assert model_of(trained).version == 2


def test_the_papers_model_can_be_chosen_and_compared(owner, trained):
    first = model_of(trained)
    post(owner, trained, regressor="mlp", timing="finished")
    second = model_of(trained)
    assert (first.regressor, second.regressor) == ("default", "mlp")
    response = owner.get(url("model_versions", trained), {"compare": [first.pk, second.pk]})
    for model, scores in response.context["comparison"]["rows"]:
        assert scores["mae"] == pytest.approx(model.reports.get().main["model"]["mae"])
    assert "Version 1 is clearly better" in text(response)
    assert "Tick two" in text(owner.get(url("model_versions", trained), {"compare": first.pk}))


def test_old_versions_go_unless_a_race_uses_them(owner, trained, monkeypatch):
    monkeypatch.setattr(versions, "KEPT_VERSIONS", 1)
    post(owner, trained, pin=model_of(trained).pk)
    film_runners(trained, [8])
    film_runners(trained, [9])
    assert sorted(trained.fitted_models.values_list("version", flat=True)) == [1, 3]


def test_last_years_model_predicts_at_once_and_is_tested_later(owner, trained):
    later = later_edition(trained)
    embedded_clip(later, "50", later.points.first(), 33000, has_split=False)
    post(owner, later, pin=model_of(trained).pk)
    assert clip_results(later).get().predicted_seconds == pytest.approx(33000, abs=600)
    assert "Not tested on this race yet" in text(owner.get(url("report", later)))
    film_runners(later, range(2, 9), pace=1.01)
    assert model_of(later) == model_of(trained)
    report = later.reports.get(model=model_of(trained))
    assert report.evaluation["protocol"] == "other_race"
    assert report.main["model"]["mae"] < report.main["baselines"]["background"]["mae"]
    assert "Trained on Ultra (2024) and tested on this" in text(owner.get(url("report", later)))


def test_a_race_without_labels_shows_that_a_borrowed_model_is_at_work(owner, trained):
    later = later_edition(trained)
    embedded_clip(later, "50", later.points.first(), 33000, has_split=False)
    owner.post(url("model_versions", later), {"pin": model_of(trained).pk})
    waiting = text(owner.get(url("leaderboard", later)))
    assert "The clips are being predicted" in waiting and "hx-get" in waiting
    later.jobs.filter(kind="train").update(status="failed", reason="Out of memory.")
    assert "Out of memory." in text(owner.get(url("leaderboard", later)))


def test_a_training_clip_that_comes_back_never_gets_its_fitted_value(owner, trained):
    def shown(race):
        fields = ("predicted_seconds", "margin_seconds", "is_out_of_fold")
        return list(clip_results(race).order_by("pk").values_list(*fields))

    out_of_fold, later = shown(trained), later_edition(trained)
    trained.clips.first().predictions.all().delete()
    post(owner, trained, pin=model_of(trained).pk)
    assert shown(trained) == out_of_fold
    film_runners(later, range(1, 8))
    post(owner, later, pin=model_of(trained).pk)
    assert shown(later) == out_of_fold
    assert "background" not in later.reports.get(model=model_of(trained)).main["baselines"]


def test_a_model_of_another_recipe_is_refused(owner, trained):
    later = later_edition(trained)
    recipe = Recipe.objects.create(pk="0" * 16, settings=model_of(trained).recipe.settings)
    Analysis.objects.create(race=later, recipe=recipe)
    assert "another recipe" in post(owner, later, pin=model_of(trained).pk)
    assert model_of(later) is None


def test_another_teams_model_cannot_be_used(outsider, trained):
    event = outsider.user.memberships.get().team.events.create(name="Theirs")
    theirs = event.races.create(name="Theirs")
    Analysis.objects.create(race=theirs, recipe=model_of(trained).recipe)
    page = post(outsider, theirs, pin=model_of(trained).pk)
    assert "no longer exists" in page
    assert "Ultra" not in page
    assert model_of(theirs) is None


def test_an_early_version_is_compared_on_the_clips_that_came_after_it(viewer, race):
    film_runners(race, range(1, 8))
    early = model_of(race)
    film_runners(race, range(14, 24))
    pair = {"compare": [early.pk, model_of(race).pk]}
    response = viewer.get(url("model_versions", race), pair)
    assert [scores["clips"] for _, scores in response.context["comparison"]["rows"]] == [34, 34]
    assert "Version 2 is clearly better" in text(response)
    Prediction.objects.filter(model=early, is_out_of_fold=False).delete()
    assert "has not predicted 20 of the clips" in text(
        viewer.get(url("model_versions", race), pair)
    )


def test_a_stale_page_undoes_neither_a_pin_nor_a_setting(owner, trained):
    first = model_of(trained)
    film_runners(trained, [8])
    second = model_of(trained)
    for _ in range(2):
        assert "Someone" not in post(owner, trained, pin=first.pk, pinned="")
    refused = post(owner, trained, pin=second.pk, pinned="")
    assert "to “Version 1 of Ultra (2024), pinned”, so it was not changed to “Version 2" in refused
    assert model_of(trained) == first
    assert Change.objects.filter(kind=Change.Kind.MODEL).count() == 1
    shown = {"initial-regressor": "default", "initial-timing": "clock"}
    post(owner, trained, regressor="lr", timing="clock", **shown)
    post(owner, trained, regressor="default", timing="finished", **shown)
    assert "Save again to replace" in post(owner, trained, regressor="svm", timing="clock", **shown)
    assert Analysis.objects.values_list("regressor", "timing").get() == ("lr", "finished")


def test_a_pin_waits_while_the_race_has_other_weights(owner, trained):
    def switch_to(recipe):
        with event_action(trained.event_id):
            Analysis.objects.update(recipe=recipe)
            versions.choose_model(trained)

    first = model_of(trained)
    post(owner, trained, pin=first.pk)
    switch_to(Recipe.objects.create(pk="0" * 16, settings=first.recipe.settings))
    for page in ("race", "leaderboard", "report", "model_versions"):
        assert "Version 1 of Ultra (2024) is pinned, but" in text(owner.get(url(page, trained)))
    switch_to(first.recipe)
    film_runners(trained, [8])
    assert model_of(trained) == first
    assert "is pinned, but" not in text(owner.get(url("race", trained)))


def test_a_race_that_loses_a_borrowed_model_falls_back_and_says_why(owner, trained):
    later = later_edition(trained)
    film_runners(later, range(2, 9), pace=1.01)
    own = model_of(later)
    post(owner, later, pin=model_of(trained).pk)
    warning = text(owner.get(url("race_settings", trained)))
    assert "Next year uses a model of this race" in warning
    owner.post(url("remove_race", trained), {"name": "Ultra"})
    assert model_of(later) == own
    run_jobs()
    for page in ("race", "leaderboard", "report", "model_versions"):
        said = text(owner.get(url(page, later)))
        assert "Version 1 of Ultra (2024) was pinned here, and was deleted with that race." in said
    assert "was pinned here" not in post(owner, later, unpin="", pinned="")


def test_a_new_version_waits_while_a_live_camera_films(trained):
    def versions_after_training():
        enqueue("train", trained.pk)
        runner.run(claims.claim_next("default", only_kinds=["train"]))
        return trained.fitted_models.count()

    embedded_clip(trained, "9", trained.points.first(), 40000)
    trained.event.recordings.update(grows_until=timezone.now())
    assert versions_after_training() == 1
    assert trained.jobs.get(kind="train").due_at > timezone.now() + timedelta(seconds=30)
    trained.fitted_models.update(created_at=timezone.now() - timedelta(seconds=91))
    assert versions_after_training() == 2
