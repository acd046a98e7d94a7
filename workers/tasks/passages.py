"""From a raw recording's scanned parts to its passages, each with a bib reading and a preview."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.utils.translation import gettext

from ml.bibs.views import View
from ml.progress import Progress
from ml.scanning.parts import Part, part_from_bytes
from ml.scanning.passing import find_passages as scanned_passages
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, read_bib_at
from ml.tracking import previews
from ml.tracking.passages import Passage as Window
from ml.video import FPS
from webapp.actions.consequences import labels_changed
from webapp.footage.models import CameraSetup, Passage, Scan, Track
from webapp.footage.removal import delete_tracks
from webapp.footage.scans import enqueue_for, match_again, scanned
from webapp.footage.stretches import with_neighbours
from webapp.jobs.models import PENDING, Job
from webapp.races.models import Race
from workers.claims import ClaimLost, saving_results
from workers.tasks import pictures
from workers.tasks.pictures import Picture
from workers.tasks.recordings import job_scan

# While bibs are still being read, matching after each would take the cores from them.
_BATCH_SECONDS = 60


def _stretch(scans: list[Scan]) -> Stretch:
    return Stretch([(scan.recording.source, scan.info) for scan in scans])


def _stored_view(view: View, file_seconds: float) -> dict[str, Any]:
    boxes = {name: getattr(view, name).round(5).tolist() for name in ("box", "nearer", "farther")}
    return {"seconds": view.seconds - file_seconds, **boxes}


def _view(stored: dict[str, Any], file_seconds: float) -> View:
    nearer, farther = (np.reshape(stored[name], (-1, 4)) for name in ("nearer", "farther"))
    return View(stored["seconds"] + file_seconds, np.array(stored["box"]), nearer, farther)


def _identity(start_frame: int, boxes: np.ndarray) -> tuple[int, int, bytes]:
    return start_frame, len(boxes), boxes[len(boxes) // 2].astype(np.float16).tobytes()


def find_passages(job: Job, progress: Progress) -> None:
    """A file owns the passages whose window it holds. Those found before are left as they are."""
    scan = job_scan(job)
    scans = scanned(with_neighbours(scan))
    file_frames = _stretch(scans).file_frames
    own_frames = file_frames[scans.index(scan)]
    setup = CameraSetup.objects.filter(camera=scan.recording.camera_id or 0).first()

    def parts() -> Iterator[tuple[int, Part]]:
        for each, frames in zip(scans, file_frames, strict=True):
            for index in range(each.part_count or 0):
                part = part_from_bytes(bytes(each.parts.get(index=index).content))
                progress(
                    gettext("Finding passages"),
                    (frames.start + part.start_frame) / file_frames[-1].stop,
                )
                yield frames.start, part

    # Ids alone, so that memory does not grow with the recording's length.
    tracks = scan.recording.tracks.values_list("start_frame", "boxes", "passage")
    earlier = {
        _identity(start, np.frombuffer(boxes, "<f8").reshape(-1, 4)): passage_id
        for start, boxes, passage_id in tracks.iterator()
    }
    for passing in scanned_passages(parts(), file_frames, Rules(**setup.rules if setup else {})):
        if passing.start_frame in own_frames:
            identity = _identity(passing.start_frame - own_frames.start, passing.boxes)
            with saving_results(job):
                _save(scan, passing, own_frames.start, earlier.pop(identity, None))
    with saving_results(job):
        gone = scan.passages.filter(pk__in=earlier.values()).exclude(
            verdict=Passage.Verdict.CONFIRMED
        )
        for race in Race.objects.filter(clips__passage__in=gone).distinct():
            labels_changed(race)
        delete_tracks(Track.objects.filter(pk__in=list(gone.values_list("track", flat=True))))
        _match_soon(job, scan)


def _save(scan: Scan, passing: Window, file_frame: int, passage_id: int | None) -> None:
    window, file_seconds = passing, file_frame / FPS
    passage = scan.passages.filter(pk=passage_id or 0).first() or Passage(
        scan=scan,
        track=scan.recording.tracks.create(
            start_frame=window.start_frame - file_frame,
            boxes=window.boxes.astype("<f8").tobytes(),
            interest=window.interest,
        ),
        colours=passing.colours.astype("<f4").tobytes(),
    )
    views = [_stored_view(view, file_seconds) for view in passing.views]
    # The next file may have brought a closer look.
    is_unread = passage.confidences is None or passage.views[0]["box"] != views[0]["box"]
    passage.seconds, passage.views = passing.seconds - file_seconds, views
    passage.save(update_fields=["seconds", "views"] if passage.pk else None)
    if is_unread:
        enqueue_for("read_bib", scan, passage=passage.pk)
    if not passage.track.video:
        enqueue_for("cut_passage", scan, passage=passage.pk)


def _match_soon(job: Job, scan: Scan) -> None:
    reading = Job.objects.filter(kind="read_bib", status__in=PENDING, arguments__scan=scan.pk)
    is_last = not reading.exclude(pk=job.pk).exists()
    match_again(job_scan(job).recording.camera, 0 if is_last else _BATCH_SECONDS)


def _job_passage(job: Job) -> Passage:
    passage = Passage.objects.select_related("track").filter(pk=job.arguments["passage"]).first()
    if passage is None:
        raise ClaimLost
    return passage


def read_bib(job: Job, progress: Progress) -> None:
    scan, passage = job_scan(job), _job_passage(job)
    progress(gettext("Reading a bib"), 0)
    scans = with_neighbours(scan)
    stretch = _stretch(scans)
    file_seconds = stretch.file_frames[scans.index(scan)].start / FPS
    reading = read_bib_at(stretch, [_view(stored, file_seconds) for stored in passage.views])
    picture = Picture(passage.track, "bib_picture", previews.jpeg(reading.picture))
    with pictures.saving_with(job, [picture]):
        # Matching locks its job and then passages, so the other order could deadlock.
        _match_soon(job, scan)
        Passage.objects.filter(pk=passage.pk).update(confidences=reading.confidences)


def cut_passage(job: Job, progress: Progress) -> None:
    scan, track = job_scan(job), _job_passage(job).track
    progress(gettext("Cutting a passage"), 0)
    window = Window(track.start_frame, track.box_array)
    boxed, still = previews.cut(scan.recording.source, scan.info, window)
    pictures.save(job, [Picture(track, "still", still), Picture(track, "video", boxed)])
