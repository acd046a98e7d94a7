"""An MP4 with no index gives the pictures that it holds, in the order and at the times filmed."""

import av
import numpy as np
import pytest

from ml import video
from ml.errors import InputError
from ml.video.recovery import is_unclosed, recover
from ml.video.source import opened
from tests.ml.unclosed import film, unclosed_bytes
from tests.shared_data import shared


def moving_noise(count, seed, height=64):
    ground = np.random.default_rng(seed).integers(0, 255, (height // 4, 32 + count, 3), np.uint8)
    ground = ground.repeat(4, 0).repeat(4, 1)
    return [ground[:, index : index + 128].copy() for index in range(count)]


def decoded(source):
    with opened(source) as (container, stream):
        frames = list(container.decode(stream))
        return [each.time for each in frames], [bytes(each.to_ndarray().data) for each in frames]


def listed(source):
    """Where each picture ends, and when it is shown."""
    with opened(source) as (container, stream):
        return [(p.pos + p.size, p.pts) for p in container.demux(stream) if p.size]


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
@pytest.mark.parametrize(("sound", "loudness"), [("aac", 0.3), ("pcm_s16le", 0.002)])
def test_every_picture_before_any_cut_comes_back_exactly(tmp_path, codec, sound, loudness):
    whole = film(tmp_path / "whole.mov", moving_noise(10, 1), codec, sound, loudness)
    truth = film(tmp_path / "truth.mov", moving_noise(60, 2), codec, sound, loudness)
    content, path = unclosed_bytes(truth), tmp_path / "unclosed.mov"
    ends, (_, pictures) = [end for end, _ in listed(truth)], decoded(truth)
    for cut in [len(content), *np.random.default_rng(3).integers(ends[1], len(content), 20)]:
        path.write_bytes(content[:cut])
        assert is_unclosed(path)
        times, found = decoded(recover(path, whole))
        count = sum(end <= cut for end in ends)
        # The last few may lack the B-frames that come before them, or their second slice.
        sure = count if cut == len(content) else max(count - 4, 0)
        assert count <= len(found) <= count + 1
        assert found[:sure] == pictures[:sure]
        assert times[:sure] == pytest.approx(np.arange(sure) / 25)


@pytest.mark.parametrize(
    "name",
    [
        "android_slowmo_vfr.mp4",
        "gopro_max_timecode.mp4",
        "iphone14_hevc_dolbyvision.mov",
        "iphone6_rotated.mov",
    ],
)
def test_a_real_cameras_file_comes_back(tmp_path, name):
    whole = shared(f"footage/formats/{name}")
    (path := tmp_path / name).write_bytes(unclosed_bytes(whole))
    recovered = recover(path, whole)
    before, after = (np.array(listed(each)) for each in (whole, recovered))
    assert list(after[:, 0] - len(recovered.index)) == list(before[:, 0])
    assert list(np.argsort(after[:, 1])) == list(np.argsort(before[:, 1]))
    # Upright, which the iPhone 6's is only by its tag.
    assert len({(info.width, info.height) for info in map(video.probe, (whole, recovered))}) == 1


def test_space_that_the_camera_had_set_aside_adds_nothing(tmp_path):
    whole = film(tmp_path / "whole.mp4", moving_noise(30, 1))
    (path := tmp_path / "unclosed.mp4").write_bytes(unclosed_bytes(whole) + bytes(200_000))
    assert decoded(recover(path, whole)) == decoded(whole)


@pytest.mark.parametrize(("codec", "height"), [("libx265", 64), ("libx264", 96), ("libx264", 32)])
def test_a_file_with_other_settings_is_no_help(tmp_path, codec, height):
    other = film(tmp_path / "other.mp4", moving_noise(5, 1, height), codec)
    content = unclosed_bytes(film(tmp_path / "own.mp4", moving_noise(30, 1)))
    (path := tmp_path / "unclosed.mp4").write_bytes(content)
    with pytest.raises(InputError, match="same camera made with the same settings"):
        recover(path, other)


def test_only_an_mp4_of_h264_or_hevc_helps(tmp_path):
    own = film(tmp_path / "own.mp4", moving_noise(5, 1))
    (path := tmp_path / "unclosed.mp4").write_bytes(unclosed_bytes(own))
    with av.open(own) as source, av.open(other := tmp_path / "other.mkv", "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda each: each.size, source.demux(video=0)):
            packet.stream = stream
            copy.mux(packet)
    assert not is_unclosed(own) and not is_unclosed(other)
    with pytest.raises(InputError, match="whole MP4 or MOV"):
        recover(path, other)
