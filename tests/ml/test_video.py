import socket
from fractions import Fraction

import av
import numpy as np
import pytest

from ml import video
from ml.errors import InputError
from tests.shared_data import shared


def write_counter(path, milliseconds, rotation=0, **container_options):
    """Frame n has the grey level 2n, and a white top left corner."""
    with av.open(path, "w", options=container_options) as container:
        stream = container.add_stream("libx264", options={"crf": "5", "g": "10"})
        stream.width, stream.height = 96, 64
        stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for number, stamp in enumerate(milliseconds):
            pixels = np.full((64, 96, 3), 2 * number, np.uint8)
            pixels[:16, :16] = 255
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = round(stamp)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def numbers(path, *window):
    info = video.probe(path)
    return [frame[32, 48].mean() / 2 for frame in video.frames(path, info, (96, 64), *window)]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize("fps", [10, 25, 50])
def test_frames_are_picked_by_timestamp(tmp_path, fps, suffix):
    path = write_counter(tmp_path / f"a.{suffix}", 5000 + np.arange(2 * fps) * 1000 / fps)
    everything = numbers(path)
    expected = (np.arange(45) + 0.25) * fps // 25
    assert everything[:45] == pytest.approx(expected, abs=0.9)
    assert numbers(path, 31, 40) == everything[31:40]


@pytest.mark.parametrize(("rotation", "corner"), [(90, (-1, 0)), (180, (-1, -1)), (-90, (0, -1))])
def test_a_rotated_video_comes_out_upright(tmp_path, rotation, corner):
    path = write_counter(tmp_path / "a.mp4", range(0, 200, 40), rotation)
    info = video.probe(path)
    frame = next(video.frames(path, info, (info.width, info.height)))
    assert frame.shape[:2] == ((64, 96) if rotation == 180 else (96, 64))
    assert frame[corner].min() > 240


@pytest.mark.parametrize("options", [{}, {"movflags": "faststart"}])
def test_a_copy_that_stopped_early_is_refused(tmp_path, options):
    path = write_counter(tmp_path / "a.mp4", range(0, 4000, 40), **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match="cut short"):
        video.probe(path)


@pytest.mark.parametrize("name", ["list.m3u8", "list.mp4"])
def test_a_playlist_is_never_followed(tmp_path, name):
    write_counter(tmp_path / "other.ts", range(0, 2000, 40))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n".format
        remote = f"http://127.0.0.1:{server.getsockname()[1]}/other.ts"
        for playlist in ("ffconcat version 1.0\nfile other.ts\n", hls("other.ts"), hls(remote)):
            (tmp_path / name).write_text(playlist)
            with pytest.raises(InputError, match="not a video"):
                video.probe(tmp_path / name)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("name", "width", "height", "seconds", "frames"),
    [
        ("android_slowmo_vfr.mp4", 1280, 720, 0.07, 7),
        ("first_pts_10s.mp4", 1137, 640, 4.0, 120),
        ("fragmented.mp4", 1080, 720, 1.0, 30),
        ("gopro_max_timecode.mp4", 848, 480, 10.51, 315),
        ("hdr10_av1.mp4", 720, 1280, 4.24, 127),
        ("iphone14_hevc_dolbyvision.mov", 720, 1280, 0.13, 4),
        ("iphone6_rotated.mov", 320, 568, 4.0, 120),
        ("mjpeg_camera.avi", 320, 240, 2.73, 41),
        ("sony_a7m3_interlaced.mts", 1920, 1080, 0.52, 13),
        ("vp9_odd_dimensions.webm", 161, 121, 1.0, 30),
    ],
)
def test_real_camera_files_have_their_true_shape_and_length(name, width, height, seconds, frames):
    path = shared(f"footage/formats/{name}")
    info = video.probe(path)
    assert (info.width, info.height, round(info.seconds, 2)) == (width, height, seconds)
    size = info.scaled(160)
    shapes = [(rgb.shape, rgb.dtype) for _, rgb in video.source_frames(path, info, size)]
    assert shapes == [((size[1], size[0], 3), np.uint8)] * frames


@pytest.mark.parametrize("colour_range", [1, 2])
def test_quick_scaling_gives_nearly_the_same_pixels(colour_range):
    rgb = np.random.default_rng(0).integers(40, 216, (5, 8, 3), np.uint8)
    raw = av.VideoFrame.from_ndarray(rgb).reformat(1001, 563, "yuv420p")
    raw.colorspace, raw.color_range = av.video.reformatter.Colorspace.ITU709, colour_range
    frame = video.Frame(0, raw, damaged=False, is_mirrored=True)
    difference = frame.rgb((104, 58), quickly=True) - frame.rgb((104, 58)).astype(int)
    assert 0 < np.abs(difference).mean() < 2
