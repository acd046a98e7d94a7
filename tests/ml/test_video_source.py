"""Videos that are read from elsewhere, and a storage that fails while they are."""

import errno
import io
from pathlib import Path

import av
import numpy as np
import pytest

from ml import video
from ml.errors import InputError
from ml.video import h264
from ml.video.source import Reported, looks_whole


class Away(Exception):
    pass


class Flaky:
    """Gives 2 kB a read, until its reads are used up."""

    def __init__(self, content, reads, failure=Away):
        self.content, self.reads, self.failure = content, reads, failure

    def open(self, mode):
        source = self

        class Reader(io.BytesIO):
            def read(self, count):
                source.reads -= 1
                if source.reads >= 0:
                    return super().read(min(count, 2048))
                if source.failure:
                    raise source.failure
                return b""

        return Reader(self.content)


def noise(path, **options):
    pictures = np.random.default_rng(0).integers(0, 255, (40, 32, 32, 3), np.uint8)
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream("libx264", 25, {"g": "10"}, width=32, height=32)
        for rgb in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode())
    return path


def read_all(source, allow_damage):
    info = video.probe(source, allow_damage)
    return np.stack(list(video.frames(source, info, (32, 32), 15)))


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize("allow_damage", [False, True])
def test_a_failure_at_any_read_is_never_taken_for_damage_or_the_end(tmp_path, suffix, allow_damage):
    path = noise(tmp_path / f"a.{suffix}")
    sound = Flaky(path.read_bytes(), 10**6)
    assert np.array_equal(read_all(sound, allow_damage), read_all(path, allow_damage))
    for reads in range(10**6 - sound.reads):
        with pytest.raises(Away):
            read_all(Flaky(sound.content, reads), allow_damage)


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt, KeyboardInterrupt), (EOFError, EOFError), (None, OSError)],
)
def test_nor_is_an_interrupt_or_a_short_read(tmp_path, failure, raised):
    with pytest.raises(raised):
        video.probe(Flaky(noise(tmp_path / "a.mkv").read_bytes(), 5, failure), allow_damage=True)


def test_measuring_reports_how_far_it_is(tmp_path):
    shares = []
    video.probe(Reported(Flaky(noise(tmp_path / "a.mkv").read_bytes(), 10**6), shares.append))
    assert shares[0] < 0.5 < shares[-1] <= 1


def test_an_mkv_that_is_cut_short_is_refused_unless_damage_is_allowed(tmp_path):
    path = noise(tmp_path / "a.mkv")
    assert looks_whole(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    assert not looks_whole(path)
    with pytest.raises(InputError, match="cut short"):
        video.probe(path)
    assert 0.5 < video.probe(path, allow_damage=True).seconds < 1.5


def test_an_mkv_that_was_streamed_declares_no_size_and_is_read(tmp_path):
    assert video.probe(noise(tmp_path / "a.mkv", live="1")).frame_count == 40


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_writing_to_a_full_disk_says_so():
    with pytest.raises(OSError) as raised:
        h264.write(np.zeros((3, 32, 32, 3), np.uint8), (32, 32), Path("/dev/full"), {})
    assert raised.value.errno == errno.ENOSPC
