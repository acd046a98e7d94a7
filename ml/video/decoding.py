"""Video files in: upright, square-pixelled, progressive 8-bit RGB frames, by timestamp."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorTrc

from ml.errors import InputError
from ml.language import gettext
from ml.video import restarts, tags
from ml.video.source import (
    CUT_SHORT,
    Source,
    missing_stamps,
    opened,
    require_declared_size_fits,
    require_size_fits,
)

FPS = 25
MAX_FPS = 1000
MAX_HOURS = 48
# On average. Work grows with a video's length, which a tiny file could otherwise claim at will.
MAX_SECONDS_A_FRAME = 10
MAX_ASPECT = 8

_HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
_TURNS = {
    1: [("transpose", "cclock")],
    2: [("hflip", ""), ("vflip", "")],
    3: [("transpose", "clock")],
}
# Without an index a seek lands on any packet, so it aims this far ahead of a keyframe's reach.
_BLIND_SEEK_SECONDS = 20
# A timestamp this far from the one before counts only once the next one bears it out.
_STRAY_SECONDS = 60


@dataclass(frozen=True)
class VideoInfo:
    # As shown: upright, with square pixels.
    width: int
    height: int
    # Upright too, but counting the source's own pixels, which need not be square.
    source_width: int
    source_height: int
    # As filmed, which for slow motion is less than it plays for.
    seconds: float
    # The first frame's timestamp.
    first_seconds: float
    # Whether decoding goes on past damage. A short clip is better copied again.
    allow_damage: bool = False
    # Infos are stored, and these defaults decode an older one as it was when its boxes were found.
    is_mirrored: bool = False
    # See `tags.slowdown`.
    slowdown: float = 1
    # See `restarts.RestartFinder`. Both are empty unless the timestamps start again.
    restarts: list[list[int]] = field(default_factory=list, hash=False)
    keyframes: list[list[int]] = field(default_factory=list, hash=False)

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


@dataclass(frozen=True)
class Frame:
    """A decoded frame, not yet converted: one that is dropped is never scaled."""

    seconds: float
    raw: av.VideoFrame
    # From a packet that could not be decoded until the next keyframe, pictures are guesses.
    damaged: bool
    is_mirrored: bool

    def rgb(self, size: tuple[int, int], quickly: bool = False) -> np.ndarray:
        """`quickly` is for pictures that people look at: it moves colours by about a level.

        The eye does not see that, but the estimate would move by minutes.
        """
        return _converted(self.raw, size, self.is_mirrored, quickly)


def probe(path: Source, allow_damage: bool = False) -> VideoInfo:
    """Measure a video from its packets, since headers lie, and its first frame."""
    require_declared_size_fits(path)
    with opened(path) as (container, stream):
        end = max(missing_stamps(path, stream), default=-math.inf)
        if not stream.time_base or (end > -math.inf and not allow_damage):
            raise InputError(CUT_SHORT)
        first_frame, start, packet_count = None, math.inf, 0
        previous, latest, reach = None, -math.inf, round(_STRAY_SECONDS / stream.time_base)
        finder = restarts.RestartFinder(stream)
        for packet in finder.continued(_packets(container, stream, allow_damage)):
            # A transport stream is made to be cut anywhere; elsewhere half a packet is a bad copy.
            if packet.is_corrupt and container.format.name != "mpegts" and not allow_damage:
                raise InputError(CUT_SHORT)
            if first_frame is None:
                first_frame = next(iter(_decode(packet, allow_damage) or []), None)
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is not None and not packet.is_discard:
                if previous is None or abs(stamp - previous) <= reach:
                    start, end = min(start, stamp), max(end, stamp + (packet.duration or 0))
                previous, latest = stamp, max(latest, stamp)
                packet_count += 1
        if first_frame is None or not packet_count or (latest > end + reach and not allow_damage):
            raise InputError(CUT_SHORT)
        start = start if first_frame.pts is None else first_frame.pts
        slowdown = tags.slowdown(stream)
        seconds = float((end - start) * stream.time_base) / slowdown
        source = (first_frame.width, first_frame.height)
        shown = (round(source[0] * (stream.sample_aspect_ratio or 1)), source[1])
        order = -1 if _quarter_turns(first_frame) % 2 else 1
        (width, height), (source_width, source_height) = shown[::order], source[::order]
        first_seconds = float(start * stream.time_base)
    info = VideoInfo(
        width,
        height,
        source_width,
        source_height,
        seconds,
        first_seconds,
        allow_damage,
        tags.is_mirrored(first_frame),
        slowdown,
        finder.restarts,
        finder.keyframes if finder.restarts else [],
    )
    _require_within_limits(info, packet_count)
    return info


def _require_within_limits(info: VideoInfo, packet_count: int) -> None:
    require_size_fits(info.source_width, info.source_height)
    if max(info.width, info.height) > MAX_ASPECT * min(info.width, info.height):
        sentence = gettext("The picture is over {ratio} times as long as it is wide; crop it.")
        raise InputError(sentence.format(ratio=MAX_ASPECT))
    require_size_fits(info.width, info.height)
    if info.seconds < 0:
        raise InputError(CUT_SHORT)
    if packet_count > MAX_FPS * max(info.seconds, 1):
        sentence = gettext("The video has over {fps} frames a second; export it at 60.")
        raise InputError(sentence.format(fps=MAX_FPS))
    if info.seconds > MAX_SECONDS_A_FRAME * packet_count:
        sentence = gettext(
            "The video has less than one frame in {seconds} seconds; it is a time-lapse, or "
            "damaged and must be copied from the camera again."
        )
        raise InputError(sentence.format(seconds=MAX_SECONDS_A_FRAME))
    if info.seconds > MAX_HOURS * 3600:
        sentence = gettext("The video is over {hours} hours long; split it into shorter files.")
        raise InputError(sentence.format(hours=MAX_HOURS))


def source_frames(
    path: Source, info: VideoInfo, size: tuple[int, int]
) -> Iterator[tuple[float, np.ndarray]]:
    """Each of the source's own frames at `size`, with its seconds from the start."""
    for frame in decoded(path, info):
        yield frame.seconds, frame.rgb(size)


