import json
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from ml import simulator
from tests.ml.idf1 import idf1
from tests.shared_data import shared


@pytest.fixture
def paper(settings, paper_models):
    settings.WEIGHTS_SUPPLIED_DIR = paper_models


@pytest.mark.parametrize(("name", "least"), [("pets09.avi", 0.65), ("tud_campus.mp4", 0.72)])
def test_track_keeps_identities_on_motchallenge(paper, tmp_path, name, least):
    path = shared(f"footage/tracking/{name}")
    call_command("track", path, out=tmp_path / "tracks.txt")
    truth = np.loadtxt(path.with_suffix(".gt.txt"), delimiter=",")
    assert idf1(truth, np.loadtxt(tmp_path / "tracks.txt", delimiter=",")) >= least


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("auto", 0.02)])
def test_embed_gives_the_known_answer(paper, tmp_path, precision, tolerance):
    out = tmp_path / "cricket.npz"
    call_command(
        "embed", shared("models/cricket.gif"), out=out, context=["full"], precision=precision
    )
    expected, found = json.loads(shared("models/cricket_expected.json").read_text()), np.load(out)
    for key, values in {
        "full_rgb_400": expected["logits"],
        "full_rgb_1024": expected["features"],
    }.items():
        assert np.linalg.norm(found[key][0] - values) / np.linalg.norm(values) < tolerance


def test_embed_lists_what_it_leaves_out_and_a_target_settles_a_close_call(
    settings, weights_downloads, tmp_path
):
    settings.WEIGHTS_DOWNLOAD_DIR = weights_downloads
    plan = simulator.plan_race(3, runners=4, points=1, clip_seconds=1.6)
    alone, pair, empty = (tmp_path / f"{name}.mp4" for name in ("alone", "pair", "empty"))
    scene = simulator.stage_together(plan, plan.passages[:2])
    simulator.write_clip(plan, plan.passages[0], alone)
    simulator.write_scene(scene, pair)
    empty.touch()
    out, errors = tmp_path / "out.npz", StringIO()
    with pytest.raises(CommandError, match="2 of 3 left out"):
        call_command("embed", alone, pair, empty, out=out, weights="hub", stderr=errors)
    assert f"{pair}: More than one person" in errors.getvalue()
    assert f"{empty}: The file is empty" in errors.getvalue()
    saved = dict(np.load(out))
    assert (list(saved["files"]), saved["sb_flow_512"].shape) == ([str(alone)], (1, 512))
    assert {"bg_rgb_512", "gait"} < saved.keys()
    assert json.loads(saved["recipe"].item())["weights"] == "hub"
    assert not [key for key in saved if key.endswith(("_400", "_1024"))]

    vectors = []
    for actor in scene.runners:
        left, top, right, bottom = simulator.true_boxes(scene, actor)[20]
        row = f"pair.mp4;21;{left};{top};{right - left};{bottom - top}"
        (tmp_path / "targets.csv").write_text(f"File;Frame;Left;Top;Width;Height\n{row}\n")
        call_command("embed", pair, out=out, weights="hub", targets=tmp_path / "targets.csv")
        vectors.append(np.load(out)["sb_rgb_512"])
    assert not np.allclose(*vectors)


def test_embed_names_a_frame_rate_that_is_too_low(paper, tmp_path):
    path, errors = shared("footage/reported/one_frame_a_second.mp4"), StringIO()
    with pytest.raises(CommandError, match="nothing was saved"):
        call_command("embed", path, out=tmp_path / "out.npz", stderr=errors)
    assert "frame rate is too low to show running: 1.0 frames a second" in errors.getvalue()
