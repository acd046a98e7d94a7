"""Deleting a race's footage after a date. Its splits, embeddings, models and predictions stay."""

from datetime import date, datetime, time, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.core import BasedOn, differing, event_action, fresh
from webapp.audit import codes as common
from webapp.audit.trail import Kind, record
from webapp.footage.models import Piece, Recording, Track
from webapp.footage.removal import delete_pictures, delete_videos
from webapp.footage.scans import race_scans, rematch_race
from webapp.footage.uploads import discard
from webapp.jobs.clock import database_now, trusted_now
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue, retry_with_backoff
from webapp.races.models import Race
from webapp.sharing import codes
from webapp.sharing.models import Retention

_KIND = "expire_footage"
# Footage that comes after the last day stays long enough to be processed.
LATE_FOOTAGE_KEPT_FOR = timedelta(days=1)


def keep_footage_until(race: Race, last_day: date | None, based_on: BasedOn | None = None) -> None:
    """None keeps it for ever."""
    with event_action(race.event_id):
        race = fresh(race)
        own = Retention.objects.filter(race=race)
        old = own.values_list("last_day", flat=True).first()
        if not differing({"last_day": old}, {"last_day": last_day}, based_on):
            return
        # A slip in the year would otherwise delete everything within seconds.
        if last_day and last_day < timezone.localdate(database_now(), race.event.zone):
            raise InputError(gettext("That day is past; choose today or later."))
        own.delete()
        race.jobs.filter(kind=_KIND).delete()
        if last_day:
            Retention.objects.create(race=race, last_day=last_day)
        record(race, Kind.DELETION, codes.KEPT_UNTIL(), str(old or ""), str(last_day or ""))


def _expired(now: datetime) -> QuerySet[Retention]:
    """Each race's day ends in its own zone."""
    near = Retention.objects.filter(last_day__lte=now.date()).select_related("race__event")
    return near.filter(pk__in=[each.pk for each in near if _end_of(each) <= now])


def _end_of(retention: Retention) -> datetime:
    day_after = retention.last_day + timedelta(days=1)
    return datetime.combine(day_after, time(), retention.race.event.zone)


def _showing(races: list[Race]) -> Q:
    recordings = Q(clips__race__in=races) | Q(deletions__race__in=races)
    for race in races:
        recordings |= Q(scan__in=race_scans(race))
    return recordings


def _keepers(race: Race, expired: QuerySet[Retention]) -> list[Race]:
    return list(race.event.races.exclude(pk__in=expired.values("race")))


def _just_uploaded(retention: Retention, now: datetime) -> QuerySet[Recording]:
    """Not those that a clock which was far ahead has stamped: they would stay for as long.

    A live file that began before the day ended counts too, until its pieces have been cleared away.
    """
    since = max(_end_of(retention), now - LATE_FOOTAGE_KEPT_FOR)
    span = (since, database_now() + LATE_FOOTAGE_KEPT_FOR)
    is_filming = Q(grows_until__isnull=False) | Q(pk__in=Piece.objects.values("recording"))
    of_event = Recording.objects.filter(event=retention.race.event_id)
    return of_event.filter(Q(created_at__range=span) | is_filming)


def _due_videos(retention: Retention, keepers: list[Race], now: datetime) -> QuerySet[Recording]:
    """A recording that also shows another race of the event goes with the last of their dates."""
    of_event = Recording.objects.filter(event=retention.race.event_id)
    shown = of_event.filter(_showing([retention.race]))
    needed = of_event.filter(_showing(keepers)).values("pk")
    return shown.exclude(pk__in=needed).exclude(pk__in=_just_uploaded(retention, now).values("pk"))


def races_due(now: datetime) -> list[Race]:
    """Those with footage to delete: the day has just passed, or more has come since."""
    expired = _expired(now)
    return [
        each.race
        for each in expired
        if each.deleted_at is None
        or _due_videos(each, _keepers(each.race, expired), now).exclude(file="").exists()
    ]


def queue_due_deletions() -> None:
    for race in races_due(trusted_now()):
        job = race.jobs.filter(kind=_KIND).first()
        if job is None or job.status == Job.Status.DONE:
            enqueue(_KIND, race.pk)
        else:
            retry_with_backoff(job)


def failed_deletions() -> QuerySet[Job]:
    return Job.objects.filter(kind=_KIND, status=Job.Status.FAILED)


def delete_expired_footage(race: Race) -> None:
    with event_action(race.event_id):
        now = trusted_now()
        expired = _expired(now)
        if (retention := expired.filter(race=race).first()) is None:
            return
        keepers = _keepers(race, expired)
        if retention.deleted_at is None:
            discard(race.uploads.all())
        tracks = Track.objects.filter(clips__race=race).exclude(clips__race__in=keepers)
        delete_pictures(tracks.exclude(recording__in=_just_uploaded(retention, now)))
        delete_videos(_due_videos(retention, keepers, now))
        rematch_race(race, 0)
        Retention.objects.filter(race=race).update(deleted_at=database_now())
        record(race, Kind.DELETION, codes.FOOTAGE(), codes.KEPT(), common.DELETED())