def source_frame_seconds(path: Source, info: VideoInfo, number: int) -> float:
    """When the source's own frame `number`, counted from 1, is shown."""
    for frame in islice(decoded(path, info), number - 1, None):
        return frame.seconds
    raise InputError(f"The video has no frame {number}; count its own frames, from 1.")


def frames(
    path: Source,
    info: VideoInfo,
    size: tuple[int, int],
    start: int = 0,
    stop: int | None = None,
    quickly: bool = False,
) -> Iterator[np.ndarray]:
    """Frames `start` to `stop` of the video at 25 fps, each (height, width, 3) at `size`."""
    stop = info.frame_count if stop is None else stop
    source = decoded(path, info, start / FPS)
    showing = next(source, None)
    if showing is None:
        raise InputError(CUT_SHORT)
    upcoming, image = next(source, None), None
    for index in range(start, stop):
        # A quarter of a frame late, so that rounded timestamps do not pick the frame before.
        while upcoming and upcoming.seconds <= (index + 0.25) / FPS:
            showing, upcoming, image = upcoming, next(source, None), None
        if image is None:
            image = showing.rgb(size, quickly)
        yield image


def decoded(
    path: Source,
    info: VideoInfo,
    from_seconds: float = 0,
    skimming: Callable[[], bool] = lambda: False,
) -> Iterator[Frame]:
    """The source's own frames, from a keyframe at or before `from_seconds`.

    While `skimming()` holds, frames that no other frame depends on are not decoded.
    """
    with opened(path) as (container, stream):
        stream.thread_type = "AUTO"
        seconds, packets = _packets_from(container, stream, info, from_seconds)
        frame_seconds, damaged = 1 / float(stream.guessed_rate or FPS) / info.slowdown, False
        for packet in packets:
            # A slow frame rate has no frames to spare.
            skim = skimming() and frame_seconds < 0.05
            stream.codec_context.skip_frame = "NONREF" if skim else "DEFAULT"
            pictures = _decode(packet, info.allow_damage)
            damaged |= pictures is None
            for picture in pictures or []:
                if picture.time is not None:
                    seconds = (picture.time - info.first_seconds) / info.slowdown
                damaged = picture.is_corrupt or (damaged and not picture.key_frame)
                yield Frame(seconds, picture, damaged, info.is_mirrored)
                seconds += frame_seconds


def _packets_from(
    container: InputContainer, stream: av.VideoStream, info: VideoInfo, from_seconds: float
) -> tuple[float, Iterator[av.Packet]]:
    """The seconds that the seek aimed at, and the packets from there."""
    packets = _packets(container, stream, info.allow_damage)
    is_blind = not len(stream.index_entries) and not info.restarts
    seconds = max(0, from_seconds - (_BLIND_SEEK_SECONDS if is_blind else 0))
    stamp = int((info.first_seconds + seconds * info.slowdown) / (stream.time_base or 1))
    if info.restarts:
        position = restarts.seek(stream, info.keyframes, stamp)
        packets = restarts.continued(packets, info.restarts, position)
    elif seconds:
        container.seek(stamp, stream=stream)
    return seconds, packets


def _packets(
    container: InputContainer, stream: av.VideoStream, allow_damage: bool
) -> Iterator[av.Packet]:
    while True:
        # A transport stream that has lost its place gives up after 64 kB, and asks for another try.
        with suppress(*([av.BlockingIOError] if allow_damage else [])):
            # After our last packet, PyAV trips over any stream that first appeared mid-file.
            with suppress(IndexError, *([av.InvalidDataError] if allow_damage else [])):
                yield from container.demux(stream)
            return


def _decode(packet: av.Packet, allow_damage: bool) -> list[av.VideoFrame] | None:
    """None for a packet that is damaged."""
    with suppress(*([av.FFmpegError] if allow_damage else [])):
        return packet.decode()
    return None


def _quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def _converted(
    frame: av.VideoFrame, size: tuple[int, int], is_mirrored: bool, quickly: bool
) -> np.ndarray:
    turns = _quarter_turns(frame)
    width, height = size[::-1] if turns % 2 else size
    # One field of an interlaced frame still has about as many lines as the networks use.
    steps = [("field", "top")] if frame.interlaced_frame else []
    steps.append(("scale", f"{width}:{height}:flags=area"))
    if frame.color_trc in _HDR_TRANSFERS:
        steps.append(("format", "yuv444p10le"))
        steps.append(("scale", "out_transfer=bt709:out_primaries=bt709:intent=perceptual"))
    elif quickly and frame.format.name == "yuv420p":
        # FFmpeg converts colours with vector instructions only in a step that does not scale.
        steps.append(("format", "yuv422p"))
    steps.append(("format", "rgb24"))
    # A mirroring display matrix is a top-bottom flip, followed by the rotation that FFmpeg reports.
    steps += [("vflip", "")] if is_mirrored else []
    steps += _TURNS.get(turns, [])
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
    # The decoder's threads already fill the cores.
    graph.threads = 1
    graph.link_nodes(*(graph.add(name, options or None) for name, options in steps)).configure()
    return graph
