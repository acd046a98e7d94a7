"""Video files in: upright, square-pixelled, progressive 8-bit RGB frames, by timestamp."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorTrc

from ml.errors import InputError

FPS = 25
MAX_PIXELS = 8192 * 4320
MAX_FPS = 1000

# Playlists (HLS, DASH, concat) and image sequences are demuxers too, and name other files or URLs.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,mxf,ogg,dv,gif,yuv4mpegpipe"
_HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
_TURNS = {
    1: [("transpose", "cclock")],
    2: [("hflip", ""), ("vflip", "")],
    3: [("transpose", "clock")],
}
_CUT_SHORT = "The video is cut short or damaged; copy it from the camera again."


@dataclass(frozen=True)
class VideoInfo:
    # As shown: upright, with square pixels.
    width: int
    height: int
    # Upright too, but counting the source's own pixels, which need not be square.
    source_width: int
    source_height: int
    seconds: float
    first_seconds: float

    @property
    def frame_count(self) -> int:
        """How many frames the video has at 25 fps."""
        return max(1, round(self.seconds * FPS))

    def scaled(self, long_side: int, least_short_side: int = 0) -> tuple[int, int]:
        """An even width and height for this video, never larger than it is."""
        sides = (self.width, self.height)
        scale = min(1, max(long_side / max(sides), least_short_side / min(sides)))
        width, height = (max(2, 2 * round(side * scale / 2)) for side in sides)
        return width, height


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    if not path.is_file():
        raise InputError("There is no such file; check its name and folder.")
    if not path.stat().st_size:
        raise InputError("The file is empty; copy it from the camera again.")
    try:
        container = av.open(
            f"file:{path.resolve()}",
            container_options={"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"},
            metadata_errors="ignore",
        )
    except av.FFmpegError as error:
        with path.open("rb") as file:
            # An MP4 keeps its index at the end, so a copy that stopped early cannot be opened.
            if file.read(8)[4:] == b"ftyp":
                raise InputError(_CUT_SHORT) from error
        raise InputError(
            "The file is not a video; use the camera's own file, such as an MP4 or MOV."
        ) from error
    with container:
        stream = container.streams.best("video")
        if (
            not isinstance(stream, av.VideoStream)
            or stream.disposition & av.stream.Disposition.attached_pic
        ):
            raise InputError("The file holds no picture; use the camera's video file.")
        if stream.codec_context is None:
            raise InputError("The video's codec cannot be read; export it again as H.264.")
        if stream.width * stream.height > MAX_PIXELS:
            raise InputError("The video is larger than 8K; export it at a lower resolution.")
        try:
            yield container, stream
        except av.FFmpegError as error:
            raise InputError(_CUT_SHORT) from error


def probe(path: Path) -> VideoInfo:
    """Measure a video from its packets, since headers lie, and its first frame."""
    with _opened(path) as (container, stream):
        file_bytes = path.stat().st_size
        if any(entry.pos + entry.size > file_bytes for entry in stream.index_entries):
            raise InputError(_CUT_SHORT)
        first_frame, spans = None, []
        for packet in container.demux(stream):
            # A transport stream is made to be cut anywhere; elsewhere half a packet is a bad copy.
            if packet.is_corrupt and container.format.name != "mpegts":
                raise InputError(_CUT_SHORT)
            if first_frame is None:
                first_frame = next(iter(packet.decode()), None)
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is not None and not packet.is_discard:
                spans.append((stamp, stamp + (packet.duration or 0)))
        if first_frame is None or not spans or stream.time_base is None:
            raise InputError(_CUT_SHORT)
        start = min(spans)[0] if first_frame.pts is None else first_frame.pts
        seconds = float((max(spans)[1] - start) * stream.time_base)
        if len(spans) > MAX_FPS * max(seconds, 1):
            raise InputError(f"The video has over {MAX_FPS} frames a second; export it at 60.")
        source = (first_frame.width, first_frame.height)
        shown = (round(source[0] * (stream.sample_aspect_ratio or 1)), source[1])
        order = -1 if _quarter_turns(first_frame) % 2 else 1
        (width, height), (source_width, source_height) = shown[::order], source[::order]
        first_seconds = float(start * stream.time_base)
        return VideoInfo(width, height, source_width, source_height, seconds, first_seconds)


def source_frames(
    path: Path, info: VideoInfo, size: tuple[int, int]
) -> Iterator[tuple[float, np.ndarray]]:
    """Each of the source's own frames at `size`, with its seconds from the start."""
    for seconds, pixels in _decoded(path, info, size, 0):
        yield seconds, pixels()


