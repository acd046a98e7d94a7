import io
import json
import re
from contextlib import chdir
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from django.core.management import call_command
from django.utils import timezone

from ml.errors import InputError
from ml.progress import no_progress
from ml.study import work
from tests.site.analysis.steps import film_runners, later_edition
from tests.site.support import run_jobs, text, url
from webapp.actions.core import event_action
from webapp.actions.studies import cancel_study, redo_studies
from webapp.analysis.models import Recipe, Study, StudyPiece
from webapp.audit.models import Change
from webapp.jobs.models import Job, Queue
from webapp.jobs.queue import enqueue
from workers import claims, recovery, runner
from workers.tasks.study import run_study

REGRESSORS = ["lr", "default"]


@pytest.fixture
def started(editor, trained):
    def start(**fields):
        asked = {"action": "start", "preset": "quick", "protocols": ["by_runner"], "seed": 3}
        editor.post(url("study", trained), asked | fields)
        study = Study.objects.latest("pk")
        study.settings |= {"regressors": REGRESSORS, "repeats": 2}
        study.save()

    return start


def on_each_piece(monkeypatch, act):
    """Returns the names of the pieces as they are worked. `act` gets how many came before."""
    names, piece = [], work._piece

    def watched(name, *arguments):
        act(len(names))
        names.append(name)
        return piece(name, *arguments)

    monkeypatch.setattr(work, "_piece", watched)
    return names


def test_the_command_gives_the_same_numbers_from_the_downloads(viewer, trained, started, tmp_path):
    later = later_edition(trained)
    film_runners(later, range(2, 9), pace=1.01)
    started(other_race=later.pk)
    run_jobs()
    page = viewer.get(url("study", trained))
    for name in (
        each for each in page.context["file_names"] if each.endswith(("npz", "csv", "json"))
    ):
        (tmp_path / name).write_bytes(viewer.get(url("study_file", trained, name)).content)
    output, words = io.StringIO(), page.context["command"].split()[1:]
    with chdir(tmp_path):
        call_command(*words, "--json", "--regressors", *REGRESSORS, stdout=output)
    shown = json.loads((tmp_path / "study.json").read_text())
    assert json.loads(output.getvalue()) == shown
    assert {row["protocol"] for row in shown["results"]} == {"by_runner", "other_race"}
    assert f"{shown['results'][0]['mae']:.3f}" in text(page)
    assert viewer.get(url("study_file", trained, "other.csv")).status_code == 404


def test_a_cancelled_study_resumes_where_it_stopped(editor, trained, started, monkeypatch):
    names = on_each_piece(monkeypatch, lambda done: done == 5 and cancel_study(Study.objects.get()))
    started()
    run_jobs()
    assert StudyPiece.objects.count() == 5
    assert "The study is stopped" in text(editor.get(url("study", trained)))
    editor.post(url("study", trained), {"action": "resume"})
    run_jobs()
    assert Study.objects.get().results
    # Only the piece that was under way is done twice.
    assert len(names) == len(set(names)) + 1
    assert not StudyPiece.objects.exists()


def test_a_study_whose_worker_died_ends_with_the_same_numbers(trained, started, monkeypatch):
    started()
    run_jobs()
    undisturbed = Study.objects.get().results

    class Killed(BaseException):
        pass

    def die_once(done):
        if done == 5 and trained.jobs.get(kind="study").attempts == 1:
            raise Killed

    names = on_each_piece(monkeypatch, die_once)
    started()
    # Not through the runner, which would tidy up as a killed process cannot.
    with pytest.raises(Killed):
        run_study(claims.claim_next(Queue.DEFAULT), no_progress)
    assert claims.claim_next(Queue.DEFAULT) is None
    trained.jobs.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    recovery.recover_lost_jobs()
    run_jobs()
    assert Study.objects.get().results == undisturbed
    assert len(names) == len(set(names)) > 5


def test_a_study_gives_way_to_training(trained, started, monkeypatch):
    on_each_piece(monkeypatch, lambda done: done == 1 and enqueue("train", trained.pk))
    started()
    runner.run(claims.claim_next(Queue.DEFAULT))
    assert StudyPiece.objects.count() == 2
    assert trained.jobs.get(kind="study").status == Job.Status.WAITING
    assert claims.claim_next(Queue.DEFAULT).kind == "train"


def test_the_full_study_first_embeds_the_other_context(editor, trained, started):
    started(preset="full")
    runner.run(claims.claim_next(Queue.DEFAULT))
    page = text(editor.get(url("study", trained)))
    assert "Embedding first: 14 to go" in page and "hx-get" in page
    # htmx would put the form's fields, and so its CSRF token, in the address.
    assert not re.search("<form[^>]* hx-get", page)
    editor.post(url("study", trained), {"action": "cancel"})
    assert not trained.jobs.filter(status=Job.Status.WAITING).exists()


