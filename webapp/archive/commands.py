"""What the archive's commands share."""

from typing import Any, TypeVar

from django.core.management.base import CommandError
from django.db import DatabaseError
from django.db.models import Model, QuerySet

from ml.errors import InputError
from webapp.base.commands import BaseCommand
from webapp.storage.errors import StorageUnavailable, is_disk_full

Named = TypeVar("Named", bound=Model)


class StorageCommand(BaseCommand):
    """Trouble with a disk, a bucket or the database gets one sentence too."""

    # What became of the work, as the opening of that sentence.
    outcome: str

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except BrokenPipeError:
            raise
        except (OSError, StorageUnavailable, DatabaseError) as error:
            raise CommandError(f"{self.outcome}: {_trouble(error)}.") from error


def _trouble(error: Exception) -> str:
    if is_disk_full(error):
        return "the disk is full; free some space and try again"
    if isinstance(error, StorageUnavailable):
        return "the file storage cannot be reached; try again once it is back"
    return str(error).partition("\n")[0]


def listing(things: QuerySet[Any]) -> str:
    return ", ".join(
        f"{pk} {name!r}" for pk, name in things.order_by("pk").values_list("pk", "name")
    )


def by_id_or_name(things: QuerySet[Named], given: str) -> Named:
    word = things.model._meta.verbose_name
    # Bytes that are not UTF-8 reach a command as surrogates, which no database takes.
    named = things.filter(name__iexact=given) if given.isprintable() else things.none()
    with_id = things.filter(pk=given) if given.isdecimal() and len(given) < 19 else things.none()
    found = with_id or named
    if len(found) > 1:
        raise InputError(f"Several {word}s have that name; give the id of one: {listing(found)}.")
    if not found:
        known = f"give the id or name of one: {listing(things)}" if things else "there are none"
        raise InputError(f"There is no {word} {given!r}; {known}.")
    return found[0]
