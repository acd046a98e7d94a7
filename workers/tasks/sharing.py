"""The blurred video that a runner's link shows, and deleting footage whose date has passed."""

from collections.abc import Iterator

import numpy as np

from ml.language import gettext
from ml.progress import Progress
from ml.tracking import previews
from ml.tracking.blurring import only_the_runner
from webapp.actions.core import event_action
from webapp.actions.retention import delete_expired_footage
from webapp.footage.erased import hidden_in
from webapp.jobs.models import Job
from workers.claims import saving_results
from workers.tasks import pictures
from workers.tasks.clips import clip_footage
from workers.tasks.weights import race_pipeline


def blur_clip(job: Job, progress: Progress) -> None:
    """Only pixels are carried over: no sound, and none of the file's tags, such as its location."""
    clip = job.clip
    assert clip
    track = clip.track
    if track is None or track.shared_video:
        return
    pipeline = race_pipeline(job.race, progress)
    footage, boxes = clip_footage(clip, pipeline), track.box_array
    size, start = footage.info.scaled(previews.LONG_SIDE), track.start_frame
    hidden = hidden_in(clip.recording)

    def frames() -> Iterator[np.ndarray]:
        source = previews.shown_frames(
            footage.path, footage.info, start, start + len(boxes), hidden
        )
        for number, rgb in enumerate(source):
            progress(gettext("Blurring other people"), number / len(boxes))
            yield rgb

    blurred = previews.mp4(only_the_runner(frames(), boxes, pipeline.detector), size)
    pictures.save(job, [pictures.Picture(track, "shared_video", blurred)])


def expire_footage(job: Job, progress: Progress) -> None:
    with event_action(job.race.event_id), saving_results(job):
        delete_expired_footage(job.race)