def test_other_backbones_and_contexts_are_embedded_and_fill_their_rows(
    trained, started, monkeypatch
):
    def weights_of_c3d_alone(progress, backbone, flow):
        if backbone != "c3d":
            raise InputError("The weights are missing.")
        value = replace(trained.analysis.recipe.value, backbone=backbone)
        return Recipe.objects.create(pk=value.fingerprint, settings=vars(value))

    def embed(clip, passage, contexts, recipe, progress):
        if clip == trained.clips.first() and recipe.backbone == "c3d":
            raise InputError("The video is damaged.")
        vector = np.random.default_rng(clip.pk).random(512)
        streams = ["rgb", "flow"] if recipe.has_flow_stream else ["rgb"]
        return {f"{contexts[0]}_{stream}_512": vector for stream in streams}

    monkeypatch.setattr("workers.tasks.study.stored_recipe", weights_of_c3d_alone)
    monkeypatch.setattr("workers.tasks.contexts.clip_footage", lambda clip, pipeline: clip)
    monkeypatch.setattr(
        "workers.tasks.contexts.recipe_pipeline", lambda recipe, progress: recipe.value
    )
    monkeypatch.setattr("ml.encoders.pipeline.embed", embed)
    started(preset="full", backbones="on")
    run_jobs()
    results = Study.objects.get().results
    assert len(results["provenance"]["configs"]) == 8
    clips = {row["backbone"]: row["clips"] for row in results["backbones"] if "missing" not in row}
    assert clips == {"inflated-resnet18": 14, "c3d": 13}
    assert "Labels without an embedding were left out: clip-" in results["notes"][0]


def test_a_finished_study_stays_until_a_newer_one_is_finished(editor, trained, started):
    def seed_shown():
        return editor.get(url("study_file", trained, "study.json")).json()["provenance"]["seed"]

    started()
    run_jobs()
    started(seed=4)
    for action in ("cancel", "cancel", "discard", "discard"):
        page = text(editor.post(url("study", trained), {"action": action}, follow=True))
        assert "Verdict on" in page and seed_shown() == 3
    assert Study.objects.count() == 1
    started(seed=5)
    editor.post(url("study", trained), {"action": "cancel"})
    editor.post(url("study", trained), {"action": "resume"})
    run_jobs()
    assert (seed_shown(), Study.objects.count()) == (5, 1)
    steps = Change.objects.filter(kind=Change.Kind.MODEL).order_by("pk")
    assert [step.new for step in steps][1:] == [
        *("Started, with seed 4", "Stopped", "Discarded"),
        *("Started, with seed 5", "Stopped", "Resumed"),
    ]


def test_two_people_start_one_study(editor, owner, trained):
    asked = {"action": "start", "preset": "quick", "protocols": ["by_runner"], "unfinished": ""}
    editor.post(url("study", trained), asked | {"seed": 1})
    first = Study.objects.get()
    assert editor.post(url("study", trained), asked | {"seed": 1}).status_code == 302
    refused = text(owner.post(url("study", trained), asked | {"seed": 77}))
    assert "Someone has just started another study" in refused and 'value="77"' in refused
    assert Study.objects.get() == first
    owner.post(url("study", trained), asked | {"seed": 77, "unfinished": first.pk})
    late = editor.post(url("study", trained), {"action": "cancel", "study": first.pk}, follow=True)
    assert "finished, or been replaced" in text(late)
    assert Study.objects.get().settings["seed"] == 77
    assert trained.jobs.get(kind="study").is_pending


def test_the_command_says_that_a_race_was_simulated(viewer, trained, started, tmp_path):
    type(trained).objects.update(is_simulated=True)
    started()
    run_jobs()
    page, output = viewer.get(url("study", trained)), io.StringIO()
    for name in ("embeddings.npz", "labels.csv"):
        (tmp_path / name).write_bytes(viewer.get(url("study_file", trained, name)).content)
    words = [*page.context["command"].split()[1:], "--regressors", "lr", "--out", "."]
    with chdir(tmp_path):
        call_command(*words, stdout=output, stderr=io.StringIO())
    for said in (text(page), output.getvalue(), (tmp_path / "table1.csv").read_text()):
        assert "A simulated race: this says nothing" in said


@pytest.mark.parametrize(
    ("states", "kept", "runs"),
    [
        (["stopped"], "stopped", False),
        (["finished", "stopped"], "finished", True),
        (["finished", "running"], "running", True),
    ],
)
def test_an_erasure_resumes_no_study_that_someone_stopped(trained, started, states, kept, runs):
    made = {}
    for seed, state in enumerate(states):
        started(seed=seed)
        study = made[state] = Study.objects.latest("pk")
        study.files.create(name="labels.csv", content=b"bib 3")
        if state != "running":
            cancel_study(study)
        if state == "finished":
            Study.objects.update(results={"clips": 14})
    with event_action(trained.event_id):
        redo_studies(trained)
    left = Study.objects.get()
    assert (left, left.results, left.files.count()) == (made[kept], {}, 0)
    assert trained.jobs.get(kind="study").is_pending == runs


def test_a_study_of_too_few_clips_is_refused(editor, race):
    film_runners(race, range(1, 3))
    asked = {"action": "start", "preset": "quick", "protocols": ["paper"], "seed": 0}
    assert "Too few clips and runners" in text(editor.post(url("study", race), asked, follow=True))
    assert not Study.objects.exists()
