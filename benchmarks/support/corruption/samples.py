"""Small, sound files of each format, and stand-ins for the networks that suit the videos."""

import io
import json
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.timing_import import timing_file
from ml.encoders.masking import Masked
from tests.ml.timing import samples as timing

_WIDTH, _HEIGHT, _FRAMES = 128, 72, 32
# By file name: the codec, its pixel format and the container's options.
_VIDEOS: dict[str, tuple[str, str, dict[str, str]]] = {
    "h264.mp4": ("libx264", "yuv420p", {}),
    "fragments.mp4": ("libx264", "yuv420p", {"movflags": "frag_keyframe+empty_moov"}),
    "hevc.mov": ("libx265", "yuv420p10le", {}),
    "h264.mkv": ("libx264", "yuv420p", {}),
    "vp9.webm": ("libvpx-vp9", "yuv420p", {}),
    "h264.ts": ("libx264", "yuv420p", {}),
    "mpeg2.mpg": ("mpeg2video", "yuv420p", {}),
    "mjpeg.avi": ("mjpeg", "yuvj420p", {}),
    "h264.flv": ("libx264", "yuv420p", {}),
    "wmv2.wmv": ("wmv2", "yuv420p", {}),
}


def videos() -> dict[str, bytes]:
    """A white block crosses a dark scene."""
    return {name: _video(name, *how) for name, how in _VIDEOS.items()}


def _video(name: str, codec: str, pixel_format: str, options: dict[str, str]) -> bytes:
    file = io.BytesIO()
    file.name = name
    # Without random ids and threads, the same seed harms the same bytes in every run.
    with av.open(file, "w", container_options=options | {"fflags": "+bitexact"}) as container:
        encoding = {"g": "12", "threads": "1", "x265-params": "log-level=none:pools=none"}
        stream = container.add_stream(codec, 25, encoding)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = _WIDTH, _HEIGHT, pixel_format
        for number in range(_FRAMES):
            rgb = np.full((_HEIGHT, _WIDTH, 3), 40, np.uint8)
            rgb[20:52, 8 + 3 * number : 22 + 3 * number] = 255
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode())
    return file.getvalue()


class BrightDetector:
    long_side, frame_step, confident_score = 416, 3, 0.5

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        left, top, width, height = cv2.boundingRect((rgb[..., 1] > 200).astype(np.uint8))
        return np.reshape([[left, top, left + width, top + height, 0.9]] * bool(width), (-1, 5))


def mean_colour(clip: Masked) -> list[np.ndarray]:
    return [np.resize(clip.frames[0].mean((0, 1)), 512).astype(np.float32)]


def timing_files() -> dict[str, bytes]:
    rows = [line.split(",")[:6] for line in timing_file(runners=6).decode().splitlines()]
    header, *runners = rows
    passages = [
        f"{bib};{point};2024-03-01 {time:0>8}"
        for bib, _, *times in runners
        for point, time in zip(header[2:], times, strict=True)
    ]
    fields = [{"Expression": f"T{index}", "Label": label} for index, label in enumerate(header)]
    listed = {"list": {"Fields": fields}, "data": [[row[0], "1", *row] for row in runners]}
    return {
        "wide.csv": "\n".join(map(",".join, rows)).encode(),
        "long.csv": "\r\n".join(["Bib;Point;Time", *passages]).encode("utf-16"),
        "list.json": json.dumps(listed).encode(),
        "book.xlsx": timing.workbook(Splits=rows),
        "book.ods": timing.ods("".join(timing.ods_row(*row) for row in rows)),
        "book.xls": Path(timing.__file__).with_name("splits.xls").read_bytes(),
    }
