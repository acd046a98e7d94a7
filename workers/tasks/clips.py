"""From a single runner's recording to its embedding, and to what its page shows."""

from dataclasses import asdict, replace
from functools import partial

from django.utils.translation import gettext

from ml import video
from ml.encoders import pipeline as stages
from ml.encoders.masking import SIDE, framed, mask
from ml.errors import InputError
from ml.progress import Progress
from ml.tracking import previews
from ml.tracking.passages import Passage, doubt
from ml.tracking.people import working_size
from ml.video.source import Reported
from webapp.analysis.models import Embedding, packed
from webapp.footage.models import Clip, Recording, Track
from webapp.footage.scans import begin_scan, looks_raw
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from workers.claims import saving_results
from workers.tasks import pictures
from workers.tasks.pictures import Picture
from workers.tasks.training import clip_settled
from workers.tasks.weights import race_pipeline

# More pictures than this are no help in choosing.
MAX_CANDIDATES = 24


def _passage(track: Track) -> Passage:
    return Passage(track.start_frame, track.box_array, track.interest)


def _part(progress: Progress, start: float, stop: float) -> Progress:
    """One stage's progress as a part of the whole clip's."""
    return lambda stage, share_done: progress(stage, start + share_done * (stop - start))


def clip_footage(
    clip: Clip, pipeline: stages.Pipeline, info: video.VideoInfo | None = None
) -> stages.Footage:
    if not clip.recording.file:
        raise InputError(gettext("This clip's video has been deleted."))
    source = clip.recording.source
    if scan := getattr(clip.recording, "scan", None):
        return stages.Footage(source, scan.info, working_size(scan.info, pipeline.detector))
    return stages.open_footage(source, pipeline, info)


def _measured(clip: Clip, progress: Progress) -> video.VideoInfo:
    """Only its length shows that an upload is a raw recording, in which damage is put up with."""
    stage = partial(_part(progress, 0, 0.05), gettext("Measuring the recording"))
    source = Reported(clip.recording.source, stage)
    try:
        return video.probe(source)
    except InputError:
        if looks_raw(clip, (info := video.probe(source, allow_damage=True)).seconds):
            return info
        raise


def embed_clip(job: Job, progress: Progress) -> None:
    try:
        _embed(job, progress)
    finally:
        clip_settled(job)


def _embed(job: Job, progress: Progress) -> None:
    clip = job.clip
    assert clip
    info = None if clip.track else _measured(clip, progress)
    if info and looks_raw(clip, info.seconds):
        with saving_results(job):
            begin_scan(job.race, clip.recording, asdict(replace(info, allow_damage=True)))
        return
    pipeline = race_pipeline(job.race, progress)
    footage = clip_footage(clip, pipeline, info)
    if clip.track is None:
        passages = [_passage(track) for track in clip.recording.tracks.all()]
        found = (
            []
            if passages
            else stages.find_passages(footage, pipeline, progress=_part(progress, 0.05, 0.5))
        )
        with saving_results(job):
            # Another race of the event may have tracked the same file meanwhile.
            Recording.objects.select_for_update(no_key=True).get(pk=clip.recording_id)
            unstored = [] if clip.recording.tracks.exists() else found[:MAX_CANDIDATES]
            Track.objects.bulk_create(
                Track(
                    recording=clip.recording,
                    start_frame=passage.start_frame,
                    boxes=passage.boxes.astype("<f8").tobytes(),
                    interest=passage.interest,
                )
                for passage in unstored
            )
            reason = str(doubt(passages or found) or "")
            track = None if reason else clip.recording.tracks.first()
            Clip.objects.filter(pk=clip.pk, track=None).update(track=track, doubt=reason)
        clip.refresh_from_db()
    fingerprint = pipeline.recipe.fingerprint
    vectors = None
    if clip.track and not clip.embeddings.filter(recipe=fingerprint, context="sb").exists():
        passage = _passage(clip.track)
        vectors = stages.embed(footage, passage, ["sb"], pipeline, _part(progress, 0.5, 1))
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


def make_previews(job: Job, progress: Progress) -> None:
    """A still of everyone who could be the runner, and both videos of the one who is."""
    clip = job.clip
    assert clip
    footage = clip_footage(clip, race_pipeline(job.race, progress))
    progress(gettext("Making previews"), 0)
    tracks = list(clip.recording.tracks.filter(still="", passage=None))
    stills = previews.stills(footage.path, footage.info, [_passage(track) for track in tracks])
    made = [Picture(track, "still", jpeg) for track, jpeg in zip(tracks, stills, strict=True)]
    if clip.track and not clip.track.masked_video:
        progress(gettext("Making previews"), 0.3)
        passage = _passage(clip.track)
        # A raw recording's passages are cut whether or not they have a clip.
        if not hasattr(clip, "passage"):
            boxed, _ = previews.cut(footage.path, footage.info, passage)
            made.append(Picture(clip.track, "video", boxed))
        progress(gettext("Making previews"), 0.7)
        frames = footage.window(passage.start_frame, passage.stop_frame)
        masked = mask(*framed(frames, passage.boxes, footage.size), "sb")
        made.append(Picture(clip.track, "masked_video", previews.mp4(masked.frames, (SIDE, SIDE))))
    pictures.save(job, made)
