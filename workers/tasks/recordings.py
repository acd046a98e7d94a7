"""Measuring a recording, and scanning a raw one in parts that any worker may take."""

import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from ml import video
from ml.errors import InputError
from ml.language import gettext
from ml.progress import Progress
from ml.scanning import parts
from ml.scanning.camera_time import camera_time, corrected
from ml.tracking import previews
from ml.video.source import Reported
from webapp.footage.erased import hidden_in
from webapp.footage.models import Recording, Scan
from webapp.footage.scans import enqueue_for, find_again, recover_again, scanned
from webapp.footage.stretches import same_camera, with_neighbours
from webapp.jobs.clock import database_now
from webapp.jobs.models import Job
from webapp.jobs.turns import is_live_work_waiting
from workers.claims import ClaimLost, GivingWay, saving_results
from workers.tasks.pictures import Picture, saving_with
from workers.tasks.recovery import needs_recovery, recover_recording
from workers.tasks.weights import race_pipeline

# A camera that puts the race further off than this has had its clock reset.
_PLAUSIBLE_DISTANCE = timedelta(days=14)
_LOOK_SECONDS = 0.3
# Scans that gave way to a live camera. Each holds its decoder, and so goes on exactly where it was.
_paused: dict[object, tuple[parts.PartScanner, Iterator[float]]] = {}
_MOST_PAUSED = 3


def job_scan(job: Job) -> Scan:
    scan = Scan.objects.select_related("recording").filter(pk=job.arguments["scan"]).first()
    if scan is None:
        raise ClaimLost
    return scan


def measure(recording: Recording, progress: Progress, is_raw: Callable[[float], bool]) -> bool:
    """Probe the file unless that has been done, and tell from its seconds whether it is raw.

    Damage is put up with only in a raw recording: a short clip is better copied again.
    """
    if recording.measured:
        info = recording.info
    else:
        source = Reported(recording.source, partial(progress, gettext("Measuring the recording")))
        try:
            info = video.probe(source, allow_damage=is_raw(0))
        except InputError:
            if not is_raw((info := video.probe(source, allow_damage=True)).seconds):
                raise
        if recording.tracks.exists():
            # Boxes from before measurements were stored fit only the frames as decoded then.
            info = replace(
                info, seconds=info.seconds * info.slowdown, slowdown=1, is_mirrored=False
            )
    raw = is_raw(info.seconds)
    measured = asdict(replace(info, allow_damage=raw or info.allow_damage))
    if not recording.measured or measured["allow_damage"] != info.allow_damage:
        Recording.objects.filter(pk=recording.pk).update(measured=measured)
        recording.refresh_from_db(fields=["measured"])
    return raw


def open_recording(job: Job, progress: Progress) -> None:
    scan = job_scan(job)
    recording, zone = scan.recording, job.race.event.zone
    if recording.is_live and _outgrows_its_measure(recording):
        with saving_results(job):
            return enqueue_for("scan_live", scan)
    if needs_recovery(recording):
        recover_recording(job, scan, progress)
    measure(recording, progress, lambda seconds: True)
    stamp = stored_time = scan.camera_time
    if stored_time:
        stamp = corrected(recording.source, zone, stored_time)
    elif not scan.part_count:
        stamp = _believable(camera_time(recording.source, zone), job)
    first = previews.shown_frames(recording.source, scan.info, 0, 1, hidden_in(recording))
    still = [] if scan.still else [Picture(scan, "still", previews.jpeg(next(first)))]
    with saving_with(job, still):
        own = Scan.objects.filter(pk=scan.pk)
        scan.part_count = scan.part_count or parts.part_count(scan.info)
        own.update(part_count=scan.part_count)
        # A person may have typed a time meanwhile.
        own.filter(camera_time=stored_time).update(camera_time=stamp)
        if stored_time and stamp != stored_time:
            find_again(same_camera(scan))
        recover_again(scan)
        done = set(scan.parts.values_list("index", flat=True))
        for index in sorted(set(range(scan.part_count)) - done):
            enqueue_for("scan_part", scan, part=index)


def _outgrows_its_measure(recording: Recording) -> bool:
    """A live file is measured as far as it is scanned, and that job may have been deleted since."""
    if recording.grows_until or not recording.measured:
        return bool(recording.grows_until)
    return video.probe(recording.source, allow_damage=True).seconds > recording.info.seconds


def _believable(stamp: datetime | None, job: Job) -> datetime | None:
    start = job.race.start
    return None if stamp and start and abs(stamp - start) > _PLAUSIBLE_DISTANCE else stamp


def scan_one_part(job: Job, progress: Progress) -> None:
    scan, index = job_scan(job), job.arguments["part"]
    pipeline = race_pipeline(job.race, progress)
    key = scan.recording.file.name, index, pipeline.recipe.fingerprint
    if not (paused := _paused.pop(key, None)):
        scanner = parts.PartScanner(scan.info, index, pipeline.detector)
        paused = scanner, scanner.scanning(scan.recording.source, scan.info)
    scanner, steps = paused
    looked_at = time.monotonic()
    for share_done in steps:
        progress(gettext("Scanning"), share_done)
        if time.monotonic() - looked_at > _LOOK_SECONDS:
            looked_at = time.monotonic()
            if is_live_work_waiting(job, database_now()):
                keep(_paused, key, paused, _MOST_PAUSED)
                raise GivingWay
    part = scanner.part()
    with saving_results(job):
        # Locked, so that of two workers who finish the last parts one sees that all are in.
        scan = Scan.objects.select_for_update(no_key=True).get(pk=scan.pk)
        scan.parts.update_or_create(index=index, defaults={"content": parts.part_bytes(part)})
        scan.lost = parts.lost_spans([*map(tuple, scan.lost), *part.lost])
        scan.save(update_fields=["lost"])
        if scanned([scan]):
            find_again(with_neighbours(scan))


def keep(kept: dict[Any, Any], key: object, value: object, most: int) -> None:
    """In this process, in place of the oldest. What is not kept is worked out again."""
    kept[key] = value
    if len(kept) > most:
        del kept[next(iter(kept))]
