import shutil
from collections import Counter

import numpy as np
import pytest
import torch

from ml import simulator
from ml.encoders.backbones.streams import Stream, placement
from ml.encoders.masking import Masked
from ml.encoders.pipeline import embed, find_passages, load_pipeline, open_footage
from ml.encoders.recipe import obtain_recipe
from ml.errors import InputError
from ml.tracking.passages import Passage
from ml.weights import Folders
from tests.ml.study.published_networks import C3D, ResNet

SMALL = np.random.default_rng(0).integers(0, 256, (32, 112, 112, 3), np.uint8)
FRAMES = SMALL.repeat(2, 1).repeat(2, 2)
CLIP = Masked(FRAMES, FRAMES[0], np.tile([0, 0, 224, 224], (32, 1)))
COUNTS = {34: (3, 4, 6, 3), 50: (3, 4, 6, 3), 101: (3, 4, 23, 3), 200: (3, 24, 36, 3)}


def assert_same_features(backbone, path, network, colours):
    windows = torch.tensor(colours, dtype=torch.float32).view(2, 16, 112, 112, 3).movedim(-1, 1)
    with torch.no_grad():
        expected = network.eval()(windows).mean(0).numpy()
    (features,) = Stream(backbone, path, 3, placement("cpu", "fp32"))(CLIP)
    assert np.linalg.norm(features - expected) < 1e-4 * np.linalg.norm(expected)


@pytest.mark.parametrize("depth", COUNTS)
def test_a_resnet_of_the_first_release_loads(depth, tmp_path):
    torch.manual_seed(0)
    network = ResNet(COUNTS[depth], depth > 34, "A" if depth == 34 else "B", 400)
    state = {f"module.{key}": value for key, value in network.state_dict().items()}
    saved = {"epoch": 1, "arch": f"resnet-{depth}", "state_dict": state}
    torch.save(saved, tmp_path / "r.pth", _use_new_zipfile_serialization=False)
    colours = SMALL - np.array([114.7748, 107.7354, 99.4750])
    assert_same_features(f"resnet3d-{depth}", tmp_path / "r.pth", network, colours)


def test_a_resnet_of_the_later_release_loads_and_no_other_depth_takes_it(tmp_path):
    torch.manual_seed(0)
    network, path = ResNet(COUNTS[34], False, "B", 700), tmp_path / "r.pth"
    torch.save({"state_dict": network.state_dict(), "scheduler": {"at": Counter([50])}}, path)
    colours = (SMALL / 255 - [0.4345, 0.4051, 0.3775]) / [0.2768, 0.2713, 0.2737]
    assert_same_features("resnet3d-34", path, network, colours)
    with pytest.raises(InputError, match="not a checkpoint of resnet3d-50"):
        Stream("resnet3d-50", path, 3, placement("cpu"))


def test_c3d_loads(tmp_path):
    torch.manual_seed(0)
    network = C3D()
    torch.save(network.state_dict(), tmp_path / "c3d.pickle", _use_new_zipfile_serialization=False)
    assert_same_features("c3d", tmp_path / "c3d.pickle", network, SMALL)


def test_missing_weights_say_where_to_get_them(tmp_path):
    with pytest.raises(InputError, match=r"r3d50_K_200ep.pth from https://github.com/kenshohara"):
        obtain_recipe(Folders(tmp_path, tmp_path), backbone="resnet3d-50")


def test_the_pipeline_embeds_rgb_alone_and_a_scenery_free_of_the_track(paper_models, tmp_path):
    shutil.copy(paper_models / "yolox_nano.onnx", tmp_path)
    torch.manual_seed(0)
    torch.save(C3D().state_dict(), tmp_path / "c3d.pickle")
    # By day: at night the runner's lamp lights the ground, so the scene itself changes.
    race = simulator.plan_race(5, clip_seconds=1.6, start_hour=4)
    folders = Folders(tmp_path, tmp_path)
    pipeline = load_pipeline(obtain_recipe(folders, backbone="c3d"), folders, precision="fp32")
    simulator.write_clip(race, race.passages[0], tmp_path / "clip.mp4")
    footage = open_footage(tmp_path / "clip.mp4", pipeline)
    passage = find_passages(footage, pipeline)[0]
    vectors = embed(footage, passage, ["sb", "bg"], pipeline)
    assert set(vectors) == {"sb_rgb_40", "bg_rgb_40", "gait", "scene"}

    shorter = Passage(passage.start_frame + 12, passage.boxes[12:])
    moved = embed(footage, shorter, ["sb", "bg"], pipeline)
    shift = {key: np.linalg.norm(moved[key] - vectors[key]) for key in vectors}
    assert shift["bg_rgb_40"] < 0.3 * shift["sb_rgb_40"]
