"""A race on the hub weights, a publisher on loopback, and a stand-in for the networks."""

import numpy as np
import pytest

from ml.encoders import gait
from ml.errors import InputError
from tests.ml.regression.scenes import made_up_scene
from tests.ml.test_weights import publisher  # noqa: F401
from tests.site.analysis.steps import model_of
from tests.site.support import run_jobs, text, url
from webapp.actions.models import pin
from webapp.actions.weights import begin_analysis, choose_weights
from webapp.analysis.models import Analysis, Embedding, Recipe, packed, unpacked
from webapp.analysis.results import clip_results
from webapp.audit.models import Change
from webapp.footage.models import Recording
from webapp.jobs.models import Job
from webapp.jobs.queue import cancel
from workers import claims, runner
from workers.better_weights import WeightsSeeker
from workers.tasks.weights import stored_recipe


@pytest.fixture(autouse=True)
def unreadable(publisher, settings, tmp_path, monkeypatch):  # noqa: F811
    """The ids of the clips that the stand-in fails on."""
    settings.WEIGHTS_DOWNLOAD_DIR, settings.NEW_RACE_WEIGHT_SET = tmp_path / "downloads", None
    clip_ids = set()

    def embed(job, progress):
        if job.clip_id in clip_ids:
            raise InputError("The video is damaged.")
        context = job.arguments["context"]
        old = unpacked(job.clip.embeddings.filter(context=context).earliest("pk").vectors)
        recipe = Recipe.objects.get(pk=job.arguments["recipe"]).value
        new = {
            key.replace("512", str(recipe.width)): np.resize(v, recipe.width) if "512" in key else v
            for key, v in old.items()
        }
        if context == "sb" and recipe.has_scene:
            split = job.clip.runner.splits.get(point=job.clip.point)
            new["scene"] = made_up_scene(job.clip.point.order, split.in_seconds)
            new["gait"] = new["gait"][: gait.MAP]
        Embedding.objects.create(
            clip=job.clip, recipe_id=job.arguments["recipe"], context=context, vectors=packed(new)
        )

    monkeypatch.setattr("workers.tasks.contexts.embed_context", embed)
    return clip_ids


@pytest.fixture
def on_hub(trained):
    Recording.objects.update(file="recordings/stand-in")
    return trained


def weights_of(race):
    return Analysis.objects.get(race=race).recipe.value.weight_set


def predicted_count(race):
    return clip_results(race).filter(predicted_seconds__isnull=False).count()


def run_one_job():
    Job.objects.filter(status="waiting").update(due_at=Job.objects.earliest("due_at").due_at)
    job = claims.claim_next("video") or claims.claim_next("default")
    if job:
        runner.run(job)
    return job


def test_a_race_moves_up_when_the_weights_arrive_and_never_lacks_predictions(on_hub, publisher):  # noqa: F811
    (publisher / "flow_imagenet.pt.faults").write_text("503 503 503")
    seeker, clip_count = WeightsSeeker(), on_hub.clips.count()
    for seconds in (0, 60):
        seeker.look(seconds)
        assert not on_hub.jobs.filter(kind="switch_weights").exists()
    seeker.look(120)
    while run_one_job():
        assert predicted_count(on_hub) == clip_count
    assert (weights_of(on_hub), model_of(on_hub).recipe.value.weight_set) == ("paper", "paper")
    assert Change.objects.filter(old="hub", new="paper").count() == 1
    assert not model_of(on_hub).is_estimate
    seeker.look(180)
    assert not on_hub.jobs.exclude(status="done").exists()


HOLDS = {
    "choice": lambda race: choose_weights(race, "hub"),
    "pin": lambda race: pin(race, model_of(race)),
    "deleted footage": lambda race: Recording.objects.filter(
        pk=race.clips.first().recording_id
    ).update(file=""),
}


@pytest.mark.parametrize("hold", HOLDS)
@pytest.mark.parametrize("jobs_before", [None, 3])
def test_nothing_automatic_overrules_a_hold_even_in_mid_move(on_hub, hold, jobs_before):
    if jobs_before:
        WeightsSeeker().look(0)
        assert [run_one_job().kind for _ in range(jobs_before)][-1] == "embed_context"
    HOLDS[hold](on_hub)
    WeightsSeeker().look(0)
    run_jobs()
    assert (weights_of(on_hub), predicted_count(on_hub)) == ("hub", on_hub.clips.count())


def test_a_race_moves_once_its_pin_is_gone_but_not_after_a_cancel_or_against_the_setting(
    on_hub, settings
):
    seeker, moves = WeightsSeeker(), on_hub.jobs.filter(kind="switch_weights")
    pin(on_hub, model_of(on_hub))
    seeker.look(0)
    pin(on_hub, None)
    settings.NEW_RACE_WEIGHT_SET = "hub"
    seeker.look(0)
    assert not moves.exists()
    settings.NEW_RACE_WEIGHT_SET = None
    seeker.look(0)
    assert cancel(moves.all()) == 1
    WeightsSeeker().look(0)
    assert moves.get().status == "cancelled"


def test_a_clip_that_fails_keeps_the_race_where_it_is_until_a_retry(owner, on_hub, unreadable):
    unreadable.add(on_hub.clips.first().pk)
    seeker = WeightsSeeker()
    seeker.look(0)
    run_jobs()
    seeker.look(60)
    assert (weights_of(on_hub), predicted_count(on_hub)) == ("hub", on_hub.clips.count())
    assert "1 clip could not be embedded" in text(owner.get(url("race_settings", on_hub)))
    unreadable.clear()
    owner.post(url("switch_weights", on_hub), {"weights": "paper"})
    run_jobs()
    assert model_of(on_hub).recipe.value.weight_set == "paper"


def test_an_owner_switches_a_stored_race_to_the_newer_recipe(owner, viewer, on_hub):
    offer, before = "Switch to the newer recipe", model_of(on_hub)
    for page in (url("report", on_hub), url("race_settings", on_hub)):
        assert offer in text(owner.get(page))
    assert "An owner of the team can switch" in text(viewer.get(url("report", on_hub)))
    owner.post(url("switch_weights", on_hub), {"weights": "hub"})
    assert model_of(on_hub) == before
    while run_one_job():
        assert predicted_count(on_hub) == on_hub.clips.count()
    assert (weights_of(on_hub), model_of(on_hub).config) == ("hub", "scene+gait")
    assert Change.objects.filter(old="1", new="2").count() == 1
    assert not on_hub.jobs.filter(arguments__context="bg").exists()
    page = text(owner.get(url("report", on_hub)))
    assert "never reads a file" in page and "first recipe" not in page


def test_a_choice_that_is_made_while_the_job_runs_wins(on_hub):
    choose_weights(on_hub, "paper")
    job = claims.claim_next("video")
    choose_weights(on_hub, "hub")
    runner.run(job)
    assert Job.objects.get(pk=job.pk).arguments == {"weight_set": "hub"}
    assert not on_hub.jobs.filter(kind="embed_context").exists()


def test_a_choice_from_before_the_first_clip_holds(race):
    choose_weights(race, "hub")
    begin_analysis(race, stored_recipe(lambda *_: None, weight_set="hub"))
    run_jobs()
    WeightsSeeker().look(0)
    run_jobs()
    assert weights_of(race) == "hub"
