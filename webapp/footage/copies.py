"""Telling that two raw recordings are copies of one file, of which one is damaged or cut short."""

from pathlib import PurePosixPath

from django.db.models import Q

from webapp.footage.models import Recording, Scan
from webapp.footage.scans import scanned

_BLOCK_COUNT, _BLOCK_BYTES = 32, 1024
# Compressed video never repeats by chance, but a header or a first keyframe may.
_LEAST_EQUAL_BLOCKS = 4
# Padding is the same in any two files.
_LEAST_DISTINCT_BYTES = 64
_LEAST_GAIN_SECONDS = 0.1


def _readable_seconds(scan: Scan) -> float:
    # A copy may lack nothing but its index, and must still give way to the whole file.
    unclosed_seconds = 2 * _LEAST_GAIN_SECONDS * hasattr(scan.recording, "recovered_index")
    return scan.info.seconds - unclosed_seconds - sum(end - start for start, end in scan.lost)


def _share_bytes(first: Recording, second: Recording) -> bool:
    step, equal = min(first.size_bytes, second.size_bytes) // _BLOCK_COUNT, 0
    with first.original.open() as one, second.original.open() as other:
        for index in range(_BLOCK_COUNT):
            one.seek(index * step)
            other.seek(index * step)
            block = one.read(_BLOCK_BYTES)
            equal += block == other.read(_BLOCK_BYTES) and len(set(block)) >= _LEAST_DISTINCT_BYTES
    return equal >= _LEAST_EQUAL_BLOCKS


def worse_and_better(scan: Scan) -> tuple[Scan, Scan] | None:
    """This recording and a copy of it, if the event has one with more or less that can be read."""
    own = scan.recording
    if own.is_live:
        return None
    alike = Q(recording__name__endswith=PurePosixPath(own.name).name) | ~Q(lost=[])
    alike |= Q(recording__recovered_index__isnull=False)
    if scan.camera_time:
        alike |= Q(camera_time=scan.camera_time)
    others = Scan.objects.filter(recording__event=own.event_id, recording__is_live=False)
    others = others.exclude(pk=scan.pk)
    # A file that was never closed has no time to go by.
    others = others if hasattr(own, "recovered_index") else others.filter(alike)
    for other in scanned(list(others.exclude(recording__file="").select_related("recording"))):
        worse, better = sorted((scan, other), key=_readable_seconds)
        if (
            (other.info.width, other.info.height) == (scan.info.width, scan.info.height)
            and _readable_seconds(better) - _readable_seconds(worse) >= _LEAST_GAIN_SECONDS
            and _share_bytes(own, other.recording)
        ):
            return worse, better
    return None
