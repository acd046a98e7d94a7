"""Against a real MediaMTX on loopback."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import chain, repeat
from types import SimpleNamespace

import av
import numpy as np
import pytest

from benchmarks.support.servers import free_port
from benchmarks.support.streams import PASSWORD, publishing, running_mediamtx
from ml import video
from ml.errors import InputError
from ml.live import rtsp, takes
from ml.live.rtsp import StreamError, Trouble
from ml.video import h264
from ml.video.joined import InMemory
from tests.live.servers import eventually, program


@pytest.fixture(scope="module")
def address():
    program("mediamtx")
    with running_mediamtx() as address:
        yield address


def counting(path, size, seconds):
    """Each frame is one level brighter than the one before."""
    frames = (np.full((*size[::-1], 3), 20 + n, np.uint8) for n in range(25 * seconds))
    options = {"preset": "ultrafast", "g": "10", "x264-params": "repeat-headers=1"}
    h264.write(frames, size, path, options)
    return path


def trouble(address):
    with pytest.raises(StreamError) as caught:
        next(rtsp.packets(address))
    assert PASSWORD not in repr(caught.value) and caught.value.__cause__ is None
    return caught.value.trouble


def one_connection(address):
    """Its pieces, once there are any, and how it ended."""
    found = []
    try:
        for piece in takes.pieces(rtsp.packets(address)):
            found.append(piece)
    except StreamError as error:
        return found and (found, error.trouble)
    return found, None


def test_each_wrong_address_has_its_cause(address):
    assert trouble(address.replace(PASSWORD, "wrong")) == Trouble.PASSWORD
    assert trouble(address) == trouble(f"{address}2") == Trouble.NO_STREAM
    assert trouble(f"rtsp://camera:{PASSWORD}@127.0.0.1:{free_port()}/") == Trouble.NO_ANSWER


@pytest.mark.parametrize("wrong", ["a.mp4", "http://a:secret@127.0.0.1/", "rtsp://a:secret/1@b/"])
def test_what_is_no_rtsp_address_is_refused_unrepeated(wrong):
    with pytest.raises(InputError) as caught:
        rtsp.require_address(wrong)
    assert "secret" not in str(caught.value)


def test_sound_alone_is_no_video(address):
    with (
        ThreadPoolExecutor() as pool,
        av.open(address, "w", "rtsp", options={"rtsp_transport": "tcp"}) as output,
    ):
        stream = output.add_stream("pcm_alaw", 8000, layout="mono")
        output.start_encoding()
        asked = pool.submit(trouble, address)
        while not wait([asked], 0.05).done:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), layout="mono")
            silence.sample_rate = 8000
            output.mux(stream.encode(silence))
    assert asked.result() == Trouble.NO_VIDEO


def test_any_first_pieces_play_and_are_stamped_with_their_time(address, tmp_path):
    with publishing(counting(tmp_path / "a.mp4", (64, 48), 4), address) as camera:
        found, ending = eventually(lambda: one_connection(address))
    assert ending == Trouble.STALLED and found[-1].is_last and len(found) > 2
    for count in (1, len(found)):
        source = InMemory(b"".join(each.content for each in found[:count]))
        info = video.probe(source)
        levels = [int(rgb[0, 0, 0]) for rgb in video.frames(source, info, (64, 48))]
        assert np.abs(np.array(levels) - np.arange(len(levels)) - levels[0]).max() <= 3
    assert abs(levels[-1] - 119) <= 3
    filmed_at = camera.began + (levels[0] - 20) / 25
    assert -0.2 < found[0].starts_at.timestamp() - filmed_at < time.time() - filmed_at


def test_a_change_of_size_ends_the_connection():
    def encoded(width):
        codec = av.CodecContext.create("libx264", "w")
        codec.width, codec.height, codec.pix_fmt, codec.gop_size = width, 48, "yuv420p", 2
        frames = [av.VideoFrame(width, 48, "yuv420p") for _ in range(5)]
        return [packet for frame in (*frames, None) for packet in codec.encode(frame)]

    assert len(list(rtsp._of_one_format(iter(encoded(64) + encoded(96)), "h264"))) == 5


def test_sound_does_not_hide_that_the_picture_has_stopped(monkeypatch):
    monkeypatch.setattr(rtsp, "TIMEOUT_SECONDS", -1)
    picture, sound = (SimpleNamespace(stream_index=index) for index in (0, 1))
    packets = chain([picture], repeat(sound))
    assert list(rtsp._video(packets, SimpleNamespace(index=0))) == [picture]


@pytest.mark.parametrize(("is_made_up_for", "starts"), [(False, [0, 28]), (True, [0])])
def test_a_stall_leaves_later_times_right(tmp_path, monkeypatch, is_made_up_for, starts):
    """A network delivers what it has held up, and a camera that hangs goes on from where it was."""
    monkeypatch.setattr(takes, "_CLOCK_SECONDS", 10)
    frames = (np.zeros((48, 64, 3), np.uint8) for _ in range(25 * 30))
    h264.write(frames, (64, 48), tmp_path / "a.mp4", {"preset": "ultrafast", "g": "25"})
    clock = SimpleNamespace(seconds=0)

    def stalling(file):
        for packet in file.demux(video=0):
            seconds = float((packet.pts or 0) * packet.time_base)
            late_seconds = max(seconds, 18) if is_made_up_for else seconds + 8
            clock.seconds = 1000 + (seconds if seconds < 10 else late_seconds)
            yield packet

    with av.open(tmp_path / "a.mp4") as file:
        found = list(takes.pieces(stalling(file), lambda: clock.seconds))
    assert [round(each.starts_at.timestamp()) - 1000 for each in found if not each.offset] == starts
