"""Measuring a raw recording, and scanning it in parts that any worker may take."""

from dataclasses import asdict
from datetime import timedelta
from functools import partial

from django.utils.translation import gettext

from ml import video
from ml.progress import Progress
from ml.scanning import parts
from ml.scanning.camera_time import camera_time
from ml.tracking import previews
from ml.video.source import Reported
from webapp.footage.models import Scan
from webapp.footage.scans import enqueue_for, find_again, scanned
from webapp.footage.stretches import with_neighbours
from webapp.jobs.models import Job
from workers.claims import ClaimLost, saving_results
from workers.tasks.pictures import Picture, saving_with
from workers.tasks.weights import race_pipeline

# A camera that puts the race further off than this has had its clock reset.
_PLAUSIBLE_DISTANCE = timedelta(days=14)


def job_scan(job: Job) -> Scan:
    scan = Scan.objects.select_related("recording").filter(pk=job.arguments["scan"]).first()
    if scan is None:
        raise ClaimLost
    return scan


def open_recording(job: Job, progress: Progress) -> None:
    scan = job_scan(job)
    source, start = scan.recording.source, job.race.start
    measuring = Reported(source, partial(progress, gettext("Measuring the recording")))
    info = scan.info if scan.measured else video.probe(measuring, allow_damage=True)
    stamp = camera_time(source, job.race.event.zone)
    still = previews.jpeg(next(video.frames(source, info, info.scaled(previews.LONG_SIDE))))
    with saving_with(job, [] if scan.still else [Picture(scan, "still", still)]):
        if scan.part_count is None:
            scan.measured, scan.part_count = asdict(info), parts.part_count(info)
            is_absurd = stamp and start and abs(stamp - start) > _PLAUSIBLE_DISTANCE
            scan.camera_time = None if is_absurd else stamp
            scan.save(update_fields=["measured", "part_count", "camera_time"])
        done = set(scan.parts.values_list("index", flat=True))
        for index in sorted(set(range(scan.part_count)) - done):
            enqueue_for("scan_part", scan, part=index)
        find_again([scan])


def scan_one_part(job: Job, progress: Progress) -> None:
    scan, index = job_scan(job), job.arguments["part"]
    detector = race_pipeline(job.race, progress).detector
    part = parts.scan_part(scan.recording.source, scan.info, index, detector, progress)
    with saving_results(job):
        # Locked, so that of two workers who finish the last parts one sees that all are in.
        scan = Scan.objects.select_for_update(no_key=True).get(pk=scan.pk)
        scan.parts.update_or_create(index=index, defaults={"content": parts.part_bytes(part)})
        scan.lost = parts.lost_spans([*map(tuple, scan.lost), *part.lost])
        scan.save(update_fields=["lost"])
        if scanned([scan]):
            find_again(with_neighbours(scan))
