"""Each limit on a video, just under and just over."""

import io
import os
from fractions import Fraction
from types import SimpleNamespace

import av
import pytest

from ml import video
from ml.encoders.pipeline import open_footage
from ml.errors import InputError
from ml.video import source as video_source


def declared(path, width, height, pixel_ratio="1:1"):
    """One black frame, in a sparse file."""
    path.write_text(f"YUV4MPEG2 W{width} H{height} F25:1 A{pixel_ratio} Cmono\nFRAME\n")
    os.truncate(path, path.stat().st_size + width * height)
    return path


def encoded(name, codec, width, height, numbers=range(10)):
    file = io.BytesIO()
    file.name = name
    with av.open(file, "w") as container:
        stream = container.add_stream(codec, 25, {"bf": "0"}, width=width, height=height)
        for number in numbers:
            frame = av.VideoFrame.from_bytes(bytes(width * height * 4), width, height)
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return file.getvalue()


def stamped(path, stamps, per_second=1):
    """A frame at each stamp, which lasts for one."""
    with av.open(path, "w", format="matroska" if per_second == 1 else "mov") as container:
        stream = container.add_stream("mjpeg", per_second, width=16, height=16, pix_fmt="yuvj420p")
        frame = av.VideoFrame.from_bytes(bytes(16 * 16 * 4), 16, 16)
        (picture,) = map(bytes, stream.encode(frame) + stream.encode())
        for index, stamp in enumerate(stamps):
            packet = av.Packet(picture)
            packet.stream, packet.time_base = stream, Fraction(1, per_second)
            packet.pts, packet.dts, packet.duration = stamp, min(index, stamp), 1
            container.mux(packet)
    return path


@pytest.mark.parametrize(
    ("under", "over", "cause"),
    [
        ((8192, 4320), (8193, 4320), "larger than 8K"),
        ((4320, 8192), (4320, 8193), "larger than 8K"),
        ((4096, 4320, "2:1"), (4097, 4320, "2:1"), "larger than 8K"),
        ((128, 16), (129, 16), "8 times as long"),
        ((16, 128), (16, 129), "8 times as long"),
        ((16, 16, "1:8"), (16, 16, "1:16"), "8 times as long"),
    ],
)
def test_size_and_shape(tmp_path, under, over, cause):
    assert video.probe(declared(tmp_path / "under.y4m", *under)).source_width == under[0]
    with pytest.raises(InputError, match=cause):
        video.probe(declared(tmp_path / "over.y4m", *over))


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.ts", "libx264"), ("a.flv", "libx264"), ("a.mpg", "mpeg2video")],
)
def test_too_large_a_picture_is_refused_without_a_decoder(tmp_path, monkeypatch, name, codec):
    (path := tmp_path / name).write_bytes(encoded(name, codec, 64, 48))
    monkeypatch.setattr(video_source, "MAX_PIXELS", 64 * 48 - 1)
    monkeypatch.setattr(video.decoding, "opened", None)
    with pytest.raises(InputError, match="larger than 8K"):
        video.probe(path)


def test_a_picture_may_grow_in_mid_stream_but_is_not_decoded_past_the_limit(tmp_path, monkeypatch):
    small = encoded("a.ts", "libx264", 64, 48)
    (path := tmp_path / "a.ts").write_bytes(
        small + encoded("a.ts", "libx264", 128, 96, range(10, 20))
    )

    def widths(allow_damage):
        return {frame.raw.width for frame in video.decoded(path, video.probe(path, allow_damage))}

    assert widths(allow_damage=True) == {64, 128}
    monkeypatch.setitem(video_source._DECODER_OPTIONS, "max_pixels", str(128 * 96 - 1))
    assert widths(allow_damage=True) == {64}
    with pytest.raises(InputError, match="damaged"):
        widths(allow_damage=False)


def test_frame_rate(tmp_path):
    assert video.probe(stamped(tmp_path / "under", range(1000), 1000)).seconds == 1
    with pytest.raises(InputError, match="over 1000 frames a second"):
        video.probe(stamped(tmp_path / "over", range(1001), 1001))


@pytest.mark.parametrize(
    ("before", "seconds", "cause"),
    [
        (range(0, 90, 10), 100, "less than one frame in 10"),
        (range(0, 172_799, 9), 48 * 3600, "48 hours"),
    ],
)
def test_true_length(tmp_path, before, seconds, cause):
    assert video.probe(stamped(tmp_path / "under", [*before, seconds - 1])).seconds == seconds
    with pytest.raises(InputError, match=cause):
        video.probe(stamped(tmp_path / "over", [*before, seconds]), allow_damage=True)


def test_a_tiny_file_cannot_claim_a_day(tmp_path):
    with pytest.raises(InputError, match="less than one frame"):
        video.probe(stamped(tmp_path / "jump", [0, 1, 86_400, 86_401]), allow_damage=True)


def test_one_wild_timestamp_is_damage_and_not_the_length(tmp_path):
    path = stamped(tmp_path / "wild", [0, 1, 2, 10**6, 4, 5, 6])
    assert video.probe(path, allow_damage=True).seconds == 7
    with pytest.raises(InputError, match="cut short or damaged"):
        video.probe(path)


@pytest.mark.parametrize(
    ("fits", "past", "cause"), [(1, 0.96, "at least one second"), (600, 600.04, "over 10 minutes")]
)
def test_length_of_a_clip(fits, past, cause):
    pipeline = SimpleNamespace(detector=SimpleNamespace(long_side=416))
    assert open_footage(None, pipeline, video.VideoInfo(64, 48, 64, 48, fits, 0)).size == (64, 48)
    with pytest.raises(InputError, match=cause):
        open_footage(None, pipeline, video.VideoInfo(64, 48, 64, 48, past, 0))
