"""Which raw recordings are consecutive files from one camera."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from itertools import accumulate
from pathlib import PurePosixPath

from django.db.models import QuerySet

from ml.scanning.camera_time import follows
from ml.video import FPS
from webapp.footage.models import Scan

LONGEST_TAKE = timedelta(minutes=10)
_COPY_SUFFIX = re.compile(r"(?: \(\d+\)|(?: -)? copy(?: \d+)?)(?=\.\w+$)", re.IGNORECASE)


def filmed_alike(scan: Scan) -> QuerySet[Scan]:
    """The files of its camera or, while it has none, of its folder."""
    own = scan.recording
    scans = Scan.objects.filter(recording__event=own.event_id, recording__camera=own.camera_id)
    if not own.camera_id:
        names = scans.values_list("pk", "recording__name")
        scans = scans.filter(
            pk__in=[pk for pk, name in names if PurePosixPath(name).parent.name == own.folder]
        )
    return scans.select_related("recording")


def same_camera(scan: Scan) -> list[Scan]:
    """Those of `filmed_alike` that are measured."""
    return list(filmed_alike(scan).exclude(part_count=None))


def stretches(scans: Iterable[Scan]) -> list[list[Scan]]:
    """One camera's files in order, grouped where each begins as the one before ends."""
    # Chapters may share a stamp, but one that shares its name too is a second copy, and no sequel.
    firsts: dict[tuple[float, str], Scan] = {}
    copies = [
        [scan]
        for scan in sorted(scans, key=lambda each: each.pk)
        if firsts.setdefault((stamp_seconds(scan), _original_name(scan)), scan) is not scan
    ]
    found: list[list[Scan]] = []
    for scan in sorted(firsts.values(), key=lambda s: (stamp_seconds(s), s.recording.name)):
        last = found[-1][-1] if found else None
        if last and _follows(last, scan):
            found[-1].append(scan)
        else:
            found.append([scan])
    return found + copies


def _follows(first: Scan, second: Scan) -> bool:
    if not (first.camera_time and second.camera_time):
        return False
    # A live file is stamped at its start, and its length so far says nothing.
    info = replace(second.info, seconds=math.inf) if second.recording.is_live else second.info
    return follows(stamp_seconds(second) - stamp_seconds(first), first.info, info)


def _original_name(scan: Scan) -> str:
    """Without its folders, and without what a file manager adds to a copy's."""
    return _COPY_SUFFIX.sub("", PurePosixPath(scan.recording.name).name)


def stamp_seconds(scan: Scan) -> float:
    return scan.camera_time.timestamp() if scan.camera_time else 0.0


def camera_starts(stretch: list[Scan]) -> dict[int, float]:
    """Each file's first frame by the camera's clock. Lengths are exact, and stamps are not.

    The server stamps a live file, and over hours a camera's lengths would drift from its clock.
    """
    starts, seconds = {}, stamp_seconds(stretch[0])
    for scan in stretch:
        starts[scan.pk] = seconds = stamp_seconds(scan) if scan.recording.is_live else seconds
        seconds += scan.info.seconds
    return starts


def with_neighbours(scan: Scan) -> list[Scan]:
    """A measured file with those just before and after it in its stretch, in order."""
    scans = filmed_alike(scan).exclude(part_count=None)
    if scan.recording.is_live and (start := scan.camera_time):
        # A live camera makes hundreds of files, and this is asked every few seconds.
        scans = scans.filter(camera_time__range=(start - LONGEST_TAKE, start + LONGEST_TAKE))
    stretch = next(each for each in stretches(scans) if scan in each)
    index = stretch.index(scan)
    return stretch[max(0, index - 1) : index + 2]


def neighbour_starts(scan: Scan) -> dict[Scan, float]:
    """For each of `with_neighbours`, the seconds from this file's first frame to that one's."""
    scans = with_neighbours(scan) if scan.part_count else [scan]
    starts = list(accumulate((each.info.frame_count for each in scans[:-1]), initial=0))
    own = starts[scans.index(scan)]
    return {each: (start - own) / FPS for each, start in zip(scans, starts, strict=True)}
