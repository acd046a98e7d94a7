import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.support.plain_i3d import PlainI3D
from ml import weights
from ml.encoders.backbones import layers
from ml.encoders.backbones.batch import Batch, Batcher
from ml.encoders.backbones.streams import Stream, placement
from ml.encoders.masking import SIDE, Masked, mask
from ml.errors import InputError
from ml.weights.checkpoints import IMAGENET_MEAN, IMAGENET_STD, read_tensors
from tests.ml.plain_networks import inflated_resnet18, random_i3d

FP32 = placement("cpu", "fp32")


def relative_error(found, expected):
    return np.linalg.norm(found - np.asarray(expected)) / np.linalg.norm(expected)


def masked_noise(frame_count, waypoints, jumps=False):
    """Random pixels in a box that glides, or jumps, through the waypoints."""
    position = np.linspace(0, len(waypoints) - 1, frame_count)
    position = position.round() if jumps else position
    edges = [np.interp(position, range(len(waypoints)), edge) for edge in np.transpose(waypoints)]
    pixels = np.random.default_rng(0).integers(0, 256, (frame_count, SIDE, SIDE, 3), np.uint8)
    clip = mask(pixels, np.column_stack(edges).round().astype(int), "sb")
    return clip, torch.from_numpy(clip.frames).permute(3, 0, 1, 2)[None] / 255


@pytest.fixture(scope="module")
def thin_i3d(tmp_path_factory):
    path = tmp_path_factory.mktemp("weights") / "rgb.pt"
    # The publisher's files are in torch's old format.
    torch.save(random_i3d(3), path, _use_new_zipfile_serialization=False)
    with pytest.MonkeyPatch.context() as patch:
        # An eighth of the channels must take the path that all of them would.
        patch.setattr(layers, "_LEAST_WINOGRAD_CHANNELS", layers._LEAST_WINOGRAD_CHANNELS // 8)
        return Stream("i3d", path, 3, FP32), PlainI3D(random_i3d(3))


corners, sizes = st.integers(-30, SIDE), st.integers(0, 110)
boxes = st.builds(
    lambda x, y, w, h: np.clip([x, y, x + w, y + h], 0, SIDE), corners, corners, sizes, sizes
)


@settings(max_examples=10)
@given(st.integers(24, 60), st.lists(boxes, min_size=1, max_size=3), st.booleans())
@example(24, [[0, 0, SIDE, SIDE]], False)
@example(25, [[0, 0, 0, 0]], False)
@example(175, [[0, 0, 9, 30], [200, 190, SIDE, SIDE]], True)
def test_fast_i3d_equals_the_plain_network(thin_i3d, frame_count, waypoints, jumps):
    fast, plain = thin_i3d
    clip, pixels = masked_noise(frame_count, waypoints, jumps)
    for found, expected in zip(fast(clip), plain(pixels * 2 - 1), strict=True):
        assert relative_error(found, expected) < 1e-5


def test_clips_with_a_zero_background_share_its_work_and_still_equal_the_plain_network(thin_i3d):
    fast, plain = thin_i3d
    for frame_count in (64, 65, 66, 67, 64, 24):
        clip, _ = masked_noise(frame_count, [[frame_count, 90, frame_count + 20, 130]])
        fields = (clip.frames - clip.background.astype(np.float32)) / 255
        found = fast(Masked(fields, np.zeros_like(fields[0]), clip.boxes))
        expected = plain(torch.from_numpy(fields).permute(3, 0, 1, 2)[None])
        assert relative_error(found[1], expected[1]) < 1e-5


@pytest.mark.parametrize("backbone", ["i3d", "inflated-resnet18"])
def test_a_batch_of_unequal_clips_gives_what_each_gives_alone(
    thin_i3d, weights_downloads, backbone
):
    stream = thin_i3d[0]
    if backbone != "i3d":
        path = weights.obtain("resnet18.a1_in1k.safetensors", weights.Folders(weights_downloads))
        stream = Stream(backbone, path, 3, FP32)
    clips = [masked_noise(count, [[count, 0, 99, 80]])[0] for count in (25, 24, 30)]
    for clip, found in zip(clips, stream.together(clips), strict=True):
        assert relative_error(found[-1], stream(clip)[-1]) < 1e-5


def test_a_batch_shrinks_until_it_fits_and_every_caller_gets_its_own_answer():
    sizes = []

    def run(clips):
        # The first batch lasts until everyone else is waiting.
        while not sizes and len(clips) + len(batcher._waiting) < 8:
            time.sleep(0.01)
        sizes.append(len(clips))
        if len(clips) > 2:
            raise torch.OutOfMemoryError
        return [-clip for clip in clips]

    batcher = Batcher(run)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(batcher, range(8))) == [-number for number in range(8)]
    assert max(sizes) > 2
    assert sum(size for size in sizes if size <= 2) == 8


def test_a_batch_of_one_that_does_not_fit_is_not_tried_again():
    def run(clips):
        raise torch.OutOfMemoryError

    with pytest.raises(torch.OutOfMemoryError):
        Batcher(run)(None)


def test_a_batch_that_does_not_fit_lets_go_of_its_tensors(thin_i3d, monkeypatch):
    stream, through, made = thin_i3d[0], Batch.through, []

    def through_a_small_card(*arguments):
        if len(made) == 6:
            raise torch.OutOfMemoryError
        batch = through(*arguments)
        made.append(weakref.ref(batch.values[0]))
        return batch

    monkeypatch.setattr(Batch, "through", through_a_small_card)
    with pytest.raises(torch.OutOfMemoryError) as still_held:
        Batcher(stream.together)(masked_noise(24, [[0, 0, 9, 9]])[0])
    assert still_held.value.__traceback__
    assert [tensor() is None for tensor in made] == [True] * 6


def test_values_that_overflow_are_refused(tmp_path):
    torch.save(random_i3d(3) | {"logits.conv3d.bias": torch.full((400,), np.inf)}, tmp_path / "w")
    with pytest.raises(InputError, match="overflowed"):
        Stream("i3d", tmp_path / "w", 3, FP32)(masked_noise(24, [[0, 0, 9, 9]])[0])


def test_the_fast_resnet_equals_the_inflated_network(weights_downloads):
    path = weights.obtain("resnet18.a1_in1k.safetensors", weights.Folders(weights_downloads))
    clip, pixels = masked_noise(27, [[0, 150, 20, SIDE], [40, 100, 70, 190]])
    pixels = (pixels - IMAGENET_MEAN.view(3, 1, 1, 1)) / IMAGENET_STD.view(3, 1, 1, 1)
    (found,) = Stream("inflated-resnet18", path, 3, FP32)(clip)
    assert relative_error(found, inflated_resnet18(read_tensors(path), pixels)) < 1e-4


class Payload:
    def __reduce__(self):
        return print, ("ran",)


@pytest.mark.parametrize("content", [{"x": Payload()}, {"fc.weight": torch.ones(1)}])
def test_a_file_that_is_not_the_backbones_weights_is_refused(tmp_path, capsys, content):
    torch.save(content, tmp_path / "rgb.pt")
    with pytest.raises(InputError, match="download it again"):
        Stream("i3d", tmp_path / "rgb.pt", 3, FP32)
    assert "ran" not in capsys.readouterr().out


@pytest.mark.parametrize("device", ["cuda:99", "tpu"])
def test_a_missing_device_is_refused_not_replaced(device):
    with pytest.raises(InputError, match=device):
        placement(device)
