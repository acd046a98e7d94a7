import pytest

from tests.site.analysis.steps import film_runners, later_edition, model_of
from tests.site.support import embedded_clip, run_jobs, text, url
from webapp.analysis import versions
from webapp.analysis.models import Analysis, Recipe
from webapp.analysis.results import clip_results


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
    assert "Trained on Ultra and tested on this race" in text(owner.get(url("report", later)))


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
