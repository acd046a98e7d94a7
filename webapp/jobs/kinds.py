"""The kinds of job. `workers.tasks` says what each one does."""

from typing import NamedTuple

from webapp.jobs.models import Queue


class Kind(NamedTuple):
    queue: Queue
    priority: int


# For work that someone is looking at a page and waiting for.
URGENT = 0

KINDS = {
    "switch_weights": Kind(Queue.VIDEO, URGENT),
    "embed": Kind(Queue.VIDEO, 10),
    "preview": Kind(Queue.VIDEO, 30),
    "train": Kind(Queue.DEFAULT, 10),
}
