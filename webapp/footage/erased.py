"""Keeping erased runners out of what is found in a recording, and out of every picture of it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypedDict

from django.db.models import QuerySet

from ml.bibs.reading import confident_bib
from ml.tracking import passages
from ml.tracking.trails import Trail, difference, later, shows_between
from webapp.footage.models import Erasure, Passage, Recording, Scan, Track, packed_floats
from webapp.footage.removal import delete_pictures
from webapp.footage.scans import enqueue_for
from webapp.footage.stretches import neighbour_starts
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.races.models import Race
from webapp.storage.files import release

# An undecided passage with a smaller chance of being theirs is more likely someone else's.
_LEAST_CHANCE = 0.5
# A passage's close-up may come from this far into the file before or after its own.
_REACH_SECONDS = 60


class Appearance(TypedDict):
    """Who a passage is, as far as anyone knows."""

    runner: int | None
    # The matched runner's or, on a passage that is not named, one that was clearly read.
    bib: str
    is_certain: bool
    seconds: float
    trail: list[list[float]]


@dataclass(frozen=True)
class StillShown:
    """A recording that stays, since it shows others too."""

    recording: Recording
    # From the start of the file. None if it is another race's clip as well.
    seconds: float | None
    is_certain: bool = True


def is_named(passage: Passage) -> bool:
    return passage.verdict in (Passage.Verdict.AUTOMATIC, Passage.Verdict.CONFIRMED)


def likely_runner(passage: Passage) -> tuple[int | None, str]:
    """The `runner` and `bib` of its `Appearance`."""
    if passage.clip and passage.clip.runner_id:
        return passage.clip.runner_id, passage.clip.bib
    bib = confident_bib(passage.confidences or {}) or ""
    if passage.verdict != Passage.Verdict.OPEN:
        # A runner who walks by again is put away as not a runner.
        return None, "" if is_named(passage) else bib
    chances: Counter[int] = Counter()
    for runner_id, _, chance, _ in passage.candidates:
        chances[runner_id] += chance
    likely = next((pk for pk, chance in chances.items() if chance > _LEAST_CHANCE), None)
    return likely, bib


def appearances(scan: Scan) -> Iterator[Appearance]:
    for passage in scan.passages.select_related("clip", "track").defer("views", "colours"):
        runner_id, bib = likely_runner(passage)
        if runner_id or bib:
            yield Appearance(
                runner=runner_id,
                bib=bib,
                is_certain=is_named(passage),
                seconds=passage.seconds,
                trail=passage.trail.round(4).tolist(),
            )


def is_wholly_erased(event_id: int, sha256: str) -> bool:
    return Erasure.objects.filter(event=event_id, sha256=sha256, whole_trail=b"").exists()


def erasures_in(recording: Recording) -> QuerySet[Erasure]:
    # A live file's hash changes when its pieces are joined, perhaps since the caller read it.
    stored = Recording.objects.filter(pk=recording.pk).values("sha256")
    own = Erasure.objects.filter(event=recording.event_id, sha256__in=stored)
    return own.exclude(whole_trail=b"").order_by("pk")


def hidden_in(recording: Recording) -> list[Trail]:
    return [erasure.trail for erasure in erasures_in(recording)]


def erasure_of(recording: Recording, trail: Trail) -> Erasure | None:
    """The erasure that this trail is the person of."""
    fitting = (e for e in erasures_in(recording) if difference(e.trail, trail) is not None)
    return next(fitting, None)


def hide(recording: Recording, trail: Trail, seconds: float | None, is_certain: bool) -> None:
    """Note where an erased runner is, and have every picture that may show them made again."""
    erasure = erasure_of(recording, trail) or Erasure(
        event_id=recording.event_id, sha256=recording.sha256, seconds=seconds, is_certain=is_certain
    )
    if erasure.pk and _length_seconds(trail) <= _length_seconds(erasure.trail) + 0.01:
        return
    erasure.whole_trail = packed_floats(trail)
    erasure.save()
    _make_pictures_again(recording, trail)


def hide_in_stretch(scan: Scan, trail: Trail, seconds: float, is_certain: bool) -> None:
    """A runner may cross from one file into the next."""
    for each, start in neighbour_starts(scan).items():
        own = later(trail, -start)
        if each == scan or shows_between(own, -_REACH_SECONDS, each.info.seconds + _REACH_SECONDS):
            hide(each.recording, own, seconds - start, is_certain)


def erasures_near(scan: Scan) -> Iterator[tuple[Erasure, Trail]]:
    """Those in this file and its neighbours, each with its trail in this file's time."""
    if Erasure.objects.filter(event=scan.recording.event_id).exists():
        for each, start in neighbour_starts(scan).items():
            yield from ((e, later(e.trail, start)) for e in erasures_in(each.recording))


def hide_if_erased(scan: Scan, found: passages.Passage) -> bool:
    """A passage that is found again may show more of the runner than was known when erasing."""
    for erasure, trail in erasures_near(scan):
        if difference(trail, found.trail) is not None:
            hide_in_stretch(scan, found.trail, found.seconds, erasure.is_certain)
            return True
    return False


def _length_seconds(trail: Trail) -> float:
    return float(trail[-1, 0] - trail[0, 0])


def _make_pictures_again(recording: Recording, trail: Trail) -> None:
    """Jobs are deleted first, so that one under way cannot save the picture that it has made."""

    def is_beside(other: Trail) -> bool:
        return shows_between(trail, other[0, 0], other[-1, 0])

    found = Passage.objects.filter(scan=recording.pk).select_related("scan", "track")
    beside = [each for each in found.defer("views", "colours") if is_beside(each.trail)]
    track_ids = [each.pk for each in recording.tracks.all() if is_beside(each.trail)]
    tracks = Track.objects.filter(pk__in=[*track_ids, *(each.track_id for each in beside)])
    clips = recording.clips.filter(track__in=tracks) | recording.clips.filter(track=None)
    Job.objects.filter(arguments__passage__in=[each.pk for each in beside]).delete()
    Job.objects.filter(kind__in=["preview", "blur"], clip__in=clips).delete()
    delete_pictures(tracks)
    for passage in beside:
        enqueue_for("read_bib", passage.scan, passage=passage.pk)
        enqueue_for("cut_passage", passage.scan, passage=passage.pk)
    for clip in clips if recording.file else []:
        enqueue("preview", clip.race_id, clip_id=clip.pk)
    if shows_between(trail, 0, 0):
        Job.objects.filter(kind="open_recording", arguments__scan=recording.pk).delete()
        for scan in Scan.objects.filter(pk=recording.pk):
            release([scan.still.name])
            Scan.objects.filter(pk=scan.pk).update(still="")
            enqueue_for("open_recording", scan)


def still_showing_erased(race: Race) -> list[StillShown]:
    """The event's originals that show someone who was erased, also those awaiting deletion."""
    erasures = race.event.erasures.exclude(whole_trail=b"")
    stored = race.event.recordings.filter(sha256__in=erasures.values("sha256")).exclude(file="")
    recordings = {recording.sha256: recording for recording in stored}
    shown = [
        StillShown(recording, each.seconds and max(each.seconds, 0), each.is_certain)
        for each in erasures
        if (recording := recordings.get(each.sha256))
        and (not recording.measured or shows_between(each.trail, 0, recording.info.seconds))
    ]
    return sorted(shown, key=lambda each: (each.recording.name, each.seconds or 0))
