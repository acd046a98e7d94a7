"""From a clip to its embedding, and to what its page shows."""

from functools import partial

from ml.encoders import pipeline as stages
from ml.encoders.interface import Arrays
from ml.errors import InputError
from ml.language import gettext
from ml.progress import Progress, no_progress
from ml.tracking import previews
from ml.tracking.passages import doubt
from ml.tracking.people import working_size
from ml.tracking.trails import trail_of_window
from webapp.actions.core import event_action
from webapp.actions.footage import scan_instead
from webapp.analysis.models import Embedding, packed
from webapp.analysis.scores import renew_stamp
from webapp.footage.erased import erasure_of, hidden_in
from webapp.footage.models import Clip, Track
from webapp.footage.scans import looks_raw
from webapp.jobs.clock import database_now
from webapp.jobs.kinds import URGENT
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.jobs.turns import is_live_work_waiting
from workers.claims import GivingWay, report, saving_results
from workers.tasks import pictures
from workers.tasks.pictures import Picture
from workers.tasks.predictions import predict_early
from workers.tasks.recordings import measure
from workers.tasks.recovery import needs_recovery
from workers.tasks.training import clip_settled
from workers.tasks.weights import race_pipeline

# More pictures than this are no help in choosing.
MAX_CANDIDATES = 24
# As a modest camera writes 1080p.
_BYTES_A_SECOND = 1_000_000


def _part(progress: Progress, start: float, stop: float) -> Progress:
    """One stage's progress as a part of the whole clip's."""
    return lambda stage, share_done: progress(stage, start + share_done * (stop - start))


def _is_raw_after_all(clip: Clip, progress: Progress) -> bool:
    """Only its length shows that an upload is a raw recording, and only before it is tracked."""
    if not clip.recording.file:
        raise InputError(gettext("This clip's video has been deleted."))
    is_raw = (lambda seconds: False) if clip.track else partial(looks_raw, clip)
    # Only a raw recording is recovered, and until then its length has to be guessed.
    if needs_recovery(clip.recording) and is_raw(clip.recording.size_bytes / _BYTES_A_SECOND):
        return True
    return measure(clip.recording, _part(progress, 0, 0.05), is_raw)


def clip_footage(clip: Clip, pipeline: stages.Pipeline) -> stages.Footage:
    _is_raw_after_all(clip, no_progress)
    info = clip.recording.info
    return stages.Footage(clip.recording.source, info, working_size(info, pipeline.detector))


def embed_clip(job: Job, progress: Progress) -> None:
    try:
        _embed(job, progress)
    finally:
        clip_settled(job)


def _embed(job: Job, progress: Progress) -> None:
    clip = job.clip
    assert clip
    if _is_raw_after_all(clip, progress):
        with event_action(job.race.event_id), saving_results(job):
            scan_instead(job.race, clip.recording)
        return
    pipeline = race_pipeline(job.race, progress)
    if clip.track:
        footage = clip_footage(clip, pipeline)
    else:
        footage = stages.open_footage(clip.recording.source, pipeline, clip.recording.info)
        _find_the_runner(job, clip, footage, pipeline, _part(progress, 0.05, 0.5))
        clip.refresh_from_db()
    fingerprint = pipeline.recipe.fingerprint
    vectors = None
    if clip.track and not clip.embeddings.filter(recipe=fingerprint, context="sb").exists():
        predict = partial(_predict_first, job, clip, fingerprint)
        vectors = stages.embed(
            footage, clip.track.window, ["sb"], pipeline, _part(progress, 0.5, 1), predict
        )
    with saving_results(job):
        # Someone may have picked another runner meanwhile; then this job is already due again.
        unchanged = (
            Clip.objects.select_for_update(no_key=True).filter(pk=clip.pk, track=clip.track).first()
        )
        if vectors and unchanged:
            Embedding.objects.create(
                clip=clip, recipe_id=fingerprint, context="sb", vectors=packed(vectors)
            )
        enqueue("preview", job.race_id, clip_id=clip.pk)
        # The watch list reads the embedding itself, with or without a model.
        renew_stamp(job.race_id)


def _predict_first(job: Job, clip: Clip, recipe_id: str, arrays: Arrays) -> None:
    """The backbone is most of a clip's work, so a live clip's waits while other runners do."""
    is_predicted = predict_early(job, clip, recipe_id, arrays)
    if is_predicted and job.priority < URGENT and is_live_work_waiting(job, database_now()):
        report(job, priority=URGENT)
        raise GivingWay


def _find_the_runner(
    job: Job, clip: Clip, footage: stages.Footage, pipeline: stages.Pipeline, progress: Progress
) -> None:
    recording = clip.recording
    is_tracked = recording.tracks.exists()
    found = [] if is_tracked else stages.find_passages(footage, pipeline, progress=progress)
    with event_action(recording.event_id), saving_results(job):
        # Another race of the event may have tracked the same file meanwhile.
        if not recording.tracks.exists():
            Track.objects.bulk_create(
                Track.of(recording, each)
                for each in found[:MAX_CANDIDATES]
                if not erasure_of(recording, trail_of_window(each.start_frame, each.boxes))
            )
        if not (tracks := list(recording.tracks.all())):
            raise InputError(gettext("The only person in this video has been erased."))
        reason = doubt([track.window for track in tracks])
        Clip.objects.filter(pk=clip.pk, track=None).update(
            track=None if reason else tracks[0], doubt=reason.code if reason else ""
        )


def make_previews(job: Job, progress: Progress) -> None:
    """A still of everyone who could be the runner, and the videos that the runner still lacks."""
    clip = job.clip
    assert clip
    _is_raw_after_all(clip, no_progress)
    source, info = clip.recording.source, clip.recording.info
    hidden, track = hidden_in(clip.recording), clip.track
    progress(gettext("Making previews"), 0)
    made, tracks = [], list(clip.own_tracks.filter(still=""))
    if track and not (track.video and track.masked_video):
        cut = previews.cut(source, info, track.window, hidden)._asdict()
        made = [Picture(track, name, cut[name]) for name in cut if not getattr(track, name)]
        tracks = [each for each in tracks if each != track]
        progress(gettext("Making previews"), 0.7)
    stills = previews.stills(source, info, [each.window for each in tracks], hidden)
    made += [Picture(each, "still", jpeg) for each, jpeg in zip(tracks, stills, strict=True)]
    pictures.save(job, made)
