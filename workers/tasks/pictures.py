"""Saving a job's pictures and small videos together with its other results."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from django.core.files.base import ContentFile
from django.db.models import Model

from webapp.actions.core import locked
from webapp.jobs.models import Job
from webapp.races.models import Event
from webapp.storage.files import attach, new_file
from workers.claims import saving_results


class Picture(NamedTuple):
    row: Model
    field: str
    content: bytes


@contextmanager
def saving_with(job: Job, pictures: Sequence[Picture]) -> Iterator[None]:
    """`saving_results`, after the files are stored: nobody should wait in line behind a storage.

    Actions take the event's lock and then these rows and jobs in any order, so it comes first.
    """
    with ExitStack() as stack:
        names = [stack.enter_context(new_file(_name(p), ContentFile(p.content))) for p in pictures]
        with locked(Event, job.race.event_id), saving_results(job):
            for picture, name in zip(pictures, names, strict=True):
                attach(picture.row, picture.field, name)
            yield


def save(job: Job, pictures: Sequence[Picture]) -> None:
    with saving_with(job, pictures):
        pass


def _name(picture: Picture) -> str:
    suffix = "mp4" if "video" in picture.field else "jpg"
    return f"previews/{picture.row._meta.model_name}-{picture.row.pk}-{picture.field}.{suffix}"
