"""Nothing happens when a runner becomes overdue, so it has to be looked for."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from webapp.board.moments import moment_of
from webapp.board.rows import Row, overdue_rows
from webapp.races.models import Race, Runner
from webapp.webhooks.models import Topic
from webapp.webhooks.news import News, announce, listeners

# Shorter than deliveries are kept, since those are the memory of who has been reported.
_LONGEST_RACE = timedelta(days=21)


def _subject(row: Row) -> str:
    """A sure alarm is news even after a doubtful one, which a receiver may have ignored."""
    doubt = "" if row["overdue_reason"] == "missed" else "/unsure"
    return f"overdue/{row['runner'].pk}/{row['point'].pk}{doubt}"


def announce_overdue() -> None:
    """In the races that the board shows as live."""
    now = timezone.now()
    recently = (now - _LONGEST_RACE, now)
    own_starts = Runner.objects.filter(race=OuterRef("pk"), own_start__range=recently)
    started = Race.objects.filter(
        Q(start__range=recently)
        | Q(waves__start__range=recently)
        | Q(start=None) & Exists(own_starts)
    )
    for race in started.filter(event__team__webhooks__is_active=True).distinct():
        moment = moment_of(race) if listeners(race.pk, Topic.RUNNER_OVERDUE) else None
        if moment and moment.is_live:
            news: News = {
                _subject(row): {
                    "runner": row["runner"].pk,
                    "point": row["point"].pk,
                    "overdue_seconds": round(row["overdue_seconds"]),
                    "reason": row["overdue_reason"],
                }
                for row in overdue_rows(moment.standing)[:]
            }
            announce(race.pk, Topic.RUNNER_OVERDUE, news)
