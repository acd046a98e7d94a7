"""The one clock of jobs and workers, and how far it can be trusted.

Each machine's own clock may be minutes off, so all take the database's. That one may be set wrongly
too. A jump ahead looks just like a long time switched off, so nothing that cannot come back is
deleted on the strength of either, until a person has confirmed the date.
"""

from datetime import datetime, timedelta

from django.db import connection, transaction
from django.utils import timezone

from webapp.storage.models import ClockReading

# Covers a night or a day switched off, and any mistake of time zone.
LONGEST_TRUSTED_GAP = timedelta(days=2)
_READ_EVERY = timedelta(seconds=10)


def database_now() -> datetime:
    if connection.vendor == "sqlite":
        # It runs inside this process, so this is its clock.
        return timezone.now()
    with connection.cursor() as cursor:
        cursor.execute("SELECT statement_timestamp()")
        return cursor.fetchone()[0]


def _trusted(last: ClockReading | None, now: datetime) -> datetime:
    if last is None or now - last.trusted_at <= LONGEST_TRUSTED_GAP:
        return now
    step = now - last.read_at
    return last.trusted_at + (step if timedelta() < step <= LONGEST_TRUSTED_GAP else timedelta())


def trusted_now() -> datetime:
    """For deciding on a deletion: the clock, less any long gaps that nobody has confirmed."""
    return _trusted(ClockReading.objects.first(), database_now())


def is_in_doubt() -> bool:
    now = database_now()
    return _trusted(ClockReading.objects.first(), now) < now


def is_reading_due() -> bool:
    last = ClockReading.objects.first()
    return last is None or not timedelta() <= database_now() - last.read_at < _READ_EVERY


@transaction.atomic
def take_reading(*, is_confirmed: bool = False) -> timedelta:
    """Returns how far the clock has moved since the last one, which is negative if set back."""
    last, now = ClockReading.objects.select_for_update().first(), database_now()
    trusted_at = now if is_confirmed else _trusted(last, now)
    ClockReading.objects.update_or_create({"read_at": now, "trusted_at": trusted_at}, pk=1)
    return now - last.read_at if last else timedelta()
