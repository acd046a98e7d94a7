"""Reading an MP4 that was never closed, as a flat battery leaves it.

Such a file holds its pictures and no index. The index is made again, with the codec's settings and
the frame rate of a whole file from the same camera, and is read as if it stood before the original.
"""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import IO, Literal

import av

from ml.errors import InputError
from ml.language import gettext
from ml.progress import Progress, no_progress
from ml.video import tags
from ml.video.decoding import MAX_HOURS
from ml.video.joined import InMemory, Joined
from ml.video.recovery import boxes
from ml.video.recovery.pictures import Habits, Picture, display_ranks, find_pictures, habits
from ml.video.recovery.slices import H264, Hevc, Syntax, Unreadable
from ml.video.source import Source, opened, require_readable

# Enough to tell another camera's settings, which spoil the first picture and all that follow it.
_TRIED_PICTURES = 12
_STUDIED_PICTURES = 1000
_MOST_PICTURES = 60 * 3600 * MAX_HOURS // 4
_SYNTAXES: dict[str, type[Syntax]] = {"h264": H264, "hevc": Hevc}


@dataclass(frozen=True)
class Indexed:
    """An `ml.video.source.Source`: the index, and then the original's bytes."""

    index: bytes
    original: Source

    def open(self, mode: Literal["rb"] = "rb", /) -> IO[bytes]:
        return Joined((InMemory(self.index), self.original), (0, len(self.index))).open(mode)


@dataclass(frozen=True)
class _Camera:
    """What a whole file says of the others that the camera made with the same settings."""

    syntax: type[Syntax]
    configuration: bytes
    fps: Fraction
    track: boxes.Track
    habits: Habits


def is_unclosed(source: Source) -> bool:
    """Also true of a copy that stopped before the index, which cameras write last."""
    require_readable(source)
    with source.open("rb") as file:
        return boxes.lacks_index(file)


def recovered(files: Sequence[Source], progress: Progress = no_progress) -> list[Source]:
    """One camera's files. The nearest whole one helps with each that is unclosed."""
    whole = [index for index, each in enumerate(files) if not is_unclosed(each)]
    if not whole:
        raise InputError(
            gettext(
                "The video is cut short and has no index; copy it again, or name a whole file from "
                "the same camera before it."
            )
        )
    nearest = [min(whole, key=lambda other: abs(other - index)) for index in range(len(files))]
    return [
        files[index] if other == index else recover(files[index], files[other], progress)
        for index, other in enumerate(nearest)
    ]


def recover(unclosed: Source, whole: Source, progress: Progress = no_progress) -> Indexed:
    camera = _camera_of(whole)
    with unclosed.open("rb") as file:
        size_bytes = file.seek(0, io.SEEK_END)
        found = find_pictures(file, camera.syntax(camera.configuration), camera.habits)
        pictures = list(islice(found, _TRIED_PICTURES))
        # The last may lack some of its slices.
        tried = pictures[:-1] or pictures
        if not tried or not _decodes(_indexed(unclosed, camera, tried)):
            raise InputError(
                gettext(
                    "No picture in the unclosed file fits the whole one; use a whole file that the "
                    "same camera made with the same settings."
                )
            )
        for picture in _at_most(found):
            pictures.append(picture)
            if picture.is_keyframe:
                progress(gettext("Recovering the recording"), picture.start / size_bytes)
    return _indexed(unclosed, camera, pictures)


def _at_most(pictures: Iterator[Picture]) -> Iterator[Picture]:
    yield from islice(pictures, _MOST_PICTURES)
    if next(pictures, None):
        raise InputError(gettext("The unclosed file has too many pictures to be recovered."))


def _camera_of(whole: Source) -> _Camera:
    with opened(whole) as (_, stream), whole.open("rb") as file:
        syntax, track = _SYNTAXES.get(stream.codec_context.name), boxes.track(file, stream.id)
        configuration = stream.codec_context.extradata
        if syntax and track and configuration and stream.average_rate:
            fps = Fraction(stream.average_rate * Fraction(tags.slowdown(stream)))
            with suppress(Unreadable):
                starts = (each.pos for each in islice(stream.index_entries, _STUDIED_PICTURES))
                known = habits(file, syntax(configuration), starts)
                return _Camera(syntax, configuration, fps.limit_denominator(1001), track, known)
    raise InputError(
        gettext("An unclosed file is recovered only with a whole MP4 or MOV of H.264 or HEVC.")
    )


def _indexed(unclosed: Source, camera: _Camera, pictures: list[Picture]) -> Indexed:
    index = boxes.index(camera.track, camera.fps, pictures, display_ranks(pictures))
    return Indexed(index, unclosed)


def _decodes(source: Source) -> bool:
    with suppress(InputError, av.FFmpegError), opened(source) as (container, stream):
        # A decoder otherwise paints over what it cannot read, and with threads reports no gaps.
        stream.codec_context.thread_count = 1
        stream.codec_context.options |= {"err_detect": "explode"}
        is_corrupt = [frame.is_corrupt for frame in container.decode(stream)]
        return bool(is_corrupt) and not any(is_corrupt)
    return False
