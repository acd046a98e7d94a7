"""A runner's leaving the race, as a station reports it or an editor records it."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext

from webapp.actions.core import Stale, edit, event_action, fresh
from webapp.actions.runners import edit_runner
from webapp.audit.trail import About, Kind, record
from webapp.base.codes import Text
from webapp.races import codes as race_codes
from webapp.races.audit import record_for_runner, value_in_words
from webapp.races.models import Place, Race, Runner
from webapp.races.sightings import Wearers
from webapp.stations import codes
from webapp.stations.models import Drop


def report_drop(
    race: Race,
    place: Place,
    bib: str,
    at: datetime,
    reason: str,
    note: str = "",
    *,
    reported_in: Race | None,
) -> Drop:
    """A station's word. It waits while its bib is nobody's, or two runners'."""
    with event_action(race.event_id) as touched:
        race_id = reported_in.pk if reported_in else None
        runner_id = Wearers(race.event_id, [bib]).runner_id(bib, place.pk, race_id)
        drop, is_new = Drop.objects.get_or_create(
            place=place,
            bib=bib,
            at=at,
            reported_in=reported_in,
            reason=reason,
            note=note,
            is_withdrawn=False,
            defaults={"runner_id": runner_id},
        )
        if is_new:
            _record(race, drop, codes.REPORTED())
            if drop.runner:
                touched.details(drop.runner.race_id, drop.runner.pk)
    return drop


def withdraw_drop(race: Race, drop: Drop) -> None:
    """Withdrawing an editor's drop also cancels the status that came with it."""
    with event_action(race.event_id) as touched:
        drop = fresh(drop)
        if not drop.place and drop.runner and not drop.is_withdrawn:
            cancel_drop(drop.runner)
        if edit(drop, {"is_withdrawn": True}) and drop.place:
            _record(race, drop, race_codes.TAKEN_BACK())
            if drop.runner:
                touched.details(drop.runner.race_id, drop.runner.pk)


def record_drop(
    runner: Runner, reason: str, note: str = "", seen_status: str | None = None
) -> Drop:
    """An editor's word: the runner did not finish, and got as far as their last time.

    `seen_status` is the status that the editor was looking at.
    """
    with event_action(runner.race.event_id):
        runner = fresh(runner)
        if seen_status is not None and runner.status not in (seen_status, Runner.Status.DNF):
            sentence = gettext("{runner} is now “{status}”, so no drop was recorded.")
            raise Stale({}, sentence.format(runner=runner, status=runner.get_status_display()))
        is_news = seen_status in (None, runner.status) and _is_beyond_their_drop(runner)
        if runner.status == Runner.Status.DNF and is_news:
            runner = edit_runner(runner, {"status": ""})
        if runner.status != Runner.Status.DSQ:
            edit_runner(runner, {"status": Runner.Status.DNF.value})
        own = runner.drop_reports.filter(place=None, is_withdrawn=False)
        drop = own.first() or runner.drop_reports.create(at=timezone.now(), reported_in=runner.race)
        edit(drop, {"reason": reason, "note": note})
    return drop


def _is_beyond_their_drop(runner: Runner) -> bool:
    order = runner.drop_point.order if runner.drop_point else 0
    return runner.splits.filter(point__order__gt=order).exists()


def cancel_drop(runner: Runner) -> None:
    """They are in the race after all. A station's drop from before now no longer counts."""
    with event_action(runner.race.event_id):
        runner = fresh(runner)
        if runner.status in Runner.DROPPED:
            edit_runner(runner, {"status": ""})
            runner.drop_reports.update(is_withdrawn=True)


def _record(race: Race, drop: Drop, new: Text) -> None:
    what = codes.DROP_AT(place=str(drop.place), time=value_in_words(race, "at", drop.at))
    if drop.runner:
        record_for_runner(drop.runner, Kind.DETAILS, what, new=new)
    else:
        subject = race_codes.OF_BIB(bib=drop.bib, sentence=what)
        record(race, Kind.DETAILS, subject, new=new, about=About(None, drop.bib))
