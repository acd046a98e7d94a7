"""What people do to keep the site going: retrying jobs, confirming its date, taking an archive."""

from django.db.models import QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.accounts.models import Team
from webapp.actions.core import event_action, fresh, team_action
from webapp.audit.trail import Kind, record, record_for_team
from webapp.jobs import clock, queue
from webapp.jobs.models import Job
from webapp.races import codes as race_codes
from webapp.races.models import Race
from webapp.storage import codes


def retry_jobs(race: Race, jobs: QuerySet[Job]) -> int:
    with event_action(race.event_id):
        return queue.retry(jobs.filter(race=race))


def confirm_date(team: Team, shown_day: str) -> None:
    """Releases the deletions that a jump of the clock put on hold. `shown_day` is ISO, in UTC."""
    with team_action(team.pk):
        today = clock.database_now().date().isoformat()
        if shown_day != today:
            raise InputError(gettext("The date has changed since that page was shown; look again."))
        if clock.is_in_doubt():
            trusted_day = clock.trusted_now().date().isoformat()
            clock.take_reading(is_confirmed=True)
            record_for_team(team.pk, codes.CONFIRMED_DATE(), trusted_day, today, Kind.DELETION)


def note_download(race: Race) -> None:
    with event_action(race.event_id):
        record(fresh(race), Kind.PERMISSION, race_codes.ARCHIVE(), new=race_codes.DOWNLOADED())
