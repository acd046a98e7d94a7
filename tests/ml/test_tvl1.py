import cv2
import numpy as np
import pytest

from ml.encoders.recipe import Recipe
from ml.encoders.tvl1 import tvl1


def texture(seed, size=(64, 80)):
    noise = np.random.default_rng(seed).integers(0, 256, (size[1] // 5, size[0] // 5), np.uint8)
    return cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("motion", [(0.5, 0), (-2.25, 1.5), (0, -4)])
def test_it_finds_a_shift_to_a_fraction_of_a_pixel(motion):
    first = texture(0)
    second = cv2.warpAffine(first, np.c_[np.eye(2), motion], (64, 80), flags=cv2.INTER_CUBIC)
    error = np.linalg.norm(tvl1(first, second) - motion, axis=2)
    assert error[10:-10, 10:-10].mean() < 0.1


def test_it_keeps_the_edge_between_a_moving_thing_and_the_scene():
    first, second = texture(0), texture(0)
    first[20:60, 20:44] = second[20:60, 22:46] = texture(1, (24, 40))
    field = tvl1(first, second)
    assert np.abs(field[23:57, 23:41] - (2, 0)).mean() < 0.05
    assert np.abs(field[:, :16]).mean() < 0.05


@pytest.mark.parametrize("image", [np.full((48, 48), 128, np.uint8), texture(0, (10, 15))])
def test_a_flat_or_tiny_image_that_stands_still_has_no_flow(image):
    field = tvl1(image, image)
    assert field.shape == (*image.shape, 2)
    assert np.abs(field).max() < 1e-3


def test_embeddings_from_another_tvl1_are_another_recipe_and_those_from_dis_are_not():
    def fingerprint(flow):
        return Recipe("i3d", flow, "detector", "rgb", None, "pooling", "framing", 1).fingerprint

    assert fingerprint("dis") == "f4440e7acf7ea582"
    assert fingerprint("tvl1") != "0dc8af2bd6feddd4"
