"""From a raw recording's scanned parts to its passages, each with a bib, a preview and a match."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ml.bibs.reading import BibChange
from ml.bibs.views import View
from ml.language import gettext
from ml.progress import Progress
from ml.scanning import passing
from ml.scanning.parts import Part, part_from_bytes
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, read_bib_at
from ml.tracking import passages, previews
from ml.tracking.trails import later
from ml.video import FPS
from webapp.actions.core import event_action
from webapp.actions.deletion import replace_damaged
from webapp.actions.rebuilding import apply_statements, save_opinion
from webapp.footage import erased
from webapp.footage.copies import worse_and_better
from webapp.footage.identifying import identify
from webapp.footage.models import CameraSetup, Passage, Scan, Track, packed_floats
from webapp.footage.removal import delete_tracks
from webapp.footage.scans import enqueue_for, live_priority, match_again, scanned
from webapp.footage.statements import anchor
from webapp.footage.stretches import with_neighbours
from webapp.jobs.models import PENDING, Job
from webapp.races.models import Camera, Race
from workers.claims import ClaimLost, saving_results
from workers.tasks import pictures
from workers.tasks.pictures import Picture
from workers.tasks.recordings import job_scan

# While bibs are still being read, matching after each would take the cores from them.
_BATCH_SECONDS = 60


def _stretch(scans: list[Scan]) -> Stretch:
    return Stretch([(scan.recording.source, scan.info) for scan in scans])


def _stored_view(view: View) -> dict[str, Any]:
    boxes = {name: getattr(view, name).round(5).tolist() for name in ("box", "nearer", "farther")}
    return {"seconds": view.seconds, **boxes}


def _view(stored: dict[str, Any], file_seconds: float) -> View:
    nearer, farther = (np.reshape(stored[name], (-1, 4)) for name in ("nearer", "farther"))
    return View(stored["seconds"] + file_seconds, np.array(stored["box"]), nearer, farther)


def _boxes(views: list[dict[str, Any]]) -> list[list[float]]:
    return sorted(view["box"] for view in views)


def _moved(change: BibChange, by_seconds: float) -> BibChange:
    start, stop, *box = change
    return [round(value, 5) for value in (start + by_seconds, stop + by_seconds, *box)]


def _identity(start_frame: int, boxes: np.ndarray) -> tuple[int, int, bytes]:
    return start_frame, len(boxes), boxes[len(boxes) // 2].astype(np.float16).tobytes()


def _found(scan: Scan, rules: Rules, progress: Progress) -> Iterator[passages.Passage]:
    """Those in this file and its neighbours, with times and frames from the start of this one."""
    scans = scanned(with_neighbours(scan))
    if scan not in scans:
        raise ClaimLost
    file_frames = _stretch(scans).file_frames
    first_frame = file_frames[scans.index(scan)].start
    first_seconds = first_frame / FPS

    def parts() -> Iterator[tuple[int, Part]]:
        for each, frames in zip(scans, file_frames, strict=True):
            for pk in each.parts.order_by("index").values_list("pk", flat=True):
                part = part_from_bytes(bytes(each.parts.get(pk=pk).content))
                share_done = (frames.start + part.start_frame) / file_frames[-1].stop
                progress(gettext("Finding passages"), share_done)
                yield frames.start, part

    is_growing = bool(scans[-1].recording.grows_until)
    changes = [
        _moved(change, frames.start / FPS)
        for each, frames in zip(scans, file_frames, strict=True)
        for change in each.bib_changes
    ]
    for found in passing.find_passages(parts(), file_frames, rules, is_growing, changes):
        yield replace(
            found,
            start_frame=found.start_frame - first_frame,
            seconds=found.seconds - first_seconds,
            trail=later(found.trail, -first_seconds),
            views=[replace(view, seconds=view.seconds - first_seconds) for view in found.views],
        )


def find_passages(job: Job, progress: Progress) -> None:
    """A file owns the passages whose window it holds. Those found before are left as they are."""
    scan, event_id = job_scan(job), job.race.event_id
    if copies := worse_and_better(scan):
        with event_action(event_id), saving_results(job):
            replace_damaged(*copies)
        return
    setup = CameraSetup.objects.filter(camera=scan.recording.camera_id or 0).first()
    rules = Rules(**setup.rules if setup else {})
    if (rules.line or rules.ignored) and any(erased.erasures_near(scan)):
        # An erased runner whom the rules leave out is still in other people's pictures.
        for found in _found(scan, Rules(), progress):
            with event_action(event_id), saving_results(job):
                erased.hide_if_erased(scan, found)
    # Ids alone, so that memory does not grow with the recording's length.
    tracks = scan.recording.tracks.values_list("start_frame", "boxes", "pk")
    earlier = {
        _identity(start, np.frombuffer(boxes, "<f8").reshape(-1, 4)): track_id
        for start, boxes, track_id in tracks.iterator()
    }
    # A live camera asks for this every few seconds, and mostly nothing has changed.
    is_growing = any(each.recording.grows_until for each in with_neighbours(scan))
    is_news = not is_growing
    for found in _found(scan, rules, progress):
        if 0 <= found.start_frame < scan.info.frame_count:
            identity = _identity(found.start_frame, found.boxes)
            if is_growing and identity in earlier:
                del earlier[identity]
                continue
            is_news = True
            with event_action(event_id), saving_results(job):
                if not erased.hide_if_erased(scan, found):
                    _save(scan, found, earlier.pop(identity, None))
    if not (is_news or earlier):
        return
    with event_action(event_id) as touched, saving_results(job):
        gone = Track.objects.filter(pk__in=earlier.values())
        for race in Race.objects.filter(clips__track__in=gone).distinct():
            touched.labels(race.pk)
        delete_tracks(gone)
        scan = job_scan(job)
        for each in with_neighbours(scan):
            anchor(each)
        apply_statements(event_id, scan.recording.camera)
        _match_soon(job, scan)


def _save(scan: Scan, found: passages.Passage, track_id: int | None) -> None:
    passage = scan.passages.filter(track=track_id or 0).first() or Passage(
        scan=scan,
        track=Track.of(scan.recording, found),
        colours=found.colours.astype("<f4").tobytes(),
    )
    if not passage.track.pk:
        passage.track.save()
    views = [_stored_view(view) for view in found.views]
    # The next file may have brought a closer look, or a cut taken someone else's views away.
    is_unread = passage.confidences is None or _boxes(passage.views) != _boxes(views)
    passage.seconds, passage.views, passage.is_cyclist = found.seconds, views, found.is_cyclist
    passage.whole_trail = packed_floats(found.trail)
    fields = ["seconds", "views", "is_cyclist", "whole_trail"]
    passage.save(update_fields=fields if passage.pk else None)
    if is_unread:
        enqueue_for("read_bib", scan, passage=passage.pk)
    if not passage.track.video:
        enqueue_for("cut_passage", scan, passage=passage.pk)


def _match_soon(job: Job, scan: Scan) -> None:
    reading = Job.objects.filter(kind="read_bib", status__in=PENDING, arguments__scan=scan.pk)
    is_last = not reading.exclude(pk=job.pk).exists()
    recording = job_scan(job).recording
    priority = live_priority("match_camera", recording)
    match_again(recording.camera, 0 if is_last or priority else _BATCH_SECONDS, priority)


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
    views = [_view(stored, file_seconds) for stored in passage.views]
    hidden = [later(trail, file_seconds) for trail in erased.hidden_in(scan.recording)]
    reading = read_bib_at(stretch, views, hidden)
    # The paint over an erased runner may now cover a bib that was read before.
    confidences = ((hidden and passage.confidences) or {}) | reading.confidences
    picture = Picture(passage.track, "bib_picture", previews.jpeg(reading.picture))
    with pictures.saving_with(job, [picture]):
        _match_soon(job, scan)
        Passage.objects.filter(pk=passage.pk).update(confidences=confidences)
        if reading.change:
            _cut_at(job, _moved(reading.change, -file_seconds))


def _cut_at(job: Job, change: BibChange) -> None:
    scan = job_scan(job)
    scan.refresh_from_db(fields=["bib_changes"], from_queryset=Scan.objects.select_for_update())
    if change not in scan.bib_changes:
        Scan.objects.filter(pk=scan.pk).update(bib_changes=[*scan.bib_changes, change])
        for each in scanned(with_neighbours(scan)):
            enqueue_for("find_passages", each)


def cut_passage(job: Job, progress: Progress) -> None:
    scan, track = job_scan(job), _job_passage(job).track
    progress(gettext("Cutting a passage"), 0)
    hidden = erased.hidden_in(scan.recording)
    cut = previews.cut(scan.recording.source, scan.info, track.window, hidden)
    pictures.save(job, [Picture(track, *each) for each in cut._asdict().items()])


def match_camera(job: Job, progress: Progress) -> None:
    """Runs whenever a camera's passages, the splits or a person's word have changed."""
    if camera := Camera.objects.filter(pk=job.arguments["camera"]).first():
        progress(gettext("Matching passages to runners"), 0)
        opinion = identify(camera)
        with event_action(job.race.event_id), saving_results(job):
            save_opinion(camera, opinion)
