"""Reading an RTSP camera. Its address often holds a password, so no error here repeats it."""

import re
import time
from collections.abc import Iterator
from enum import StrEnum
from urllib.parse import urlsplit

import av

from ml.errors import InputError

# To connect, and between packets. A camera that has lost its power closes nothing.
TIMEOUT_SECONDS = 10
_OPTIONS = {
    "rtsp_transport": "tcp",
    "protocol_whitelist": "tcp,tls,rtp",
    "timeout": str(TIMEOUT_SECONDS * 10**6),
}
# A sequence parameter set, which gives the picture's size, up to the next unit.
_PARAMETERS = {
    "h264": re.compile(rb"\x00\x00\x01[\x27\x47\x67](.*?)\x00{2,3}\x01", re.DOTALL),
    "hevc": re.compile(rb"\x00\x00\x01\x42\x01(.*?)\x00{2,3}\x01", re.DOTALL),
}
_HEAD_BYTES = 1024


class Trouble(StrEnum):
    NO_ANSWER = "no_answer"
    PASSWORD = "password"
    NO_STREAM = "no_stream"
    NO_VIDEO = "no_video"
    STALLED = "stalled"
    # These two are not the stream's doing.
    NO_ROOM = "no_room"
    SWITCHED_OFF = "switched_off"


class StreamError(Exception):
    def __init__(self, trouble: Trouble) -> None:
        super().__init__(trouble.value)
        self.trouble = trouble


def require_address(address: str) -> None:
    try:
        parts = urlsplit(address)
        is_right = parts.scheme in ("rtsp", "rtsps") and parts.hostname and parts.port != 0
    except ValueError:
        is_right = False
    if not is_right:
        raise InputError(
            "Give the camera's address as rtsp://USER:PASSWORD@HOST/PATH. In the password, write"
            " / as %2F, ? as %3F, # as %23 and @ as %40."
        )


def packets(address: str) -> Iterator[av.Packet]:
    """One connection's video, never its sound. Only a change of format ends it without an error."""
    try:
        # A camera's name may be in any encoding.
        with av.open(
            address,
            format="rtsp",
            options=_OPTIONS,
            timeout=TIMEOUT_SECONDS,
            metadata_errors="ignore",
        ) as camera:
            stream = camera.streams.best("video")
            if not (stream and stream.codec_context and stream.codec_context.name in _PARAMETERS):
                raise StreamError(Trouble.NO_VIDEO)
            try:
                yield from _of_one_format(_video(camera.demux(), stream), stream.codec_context.name)
            except av.FFmpegError:
                raise StreamError(Trouble.STALLED) from None
    except av.FFmpegError as error:
        raise StreamError(_why_unopened(error)) from None


def _video(packets: Iterator[av.Packet], stream: av.stream.Stream) -> Iterator[av.Packet]:
    """Sound keeps the connection alive, and must not hide that the picture has stopped."""
    seen_at = time.monotonic()
    for packet in packets:
        if packet.stream_index == stream.index:
            yield packet
            seen_at = time.monotonic()
        elif time.monotonic() - seen_at > TIMEOUT_SECONDS:
            return


def _of_one_format(packets: Iterator[av.Packet], codec: str) -> Iterator[av.Packet]:
    first = None
    for packet in packets:
        head = bytes(memoryview(packet)[:_HEAD_BYTES]) if packet.is_keyframe else b""
        found = _PARAMETERS[codec].search(head)
        if found and found[1] != (first := first or found[1]):
            return
        yield packet
    raise StreamError(Trouble.STALLED)


def _why_unopened(error: av.FFmpegError) -> Trouble:
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return Trouble.PASSWORD
    if isinstance(error, av.HTTPNotFoundError | av.HTTPBadRequestError):
        return Trouble.NO_STREAM
    return Trouble.NO_ANSWER
