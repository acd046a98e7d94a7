"""Opening a video's container, and refusing what is not one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer

from ml.errors import InputError
from ml.language import gettext, gettext_noop

Source = Path

MAX_PIXELS = 8192 * 4320

# Playlists (HLS, DASH, concat) and image sequences are demuxers too, and name other files or URLs.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,mxf,ogg,dv,gif,yuv4mpegpipe"
CUT_SHORT = gettext_noop("The video is cut short or damaged; copy it from the camera again.")


@contextmanager
def opened(path: Source) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    if not path.is_file():
        raise InputError(gettext("There is no such file; check its name and folder."))
    if not os.access(path, os.R_OK):
        raise InputError(gettext("The file may not be read; change its permissions."))
    if not path.stat().st_size:
        raise InputError(gettext("The file is empty; copy it from the camera again."))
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
                raise InputError(CUT_SHORT) from error
        raise InputError(
            gettext("The file is not a video; use the camera's own file, such as an MP4 or MOV.")
        ) from error
    with container:
        stream = container.streams.best("video")
        if (
            not isinstance(stream, av.VideoStream)
            or stream.disposition & av.stream.Disposition.attached_pic
        ):
            raise InputError(gettext("The file holds no picture; use the camera's video file."))
        if stream.codec_context is None:
            raise InputError(gettext("The video's codec cannot be read; export it again as H.264."))
        if stream.width * stream.height > MAX_PIXELS:
            raise InputError(
                gettext("The video is larger than 8K; export it at a lower resolution.")
            )
        try:
            yield container, stream
        except av.FFmpegError as error:
            raise InputError(CUT_SHORT) from error


def missing_stamps(path: Source, stream: av.VideoStream) -> Iterator[int]:
    """A copy that stopped early still lists the frames that it should have had."""
    file_bytes = path.stat().st_size
    return (
        entry.timestamp for entry in stream.index_entries if entry.pos + entry.size > file_bytes
    )


def looks_whole(path: Source) -> bool:
    """From the file's index alone, which a camera writes last."""
    try:
        with opened(path) as (_, stream):
            return next(missing_stamps(path, stream), None) is None
    except InputError:
        return False
