"""Giving a raw recording that was never closed an index, with the help of the camera's others."""

from contextlib import suppress

from ml.errors import InputError
from ml.language import gettext
from ml.progress import Progress
from ml.video.recovery import is_unclosed, recover
from webapp.footage.models import Recording, RecoveredIndex, Scan
from webapp.footage.stretches import filmed_alike
from webapp.jobs.models import Job
from workers.claims import saving_results

# A camera's settings seldom change, and the files with the nearest names were filmed nearest.
_MOST_TRIES = 10


def needs_recovery(recording: Recording) -> bool:
    return not recording.measured and is_unclosed(recording.source)


def recover_recording(job: Job, scan: Scan, progress: Progress) -> None:
    recording = scan.recording
    # Before the others are listed, so that one which comes meanwhile finds this one waiting.
    with saving_results(job):
        waiting, _ = RecoveredIndex.objects.get_or_create(recording=recording)
    others = filmed_alike(scan).exclude(pk=scan.pk).exclude(recording__file="")
    earlier = others.filter(recording__name__lte=recording.name).order_by("-recording__name")
    later = others.filter(recording__name__gt=recording.name).order_by("recording__name")
    for other in (*earlier[:_MOST_TRIES], *later[:_MOST_TRIES]):
        with suppress(InputError, FileNotFoundError):
            waiting.content = recover(recording.original, other.recording.original, progress).index
            with saving_results(job):
                waiting.save()
            recording.recovered_index = waiting
            return
    raise InputError(
        gettext(
            "The file has no index: the camera lost power, or the copy stopped early. Copy it "
            "again, or add a whole file that this camera made with the same settings to the same "
            "folder, and it will be recovered."
        )
    )
