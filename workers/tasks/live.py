"""Scanning a live recording as it grows, and making one file of its pieces when it has ended."""

from dataclasses import asdict
from datetime import timedelta

import numpy as np
from django.core.files import File

from ml import video
from ml.errors import InputError
from ml.language import gettext
from ml.live.view import judge
from ml.progress import Progress
from ml.scanning import parts
from ml.tracking import previews
from webapp.actions.core import event_action
from webapp.actions.live import join_later
from webapp.footage.erased import hidden_in
from webapp.footage.intake import stored_original
from webapp.footage.models import Erasure, Recording, Scan
from webapp.footage.scans import enqueue_for, find_again
from webapp.footage.stretches import with_neighbours
from webapp.jobs.clock import database_now
from webapp.jobs.models import Job
from webapp.live.models import LiveCamera
from webapp.storage.files import attach
from workers.claims import ClaimLost, saving_results
from workers.tasks.pictures import Picture, saving_with
from workers.tasks.recordings import job_scan, keep
from workers.tasks.weights import race_pipeline

# By file, part and recipe. Each goes on from where it was when its file grows.
_scanners: dict[object, parts.PartScanner] = {}
_MOST_SCANNERS = 12
# Longer than someone may be hidden for and still be followed.
_UNSEEN_SECONDS = 10
# Someone who is seen this early in a file may be a passage of the one before.
_OVERLAP_SECONDS = 40


def scan_live(job: Job, progress: Progress) -> None:
    scan = job_scan(job)
    recording, source = scan.recording, scan.recording.source
    try:
        info = video.probe(source, allow_damage=True)
    except InputError:
        # A first piece may hold no whole picture yet.
        if recording.grows_until:
            return
        raise
    pipeline = race_pipeline(job.race, progress)
    before_seconds = scan.info.seconds if scan.part_count else 0
    found: dict[int, parts.Part] = {}
    count = parts.part_count(info)
    for index in range(min(int(before_seconds // parts.PART_SECONDS), count - 1), count):
        key = recording.pk, recording.name, index, pipeline.recipe.fingerprint
        scanner = _scanners.pop(key, None) or parts.PartScanner(info, index, pipeline.detector)
        for share_done in scanner.scanning(source, info):
            progress(gettext("Scanning"), share_done)
        found[index] = scanner.part()
        if recording.grows_until:
            keep(_scanners, key, scanner, _MOST_SCANNERS)
    first = previews.shown_frames(source, info, 0, 1, hidden_in(recording))
    still = [] if scan.still else [Picture(scan, "still", previews.jpeg(next(first)))]
    with saving_with(job, still):
        recording.measured, scan.part_count = asdict(info), count
        recording.save(update_fields=["measured"])
        for index, part in found.items():
            scan.parts.update_or_create(index=index, defaults={"content": parts.part_bytes(part)})
        earlier = [span for span in scan.lost if span[1] <= min(found) * parts.PART_SECONDS]
        scan.lost = parts.lost_spans(earlier + [s for part in found.values() for s in part.lost])
        scan.save(update_fields=["part_count", "lost"])
        _note_view(scan, scanner.motion.cells)
        seen_seconds = [track.seconds[-1] for part in found.values() for track in part.pieces]
        last_seen_seconds = max(seen_seconds, default=-_UNSEEN_SECONDS / 2)
        if not recording.grows_until or last_seen_seconds > before_seconds - _UNSEEN_SECONDS:
            is_near_join = before_seconds < _OVERLAP_SECONDS or not recording.grows_until
            find_again(with_neighbours(scan) if is_near_join else [scan])


def _note_view(scan: Scan, cells: np.ndarray | None) -> None:
    cameras = LiveCamera.objects.filter(pk=scan.recording.camera_id or 0)
    live, seconds = cameras.first(), scan.info.seconds
    if not (live and scan.camera_time and seconds) or cells is None:
        return
    until = scan.camera_time + timedelta(seconds=seconds)
    if live.filmed_until is None or until > live.filmed_until:
        usual = np.frombuffer(live.usual_view, "<f4") if live.usual_view else None
        view, usual = judge(cells, usual)
        # An editor may have accepted the view meanwhile.
        cameras.filter(view=live.view).update(
            filmed_until=until,
            bytes_per_second=scan.recording.end_offset / seconds,
            view=view,
            view_since=live.view_since if view == live.view else until,
            usual_view=b"" if usual is None else usual.astype("<f4").tobytes(),
        )


def join_pieces(job: Job, progress: Progress) -> None:
    own = Recording.objects.filter(pk=job.arguments["recording"]).exclude(grows_until=None)
    recording = own.first()
    if not (recording and recording.grows_until):
        return
    if (left := recording.grows_until - database_now()) > timedelta():
        return join_later(recording, left)
    with (
        recording.source.open("rb") as file,
        stored_original(job.race, File(file), "live") as whole,
        event_action(recording.event_id),
        saving_results(job),
    ):
        if not (recording := own.first()) or not recording.grows_until:
            raise ClaimLost
        now = database_now()
        if whole.stored_name:
            recording.pieces.create(offset=0, size_bytes=recording.size_bytes, file=recording.file)
            attach(recording, "file", whole.stored_name)
        recording.pieces.filter(offset__lt=whole.size_bytes, joined_at=None).update(joined_at=now)
        erasures = Erasure.objects.filter(event=recording.event_id, sha256=recording.sha256)
        erasures.update(sha256=whole.sha256)
        own.update(sha256=whole.sha256, size_bytes=whole.size_bytes)
        if recording.grows_until > now or recording.pieces.filter(joined_at=None).exists():
            join_later(recording, max(recording.grows_until - now, timedelta()))
        else:
            own.update(grows_until=None)
            if recording.is_raw:
                enqueue_for("scan_live", recording.scan)
