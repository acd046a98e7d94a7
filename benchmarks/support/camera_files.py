"""Simulated recordings as a camera would encode them, made cheaply and kept between runs.

The simulator's 640×360 frames are enlarged. A group of pictures in which nobody passes is encoded
once a minute and its packets repeated, which costs a decoder just what new ones would.
"""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.support.timed import timed
from ml.simulator.camera import FPS
from ml.simulator.long_take import LIGHT_FRAMES, camera_tags, film_recording
from ml.simulator.recording import RawRecording

FOLDER = Path.home() / ".cache" / "splitsight" / "benchmarks"
_GROUP_FRAMES = 2 * FPS


@dataclass(frozen=True)
class Encoding:
    size: tuple[int, int] = (1920, 1080)
    bits_per_second: int = 12_000_000
    b_frames: int = 0


def camera_file(recording: RawRecording, encoding: Encoding, repeats: int = 1) -> Path:
    """With `repeats`, the whole recording is shown so many times over."""
    digest = hashlib.sha256(repr((recording, encoding, repeats)).encode()).hexdigest()
    path = FOLDER / f"{digest[:16]}.mp4"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        _write(recording, encoding, repeats, unfinished)
        unfinished.rename(path)
    return path


def decoding_seconds(path: Path, stop_seconds: float) -> dict[str, float]:
    """The baseline: every frame up to there decoded on all cores, and nothing done with it."""

    def decode() -> None:
        with av.open(path) as container:
            container.streams.video[0].thread_type = "AUTO"
            deque(islice(container.decode(video=0), round(stop_seconds * FPS)), maxlen=0)

    return timed(decode)


def _write(recording: RawRecording, encoding: Encoding, repeats: int, path: Path) -> None:
    shown = _shown_groups(recording)
    numbers = (start + i for start in dict.fromkeys(shown) for i in range(_GROUP_FRAMES))
    with av.open(path, "w", format="mp4") as container:
        container.metadata.update(camera_tags(recording))
        stream = container.add_stream("libx264", FPS, _x264_options(encoding))
        stream.width, stream.height = encoding.size
        packets = _encoded(film_recording(recording, numbers), stream)
        last_shown = {start: index for index, start in enumerate(shown * repeats)}
        groups: dict[int, list[av.Packet]] = {}
        for index, start in enumerate(shown * repeats):
            group = groups.pop(start, None) or list(islice(packets, _GROUP_FRAMES))
            if last_shown[start] > index:
                groups[start] = group
            container.mux([_moved(p, index * _GROUP_FRAMES - (group[0].pts or 0)) for p in group])


def _shown_groups(recording: RawRecording) -> list[int]:
    """For each group of pictures, the first frame of the one that is filmed for it."""
    shown, quiet = [], dict[int, int]()
    for start in range(0, round(recording.seconds * FPS), _GROUP_FRAMES):
        first, last = start / FPS, (start + _GROUP_FRAMES) / FPS
        busy = any(
            c.enters_seconds < last and first < c.leaves_seconds for c in recording.crossings
        )
        shown.append(start if busy else quiet.setdefault(start // LIGHT_FRAMES, start))
    return shown


def _x264_options(encoding: Encoding) -> dict[str, str]:
    # The quickest search, with the High profile's tools that make a camera's file dear to decode.
    tools = "cabac=1:8x8dct=1:deblock=0,0:subme=1"
    return {
        "preset": "ultrafast",
        "x264-params": f"{tools}:keyint={_GROUP_FRAMES}:bframes={encoding.b_frames}",
        "b": str(encoding.bits_per_second),
        "maxrate": str(encoding.bits_per_second),
        "bufsize": str(2 * encoding.bits_per_second),
        "threads": "1",
        "colorspace": "smpte170m",
    }


def _encoded(frames: Iterable[np.ndarray], stream: av.VideoStream) -> Iterator[av.Packet]:
    for rgb in frames:
        enlarged = cv2.resize(rgb, (stream.width, stream.height))
        planes = np.asarray(cv2.cvtColor(enlarged, cv2.COLOR_RGB2YUV_I420), np.uint8)
        yield from stream.encode(av.VideoFrame.from_numpy_buffer(planes, "yuv420p"))
    yield from stream.encode()


def _moved(packet: av.Packet, by_frames: int) -> av.Packet:
    copy = av.Packet(bytes(packet))
    copy.pts, copy.dts = ((stamp or 0) + by_frames for stamp in (packet.pts, packet.dts))
    copy.stream, copy.time_base, copy.duration = packet.stream, packet.time_base, 1
    copy.is_keyframe = packet.is_keyframe
    return copy
