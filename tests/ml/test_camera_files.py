"""Files whose timestamps, tracks or tags do not mean what they seem to."""

import json
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import av
import numpy as np
import pytest

from ml import video
from ml.errors import InputError
from ml.scanning.camera_time import camera_time, corrected
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, scan_stretch
from ml.tracking.detection import load_detector
from tests.shared_data import shared

SIZE = (128, 64)
CLOSED_AT = datetime(2024, 6, 1, 10, tzinfo=UTC)


def picture(number):
    """The number in eight black or white bars, over a lower half with a white left corner."""
    pixels = np.zeros((64, 128, 3), np.uint8)
    pixels[:32] = 255 * np.unpackbits(np.uint8([number])).repeat(16)[:, None]
    pixels[48:, :16] = 255
    return av.VideoFrame.from_ndarray(pixels, "rgb24")


def number_in(pixels):
    return int(np.packbits(pixels[16, 8::16, 0] > 128)[0])


def write(path, numbers, fps=25, first_seconds=0, tags=(), prepare=lambda stream: None):
    with av.open(path, "w", options={"movflags": "use_metadata_tags"}) as container:
        container.metadata.update(tags)
        stream = container.add_stream("libx264", fps, {"g": "10", "b_strategy": "0", "bf": "2"})
        stream.width, stream.height = SIZE
        prepare(stream)
        for index, number in enumerate(numbers):
            frame = picture(number)
            frame.pts, frame.time_base = first_seconds * fps + index, Fraction(1, fps)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def shown(path, info, *window):
    return [number_in(frame) for frame in video.frames(path, info, SIZE, *window)]