def source_frame_seconds(path: Path, info: VideoInfo, number: int) -> float:
    """When the source's own frame `number`, counted from 1, is shown."""
    for seconds, _ in islice(_decoded(path, info, (2, 2), 0), number - 1, None):
        return seconds
    raise InputError(f"The video has no frame {number}; count its own frames, from 1.")


def frames(
    path: Path, info: VideoInfo, size: tuple[int, int], start: int = 0, stop: int | None = None
) -> Iterator[np.ndarray]:
    """Frames `start` to `stop` of the video at 25 fps, each (height, width, 3) at `size`."""
    stop = info.frame_count if stop is None else stop
    decoded = _decoded(path, info, size, start / FPS)
    showing = next(decoded, None)
    if showing is None:
        raise InputError(_CUT_SHORT)
    upcoming, image = next(decoded, None), None
    for index in range(start, stop):
        # A quarter of a frame late, so that rounded timestamps do not pick the frame before.
        while upcoming and upcoming[0] <= (index + 0.25) / FPS:
            showing, upcoming, image = upcoming, next(decoded, None), None
        if image is None:
            image = showing[1]()
        yield image


def _decoded(
    path: Path, info: VideoInfo, size: tuple[int, int], from_seconds: float
) -> Iterator[tuple[float, Callable[[], np.ndarray]]]:
    """Each frame's time, and a call that converts it: dropped frames are never scaled."""
    with _opened(path) as (container, stream):
        stream.thread_type = "AUTO"
        # A transport stream has no index, and a seek in it may land after the last keyframe.
        if from_seconds and stream.time_base and len(stream.index_entries):
            target = (info.first_seconds + from_seconds) / stream.time_base
            container.seek(int(target), stream=stream)
        seconds = from_seconds
        for frame in container.decode(stream):
            if frame.time is not None:
                seconds = frame.time - info.first_seconds
            yield seconds, partial(_converted, frame, size)
            seconds += 1 / float(stream.guessed_rate or FPS)


def _quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def _converted(frame: av.VideoFrame, size: tuple[int, int]) -> np.ndarray:
    turns = _quarter_turns(frame)
    width, height = size[::-1] if turns % 2 else size
    # One field of an interlaced frame still has about as many lines as the networks use.
    steps = [("field", "top")] if frame.interlaced_frame else []
    steps.append(("scale", f"{width}:{height}:flags=area"))
    if frame.color_trc in _HDR_TRANSFERS:
        steps.append(("format", "yuv444p10le"))
        steps.append(("scale", "out_transfer=bt709:out_primaries=bt709:intent=perceptual"))
    steps += [("format", "rgb24"), *_TURNS.get(turns, [])]
    source = (
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1/{FPS}"
        f":colorspace={frame.colorspace}:range={frame.color_range}"
    )
    graph = _filter_graph(threading.get_ident(), ("buffer", source), *steps, ("buffersink", ""))
    graph.vpush(frame)
    return np.ascontiguousarray(graph.vpull().to_ndarray())


@lru_cache(maxsize=8)
def _filter_graph(thread: int, *steps: tuple[str, str]) -> av.filter.Graph:
    """Kept from clip to clip, one per thread: building a tone-mapping table takes seconds."""
    graph = av.filter.Graph()
    graph.link_nodes(*(graph.add(name, options or None) for name, options in steps)).configure()
    return graph
