"""Consecutive files from one camera, as one length of video."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ml import video
from ml.bibs.reading import BibChange, Reading, read_views
from ml.bibs.views import View
from ml.errors import InputError
from ml.language import gettext
from ml.progress import Progress, no_progress
from ml.scanning.parts import Span, lost_spans, part_bytes, part_count, part_from_bytes, scan_part
from ml.scanning.passing import find_passages
from ml.scanning.rules import Rules
from ml.tracking.detection import Detector
from ml.tracking.passages import Passage
from ml.tracking.trails import Trail, covered
from ml.video.source import Source


@dataclass(frozen=True)
class Stretch:
    files: Sequence[tuple[Source, video.VideoInfo]]

    @property
    def file_frames(self) -> list[range]:
        """The frames of the stretch, at 25 fps, that each file holds."""
        counts = [info.frame_count for _, info in self.files]
        stops = accumulate(counts)
        return [range(stop - count, stop) for count, stop in zip(counts, stops, strict=True)]


def read_bib_at(stretch: Stretch, views: list[View], hidden: Sequence[Trail] = ()) -> Reading:
    """The people in `hidden` are neither read nor shown in the close-up."""
    moments = pictured(stretch, views)
    return read_views((view, covered(rgb, view.seconds, hidden)) for view, rgb in moments)


def pictured(stretch: Stretch, views: list[View]) -> Iterator[tuple[View, np.ndarray]]:
    """Someone's best moments, decoded again at full size."""
    found: dict[float, tuple[video.Frame, video.VideoInfo]] = {}
    for (path, info), frames in zip(stretch.files, stretch.file_frames, strict=True):
        times = sorted(v.seconds for v in views if round(v.seconds * video.FPS) in frames)
        in_file = [seconds - frames.start / video.FPS for seconds in times]
        for seconds, frame in zip(times, _frames_at(path, info, in_file), strict=False):
            found[seconds] = frame, info
    if not found:
        raise InputError(gettext("The video has changed since it was scanned; upload it again."))
    moments = ((view, *found[view.seconds]) for view in views if view.seconds in found)
    return ((view, frame.rgb((i.width, i.height))) for view, frame, i in moments)


def _frames_at(path: Source, info: video.VideoInfo, times: list[float]) -> Iterator[video.Frame]:
    source: Iterator[video.Frame] = iter(())
    reached_seconds = -float("inf")
    for seconds in times:
        # Beyond a keyframe or two, seeking is quicker than decoding on.
        if seconds - reached_seconds > 5:
            source = video.decoded(path, info, seconds)
        frame = next((frame for frame in source if frame.seconds >= seconds - 1e-3), None)
        if frame is None:
            return
        reached_seconds = frame.seconds
        yield frame


def scan_stretch(
    stretch: Stretch, detector: Detector, rules: Rules, progress: Progress = no_progress
) -> tuple[list[tuple[Passage, Reading]], list[Span]]:
    """The whole job in one process: everyone who passes, in order, and the spans that were lost."""
    lost: list[Span] = []
    file_frames = stretch.file_frames

    parts: list[tuple[int, bytes]] = []
    for (path, info), frames in zip(stretch.files, file_frames, strict=True):
        for index in range(part_count(info)):
            part = scan_part(path, info, index, detector)
            shift = frames.start / video.FPS
            lost.extend((start + shift, end + shift) for start, end in part.lost)
            progress(gettext("Scanning"), (frames.start + part.start_frame) / file_frames[-1].stop)
            parts.append((frames.start, part_bytes(part)))
    read = _read_passages(stretch, parts, rules)
    return sorted(read, key=lambda pair: pair[0].seconds), lost_spans(lost)


def _read_passages(
    stretch: Stretch, parts: list[tuple[int, bytes]], rules: Rules
) -> list[tuple[Passage, Reading]]:
    """Passages are found again while reading them shows a new change of bib."""
    changes: list[BibChange] = []
    readings: dict[bytes, Reading] = {}
    while True:
        opened = ((frame, part_from_bytes(content)) for frame, content in parts)
        read = []
        for passage in find_passages(opened, stretch.file_frames, rules, bib_changes=changes):
            key = np.array([[view.seconds, *view.box] for view in passage.views]).tobytes()
            readings[key] = readings.get(key) or read_bib_at(stretch, passage.views)
            read.append((passage, readings[key]))
        new = [each.change for _, each in read if each.change and each.change not in changes]
        if not new:
            return read
        changes += new
