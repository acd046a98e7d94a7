"""The kinds of job: what each one runs, and what follows it.

file -> recording -> passages -> (match) -> clip -> encoders -> model -> prediction
"""

from typing import NamedTuple

from webapp.jobs.models import Queue


class Kind(NamedTuple):
    # A function of `workers.tasks`, by name, so that only a worker that runs it imports it.
    task: str
    queue: Queue
    priority: int
    # The kinds that it may ask for.
    then: str = ""
    # How many times the usual span it may go without progress.
    patience: int = 1


# For work that someone is looking at a page and waiting for.
URGENT = 0
# Work on a live camera's last minutes goes before any other, and before other teams' turns. Naming
# goes before scanning on, so that runners still come out of a machine that has fallen behind.
LIVE = {"match_camera": -5, "read_bib": -4, "find_passages": -3, "scan_live": -2, "embed": -1}
# A recording may bring thousands of clips, which a clip that was uploaded alone does not wait for.
FROM_A_RECORDING = 12
# Nobody asks for these: they are the thousands of small steps of other work.
STEPS = ("scan_part", "join_pieces", "read_bib", "cut_passage", "embed_context", "preview")
# These run even on a full disk.
MAKING_ROOM = ("expire_footage",)
_MOST_PARTS_OF_A_SHORT_RECORDING = 5

_VIDEO, _DEFAULT = Queue.VIDEO, Queue.DEFAULT

KINDS = {
    # From a raw recording to its passages, and from those to runners.
    "open_recording": Kind(
        "recordings.open_recording",
        _VIDEO,
        5,
        "scan_part scan_live find_passages match_camera open_recording",
    ),
    "scan_part": Kind("recordings.scan_one_part", _VIDEO, 15, "find_passages"),
    "scan_live": Kind("live.scan_live", _VIDEO, LIVE["scan_live"], "find_passages"),
    "join_pieces": Kind("live.join_pieces", _DEFAULT, 5, "scan_live join_pieces"),
    "find_passages": Kind(
        "passages.find_passages",
        _VIDEO,
        6,
        "read_bib cut_passage match_camera find_passages open_recording embed preview train",
    ),
    "read_bib": Kind("passages.read_bib", _VIDEO, 11, "find_passages match_camera"),
    "cut_passage": Kind("passages.cut_passage", _VIDEO, 25),
    "match_camera": Kind("passages.match_camera", _DEFAULT, 5, "embed train match_camera"),
    # From a clip to its vectors. An upload starts here, and may turn out to be a raw recording.
    "embed": Kind(
        "clips.embed_clip", _VIDEO, 10, "open_recording find_passages match_camera preview train"
    ),
    "embed_context": Kind("contexts.embed_context", _VIDEO, 25, "train"),
    "preview": Kind("clips.make_previews", _VIDEO, 30),
    "blur": Kind("sharing.blur_clip", _VIDEO, 20),
    # From vectors to a model and its predictions.
    "train": Kind("training.train_model", _DEFAULT, 10, "embed_context train", patience=6),
    "train_team_model": Kind("team_models.train_team_model", _DEFAULT, 30, "train", patience=6),
    "study": Kind("study.run_study", _DEFAULT, 40, "embed_context study", patience=12),
    "switch_weights": Kind(
        "weights.switch_weights", _VIDEO, URGENT, "embed embed_context train switch_weights"
    ),
    "expire_footage": Kind("sharing.expire_footage", _DEFAULT, 20, "find_passages match_camera"),
}


def scan_priority(part_count: int) -> int:
    """A long recording's parts wait for all short work, and for the parts of a shorter one."""
    if part_count <= _MOST_PARTS_OF_A_SHORT_RECORDING:
        return KINDS["scan_part"].priority
    return KINDS["preview"].priority + part_count.bit_length()
