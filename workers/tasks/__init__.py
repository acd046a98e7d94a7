"""What each kind of job does. A task may run twice, so it saves its results in one transaction."""

from collections.abc import Callable

from django.utils.module_loading import import_string

from ml.progress import Progress
from webapp.jobs.models import Job

# Imported on first use, so that an idle worker starts at once and holds no torch.
TASKS = {
    "switch_weights": "workers.tasks.weights.switch_weights",
    "open_recording": "workers.tasks.recordings.open_recording",
    "scan_part": "workers.tasks.recordings.scan_one_part",
    "find_passages": "workers.tasks.passages.find_passages",
    "read_bib": "workers.tasks.passages.read_bib",
    "cut_passage": "workers.tasks.passages.cut_passage",
    "match_camera": "workers.tasks.matching.match_camera",
    "embed": "workers.tasks.clips.embed_clip",
    "preview": "workers.tasks.clips.make_previews",
    "blur": "workers.tasks.sharing.blur_clip",
    "expire_footage": "workers.tasks.sharing.expire_footage",
    "train": "workers.tasks.training.train_model",
    "embed_context": "workers.tasks.contexts.embed_context",
    "study": "workers.tasks.study.run_study",
}


def task_for(kind: str) -> Callable[[Job, Progress], None]:
    return import_string(TASKS[kind])
