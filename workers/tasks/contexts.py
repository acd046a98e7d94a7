"""The embeddings that a report or a study wants, beyond the one that a prediction needs."""

from ml.encoders import pipeline as stages
from ml.errors import InputError
from ml.language import gettext
from ml.progress import Progress
from webapp.analysis.embeddings import context_jobs
from webapp.analysis.models import Embedding, Recipe, packed
from webapp.footage.models import Clip
from webapp.jobs.models import Job
from workers.claims import saving_results
from workers.tasks.clips import clip_footage
from workers.tasks.training import train_when_rested
from workers.tasks.weights import recipe_pipeline


def embed_context(job: Job, progress: Progress) -> None:
    clip, context = job.clip, job.arguments["context"]
    if clip is None or clip.track is None:
        raise InputError(gettext("This clip has no runner to embed; choose one on its page."))
    recipe = Recipe.objects.get(pk=job.arguments["recipe"])
    pipeline = recipe_pipeline(recipe, progress)
    footage = clip_footage(clip, pipeline)
    vectors = packed(stages.embed(footage, clip.track.window, [context], pipeline, progress))
    with saving_results(job):
        # The training's row before the clip's, as training itself takes them.
        waiting = context_jobs(job.race).filter(status=Job.Status.WAITING, arguments__context="bg")
        if context == "bg" and not waiting.exists():
            train_when_rested(job)
        # Someone may have picked another runner meanwhile.
        if Clip.objects.select_for_update(no_key=True).filter(pk=clip.pk, track=clip.track).first():
            Embedding.objects.get_or_create(
                clip=clip, recipe=recipe, context=context, defaults={"vectors": vectors}
            )
