import numpy as np
import pytest

from ml.encoders.interface import Shot, encode
from ml.encoders.pipeline import gait_encoder
from ml.errors import InputError
from ml.tracking.passages import Passage


@pytest.fixture
def shot():
    frames = list(np.random.default_rng(0).integers(256, size=(25, 90, 160, 3), dtype=np.uint8))
    return Shot(Passage(0, np.tile([0.4, 0.2, 0.6, 0.8], (25, 1))), frames, (160, 90))


def box_height(shot):
    return {"height_px": np.diff(shot.pixel_boxes[:, [1, 3]]).mean(0)}


def test_a_users_own_encoder_runs_beside_the_built_in_ones(shot):
    arrays = encode(shot, [gait_encoder, box_height])
    assert arrays["height_px"] == pytest.approx([54])
    assert np.array_equal(arrays["gait"], gait_encoder(shot)["gait"])


def test_one_encoder_cannot_replace_anothers_array(shot):
    with pytest.raises(InputError, match="height_px"):
        encode(shot, [box_height, box_height])
