import numpy as np
import pytest

from ml.simulator import film, plan_race, stage_passage
from ml.tracking.detection import Yolox


@pytest.fixture(scope="module")
def rgb():
    race = plan_race(5, runners=1, points=1, daylight=False, views=("side-on",))
    return next(film(stage_passage(race, race.passages[0])))


@pytest.mark.parametrize("columns", [slice(None), slice(200, 440)])
def test_a_canvas_in_the_frames_shape_finds_what_the_square_finds(paper_models, rgb, columns):
    frame, path = np.ascontiguousarray(rgb[:, columns]), paper_models / "yolox_nano.onnx"
    square, shaped = (Yolox(path, is_square)(frame) for is_square in (True, False))
    assert not np.array_equal(square, shaped)
    assert shaped[0, :4] == pytest.approx(square[0, :4], abs=1.5)


def test_a_model_that_takes_no_other_size_is_given_the_square(paper_models, rgb, monkeypatch):
    monkeypatch.setattr("ml.tracking.detection.for_any_size", lambda content: content)
    path = paper_models / "yolox_nano.onnx"
    assert np.array_equal(Yolox(path, is_square=False)(rgb), Yolox(path)(rgb))