# FFmpeg reports the second and third as leaps forward, and the third then falls back mid-piece.
@pytest.mark.parametrize("starts", [(0, 0, 0), (1000, 0, 5), (70, 0, 3), (20, 15, 10)])
def test_timestamps_that_start_again_give_one_unbroken_video(tmp_path, starts):
    pieces = (
        write(tmp_path / f"{index}.ts", range(80 * index, 80 * index + 80), 5, start)
        for index, start in enumerate(starts)
    )
    (path := tmp_path / "joined.ts").write_bytes(b"".join(each.read_bytes() for each in pieces))
    info = video.VideoInfo(**json.loads(json.dumps(asdict(video.probe(path)))))
    assert info.seconds == pytest.approx(48)
    assert [frame.seconds for frame in video.decoded(path, info)] == pytest.approx(
        np.arange(240) / 5
    )
    for start in range(0, 1200, 95):
        assert shown(path, info, start, start + 10) == [start // 5] * 5 + [start // 5 + 1] * 5
    assert 30 < next(video.decoded(path, info, 45)).seconds <= 45


def test_one_wrong_timestamp_is_not_a_restart(tmp_path):
    source = write(tmp_path / "a.ts", range(200), first_seconds=30)
    content = bytearray(source.read_bytes())
    headers = [at for at in range(len(content)) if content.startswith(b"\0\0\1\xe0", at)]
    for packet, step in ((50, 8), (120, -8)):
        # Bits 15 to 21 of both timestamps, which count thirds of a second.
        for stamp in range(1 + (content[headers[packet] + 7] >> 6 == 3)):
            content[headers[packet] + 11 + 5 * stamp] += 2 * step
    source.write_bytes(content)
    info = video.probe(source)
    assert (info.restarts, round(info.seconds)) == ([], 8)


def test_streams_that_damage_invents_are_passed_over(tmp_path):
    content = bytearray(write(path := tmp_path / "a.ts", range(250), 5).read_bytes())
    starts = [at for at in range(0, len(content), 188) if content[at + 1 : at + 3] == b"\x41\0"]
    for stream_id, at in enumerate(starts[150:240], 1):
        content[at + 2] = stream_id
    path.write_bytes(content)
    assert video.probe(path, allow_damage=True).seconds == pytest.approx(50)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("flip", ["hflip", "vflip"])
def test_a_mirrored_video_is_shown_as_a_player_shows_it(tmp_path, degrees, flip):
    path = write(
        tmp_path / "a.mp4",
        [0] * 3,
        prepare=lambda stream: stream.set_display_rotation(degrees, **{flip: True}),
    )
    info = video.probe(path)
    turned = np.rot90(picture(0).to_ndarray(), degrees // 90)
    expected = np.fliplr(turned) if flip == "hflip" else np.flipud(turned)
    frame = next(video.frames(path, info, (info.width, info.height)))
    assert np.array_equal(frame > 128, expected > 128)


@pytest.mark.parametrize("suffix", ["mov", "mkv"])
def test_a_still_in_the_default_track_is_passed_over(tmp_path, suffix):
    with av.open(path := tmp_path / f"a.{suffix}", "w") as container:
        still, moving = (container.add_stream("libx264", 25) for _ in range(2))
        (still.width, still.height), (moving.width, moving.height) = (256, 128), SIZE
        still.disposition = av.stream.Disposition.default
        for stream, numbers in ((still, [255]), (moving, range(50))):
            for number in numbers:
                container.mux(stream.encode(picture(number)))
            container.mux(stream.encode())
    assert shown(path, video.probe(path)) == list(range(50))


@pytest.mark.parametrize(
    ("capture_fps", "playing_fps", "seconds"),
    [
        pytest.param("240.000000", 30, 1, id="slow motion"),
        pytest.param("240.000000", 240, 1, id="slow motion with true timestamps"),
        pytest.param("2.000000", 30, 120, id="time-lapse"),
        pytest.param("60.000000", 20, 12, id="frames dropped in poor light"),
        *((text, 30, 8) for text in ("0", "nan", "inf", "fast")),
    ],
)
def test_times_are_those_of_the_filming(tmp_path, capture_fps, playing_fps, seconds):
    tags = {"com.android.capture.fps": capture_fps}
    info = video.probe(path := write(tmp_path / "a.mp4", range(240), playing_fps, tags=tags))
    assert info.seconds == pytest.approx(seconds)
    late = info.frame_count * 4 // 5
    assert shown(path, info, late, late + 1) == [pytest.approx(192, abs=2)]


def test_an_info_from_before_a_field_existed_decodes_as_its_boxes_were_found(tmp_path):
    path = write(tmp_path / "a.mp4", range(50), tags={"com.android.capture.fps": "200"})
    assert shown(path, video.VideoInfo(*SIZE, *SIZE, 2, 0)) == list(range(50))


@pytest.mark.parametrize(
    ("tags", "seconds_before"),
    [
        ({}, 0),
        ({"com.android.version": "14"}, 8),
        ({"com.android.version": "14", "com.android.capture.fps": "120"}, 2),
    ],
)
def test_android_stamps_the_end_of_a_file(tmp_path, tags, seconds_before):
    tags = tags | {"creation_time": CLOSED_AT.isoformat()}
    path = write(tmp_path / "a.mp4", range(240), 30, tags=tags)
    start, typed = CLOSED_AT - timedelta(seconds=seconds_before), CLOSED_AT + timedelta(hours=1)
    assert camera_time(path, UTC) == start
    assert [corrected(path, UTC, each) for each in (CLOSED_AT, start, typed)] == [
        start,
        start,
        typed,
    ]


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_a_bare_stream_is_refused_with_how_to_wrap_it(tmp_path, codec):
    with av.open(path := tmp_path / "a.bin", "w", format=codec) as container:
        stream = container.add_stream(codec, 25, {"x265-params": "log-level=none"})
        stream.width, stream.height = SIZE
        container.mux(stream.encode(picture(1)) + stream.encode())
    with pytest.raises(InputError, match=r"bare video stream.*ffmpeg"):
        video.probe(path)


def test_the_reported_bare_stream_is_refused_with_how_to_wrap_it():
    with pytest.raises(InputError, match=r"bare video stream.*ffmpeg"):
        video.probe(shared("footage/reported/bare_stream.h264"))


@pytest.mark.parametrize(
    ("name", "count"), [("timestamps_restart.ts", 2), ("still_as_default_track.mov", 1)]
)
def test_each_reported_file_gives_its_passages(paper_models, name, count):
    detector = load_detector(paper_models / "yolox_nano.onnx")
    path = shared(f"footage/reported/{name}")
    stretch = Stretch([(path, video.probe(path, allow_damage=True))])
    passages, _ = scan_stretch(stretch, detector, Rules())
    assert len(passages) == count
