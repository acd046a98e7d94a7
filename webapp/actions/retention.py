"""Deleting a race's footage after a date. Its splits, embeddings, models and predictions stay."""

from datetime import date

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.audit import codes as common
from webapp.audit.trail import Kind, record
from webapp.footage.models import Recording, Track
from webapp.footage.removal import delete_pictures, delete_videos
from webapp.footage.scans import race_scans
from webapp.footage.uploads import discard
from webapp.jobs.models import PENDING
from webapp.jobs.queue import enqueue
from webapp.races.models import Race
from webapp.sharing import codes
from webapp.sharing.models import Retention


def _today(race: Race) -> date:
    return timezone.localdate(timezone=race.event.zone)


@transaction.atomic
def keep_footage_until(race: Race, last_day: date | None) -> None:
    """None keeps it for ever."""
    # A slip in the year would otherwise delete everything within seconds.
    if last_day and last_day < _today(race):
        raise InputError(gettext("That day is past; choose today or later."))
    own = Retention.objects.filter(race=race)
    old = own.values_list("last_day", flat=True).first()
    own.delete()
    if last_day:
        Retention.objects.create(race=race, last_day=last_day)
    subject = codes.KEPT_UNTIL()
    record(race, Kind.DELETION, subject, str(old or ""), str(last_day or ""))


def _has_expired(race: Race) -> bool:
    return Retention.objects.filter(race=race, last_day__lt=_today(race)).exists()


def queue_due_deletions() -> None:
    """Workers call this as they go, so a machine that was off on the day catches up."""
    for retention in Retention.objects.filter(deleted_at=None).select_related("race__event"):
        race = retention.race
        queued = race.jobs.filter(kind="expire_footage", status__in=PENDING)
        if retention.last_day < _today(race) and not queued.exists():
            enqueue("expire_footage", race.pk)


def _showing(races: list[Race]) -> Q:
    recordings = Q(clips__race__in=races) | Q(deletions__race__in=races)
    for race in races:
        recordings |= Q(scan__in=race_scans(race))
    return recordings


@transaction.atomic
def delete_expired_footage(race: Race) -> None:
    """A recording that also shows another race of the event goes with the last of their dates."""
    if not _has_expired(race):
        return
    keepers = [each for each in race.event.races.all() if not _has_expired(each)]
    needed = Recording.objects.filter(_showing(keepers)).values("pk")
    discard(race.uploads.all())
    delete_pictures(Track.objects.filter(clips__race=race).exclude(clips__race__in=keepers))
    delete_videos(Recording.objects.filter(_showing([race])).exclude(pk__in=needed))
    Retention.objects.filter(race=race).update(deleted_at=timezone.now())
    record(race, Kind.DELETION, codes.FOOTAGE(), codes.KEPT(), common.DELETED())
