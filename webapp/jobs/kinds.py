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
    "open_recording": Kind(Queue.VIDEO, 5),
    "find_passages": Kind(Queue.VIDEO, 6),
    "read_bib": Kind(Queue.VIDEO, 7),
    "scan_part": Kind(Queue.VIDEO, 15),
    "cut_passage": Kind(Queue.VIDEO, 25),
    "match_camera": Kind(Queue.DEFAULT, 5),
    "embed": Kind(Queue.VIDEO, 10),
    "preview": Kind(Queue.VIDEO, 30),
    "blur": Kind(Queue.VIDEO, 20),
    "expire_footage": Kind(Queue.DEFAULT, 20),
    "train": Kind(Queue.DEFAULT, 10),
    "embed_context": Kind(Queue.VIDEO, 25),
    "study": Kind(Queue.DEFAULT, 40),
}
