"""The clip that a runner's link shows, and deleting footage whose date has passed."""

from ml.keepsake import keepsake
from ml.keepsake.caption import Caption
from ml.progress import Progress
from webapp.actions.core import event_action
from webapp.actions.retention import delete_expired_footage
from webapp.footage.erased import hidden_in
from webapp.footage.models import Track
from webapp.jobs.models import Job
from webapp.sharing.keepsakes import is_ready, wanted
from workers.claims import saving_results
from workers.tasks import pictures
from workers.tasks.clips import clip_footage
from workers.tasks.weights import race_pipeline


def blur_clip(job: Job, progress: Progress) -> None:
    clip = job.clip
    assert clip
    track = clip.track
    if track is None or is_ready(clip):
        return
    pipeline, shown = race_pipeline(job.race, progress), wanted(clip)
    footage, caption = clip_footage(clip, pipeline), Caption(shown.who, shown.where)
    detector, hidden = pipeline.detector if shown.is_blurred else None, hidden_in(clip.recording)
    made = keepsake(footage.path, footage.info, track.window, caption, detector, hidden, progress)
    with pictures.saving_with(job, [pictures.Picture(track, "shared_video", made)]):
        Track.objects.filter(pk=track.pk).update(shared_stamp=shown.stamp)


def expire_footage(job: Job, progress: Progress) -> None:
    with event_action(job.race.event_id), saving_results(job):
        delete_expired_footage(job.race)
