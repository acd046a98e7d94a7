"""The kinds of job. `workers.tasks` says what each one does."""

from typing import NamedTuple

from webapp.jobs.models import Queue


class Kind(NamedTuple):
    queue: Queue
    priority: int
    # How many times the usual span it may go without progress.
    patience: int = 1


# For work that someone is looking at a page and waiting for.
URGENT = 0
# A recording may bring thousands of clips, which a clip that was uploaded alone does not wait for.
FROM_A_RECORDING = 12
# Nobody asks for these: they are the thousands of small steps of other work.
STEPS = ("scan_part", "read_bib", "cut_passage", "embed_context", "preview")
# These run even on a full disk.
MAKING_ROOM = ("expire_footage",)
_MOST_PARTS_OF_A_SHORT_RECORDING = 5

KINDS = {
    "switch_weights": Kind(Queue.VIDEO, URGENT),
    "open_recording": Kind(Queue.VIDEO, 5),
    "find_passages": Kind(Queue.VIDEO, 6),
    "read_bib": Kind(Queue.VIDEO, 11),
    "scan_part": Kind(Queue.VIDEO, 15),
    "cut_passage": Kind(Queue.VIDEO, 25),
    "match_camera": Kind(Queue.DEFAULT, 5),
    "embed": Kind(Queue.VIDEO, 10),
    "preview": Kind(Queue.VIDEO, 30),
    "blur": Kind(Queue.VIDEO, 20),
    "expire_footage": Kind(Queue.DEFAULT, 20),
    "train": Kind(Queue.DEFAULT, 10, patience=6),
    "embed_context": Kind(Queue.VIDEO, 25),
    "study": Kind(Queue.DEFAULT, 40, patience=12),
}


def scan_priority(part_count: int) -> int:
    """A long recording's parts wait for all short work, and for the parts of a shorter one."""
    if part_count <= _MOST_PARTS_OF_A_SHORT_RECORDING:
        return KINDS["scan_part"].priority
    return KINDS["preview"].priority + part_count.bit_length()
