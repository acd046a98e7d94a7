"""Uploads through the real pipeline, on the hub weights, which need nothing from ../shared."""

from dataclasses import replace

import pytest

from ml import simulator, video
from tests.site.support import run_jobs, text, upload, url
from webapp.analysis.models import Analysis

PLAN = simulator.plan_race(3, runners=4, points=1, clip_seconds=1.6)


@pytest.fixture(autouse=True)
def hub_weights(settings, weights_downloads):
    settings.WEIGHTS_DOWNLOAD_DIR = weights_downloads
    settings.NEW_RACE_WEIGHT_SET = "hub"


@pytest.fixture
def filmed(tmp_path):
    def film(scene):
        simulator.write_scene(scene, tmp_path / "scene.mp4")
        return (tmp_path / "scene.mp4").read_bytes()

    return film


def test_each_bad_file_fails_alone_with_its_cause_and_is_kept(editor, race, filmed):
    scene = simulator.stage_passage(PLAN, PLAN.passages[0])
    brief = replace(PLAN, clip_seconds=0.6)
    good = filmed(scene)
    bad = {
        "The file is empty": b"",
        "is not a video": b"bib,time\n" * 50,
        "cut short": good[: len(good) // 2],
        "Nobody is in this video": filmed(replace(scene, runners=(), bystanders=())),
        "at least one second": filmed(simulator.stage_passage(brief, brief.passages[0])),
    }
    clips = {cause: upload(editor, race, f"{cause}.mp4", content) for cause, content in bad.items()}
    good_clip = upload(editor, race, "Garañón/7.mp4", good)
    run_jobs()
    for cause, clip in clips.items():
        assert cause in clip.jobs.get().reason
        assert clip.recording.file.read() == bad[cause]
    assert good_clip.embeddings.get().recipe == Analysis.objects.get().recipe
    assert "never saw motion" in text(editor.get(url("race_settings", race)))


def test_a_close_call_is_asked_about_and_a_click_settles_it(editor, race, filmed, tmp_path):
    clip = upload(editor, race, "7.mp4", filmed(simulator.stage_together(PLAN, PLAN.passages[:2])))
    run_jobs()
    assert not clip.embeddings.exists()
    assert "Click the one who is bib 7" in text(editor.get(clip.get_absolute_url()))
    vectors = []
    for track in clip.recording.tracks.all()[:2]:
        assert editor.get(url("preview", race, track.pk, "still"))["Content-Type"] == "image/jpeg"
        editor.post(url("pick_runner", race, clip.pk, track.pk))
        run_jobs()
        vectors.append(bytes(clip.embeddings.get().vectors))
    assert vectors[0] != vectors[1]
    masked = editor.get(url("preview", race, track.pk, "masked_video"))
    (tmp_path / "masked.mp4").write_bytes(b"".join(masked.streaming_content))
    info = video.probe(tmp_path / "masked.mp4")
    assert (info.width, info.height, info.frame_count) == (224, 224, len(track.box_array))


def test_a_race_keeps_its_weights_until_its_owner_asks(owner, race, filmed, settings, paper_models):
    first, second = (filmed(simulator.stage_passage(PLAN, each)) for each in PLAN.passages[:2])
    upload(owner, race, "1.mp4", first)
    run_jobs("video")
    settings.WEIGHTS_SUPPLIED_DIR = paper_models
    clip = upload(owner, race, "2.mp4", second)
    run_jobs("video")
    assert clip.embeddings.get().recipe.value.weight_set == "hub"
    assert "are now on this machine" in text(owner.get(url("race_settings", race)))
    owner.post(url("switch_weights", race), {"weights": "paper"})
    run_jobs("video")
    recipe = Analysis.objects.get().recipe
    assert race.clips.filter(embeddings__recipe=recipe).count() == 2
    assert "flow stream starts from the RGB" in text(owner.get(url("race_settings", race)))
