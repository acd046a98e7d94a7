"""What is wrong with the installation, in plain words, and what to do about it."""

from collections.abc import Iterator
from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext

from webapp.jobs.models import Queue
from webapp.status import health
from webapp.status.queues import QueueLoad
from webapp.status.workers import WorkerRow

# Little more than one file from a camera.
LOW_DISK_BYTES = 5 * 1024**3


class Problem(NamedTuple):
    what: str
    advice: str
    command: str = ""
    stops_work: bool = True


def _of_storage(state: str, free_bytes: int | None) -> Iterator[Problem]:
    make_room = gettext("Delete other files on it, or footage that you no longer need.")
    if state == health.FAILING:
        yield Problem(
            gettext("The file storage cannot be reached or refuses writes, so no video is stored."),
            gettext("Check its volume, or its bucket and keys. The server's log has the cause."),
        )
    elif state == health.FULL:
        yield Problem(gettext("The server's disk is full, so uploads are refused."), make_room)
    elif free_bytes is not None and free_bytes < LOW_DISK_BYTES:
        yield Problem(gettext("The server's disk is nearly full."), make_room, stops_work=False)


def _of_workers(loads: list[QueueLoad], workers: list[WorkerRow]) -> Iterator[Problem]:
    idle = {
        Queue.VIDEO.value: gettext("No worker is processing video."),
        Queue.DEFAULT.value: gettext("No worker is matching runners or training models."),
    }
    program = "./run" if settings.IS_CHECKOUT else "splitsight"
    for load in loads:
        if not load.workers:
            yield Problem(
                idle[load.name],
                gettext("Nothing is lost. Start Splitsight again, or start a worker:"),
                f"{program} worker --queues {load.name}",
            )
    for machine in sorted({worker.machine for worker in workers if worker.is_out_of_room}):
        yield Problem(
            gettext("The disk of {machine} is full, so it takes no jobs.").format(machine=machine),
            gettext("Free some space on it, and work goes on by itself."),
        )
    for machine in sorted({worker.machine for worker in workers if worker.has_fallen_back}):
        yield Problem(
            gettext("The GPU of {machine} could not be used.").format(machine=machine),
            gettext("Video is processed on its CPU instead. Its log says why."),
            stops_work=False,
        )


def problems(
    states: dict[str, str], free_bytes: int | None, loads: list[QueueLoad], workers: list[WorkerRow]
) -> list[Problem]:
    """The gravest first."""
    found = [*_of_storage(states["storage"], free_bytes), *_of_workers(loads, workers)]
    if states["deletions"] == health.FAILING:
        found.append(
            Problem(
                gettext("Footage that should be gone has not been deleted."),
                gettext(
                    "Splitsight keeps trying, at longer and longer intervals. Check the failed jobs"
                    " and that the storage allows deleting. The server's log has the cause."
                ),
            )
        )
    if states["broker"] == health.FAILING:
        found.append(
            Problem(
                gettext("Redis cannot be reached."),
                gettext("Pages, uploads and jobs go on without it. Start it, or check REDIS_URL."),
                stops_work=False,
            )
        )
    return sorted(found, key=lambda problem: not problem.stops_work)
