"""What each kind of job does. A task may run twice, so it saves its results in one transaction."""

from collections.abc import Callable

from django.utils.module_loading import import_string

from ml.progress import Progress
from webapp.jobs.kinds import KINDS
from webapp.jobs.models import Job

# Imported on first use, so that an idle worker starts at once and holds no torch.
TASKS = {name: f"{__name__}.{kind.task}" for name, kind in KINDS.items()}


def task_for(kind: str) -> Callable[[Job, Progress], None]:
    return import_string(TASKS[kind])
