"""Stored embeddings as arrays, and asking for those that a clip does not have yet."""

from collections.abc import Iterable, Sequence

import numpy as np
from django.db.models import QuerySet

from webapp.analysis.models import Embedding, unpacked
from webapp.jobs.models import PENDING, Job
from webapp.jobs.queue import enqueue, retry
from webapp.races.models import Race


def _stored(race: Race, recipe_id: str, contexts: Iterable[str]) -> QuerySet[Embedding]:
    return Embedding.objects.filter(clip__race=race, recipe=recipe_id, context__in=contexts)


def embedding_ids(race: Race, recipe_id: str, context: str) -> dict[int, int]:
    """By clip. An embedding is never changed, so its id stands for its values."""
    return dict(_stored(race, recipe_id, [context]).values_list("clip", "pk"))


def stored_vectors(
    race: Race, recipe_id: str, contexts: Iterable[str], clip_ids: Sequence[int]
) -> dict[str, np.ndarray]:
    """A row for each of these clips, with NaN where it lacks a context."""
    rows = {clip_id: row for row, clip_id in enumerate(clip_ids)}
    found = _stored(race, recipe_id, contexts).filter(clip__in=clip_ids)
    vectors: dict[str, np.ndarray] = {}
    for clip_id, content in found.values_list("clip", "vectors").iterator():
        for key, vector in unpacked(content).items():
            if key not in vectors:
                vectors[key] = np.full((len(rows), len(vector)), np.nan, np.float32)
            vectors[key][rows[clip_id]] = vector
    return vectors


def context_jobs(race: Race) -> QuerySet[Job]:
    return race.jobs.filter(kind="embed_context")


def retry_contexts(race: Race) -> None:
    retry(context_jobs(race).filter(status=Job.Status.FAILED))


def request_context(
    race: Race, recipe_id: str, context: str, clip_ids: Iterable[int], priority: int | None = None
) -> int:
    """Returns how many of these clips are still to come. One that failed waits for a retry."""
    arguments = {"recipe": recipe_id, "context": context}
    jobs = context_jobs(race).filter(arguments__recipe=recipe_id, arguments__context=context)
    statuses = dict(jobs.values_list("clip", "status"))
    missing = set(clip_ids) - embedding_ids(race, recipe_id, context).keys()
    due = sorted(clip_id for clip_id in missing if statuses.get(clip_id) != Job.Status.FAILED)
    for clip_id in due:
        if statuses.get(clip_id) not in PENDING:
            enqueue(
                "embed_context",
                race.pk,
                clip_id=clip_id,
                key=f"{recipe_id}/{context}",
                arguments=arguments,
                priority=priority,
            )
    return len(due)
