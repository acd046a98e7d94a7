"""A runner's leaving the race, as a station reports it or an editor records it."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext

from webapp.actions.core import Stale, edit, event_action, fresh
from webapp.actions.runners import edit_runner
from webapp.actions.touched import Touched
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
            _note_change(touched, race, drop, codes.REPORTED())
    return drop


def record_drop(
    runner: Runner, reason: str, note: str = "", seen_status: str | None = None
) -> Drop:
    """An editor's word that the runner is out, as of now. `seen_status` is what they were shown."""
    with event_action(runner.race.event_id) as touched:
        touched.settle()
        runner = fresh(runner)
        if runner.status == Runner.Status.DSQ or seen_status not in (None, runner.status):
            sentence = gettext("{runner} is now “{status}”, so no drop was recorded.")
            raise Stale({}, sentence.format(runner=runner, status=runner.get_status_display()))
        drop = runner.drop_reports.create(
            at=timezone.now(), reported_in=runner.race, reason=reason, note=note
        )
        _note_change(touched, runner.race, drop, codes.REPORTED())
    return drop


def set_non_starter(runner: Runner, is_non_starter: bool) -> None:
    """Between entered and DNS alone, and never for someone who has been seen since the page was."""
    with event_action(runner.race.event_id) as touched:
        touched.settle()
        runner = fresh(runner)
        if runner.status not in (Runner.Status.ENTERED, Runner.Status.DNS):
            sentence = gettext("{runner} is now “{status}”, so nothing was changed.")
            raise Stale({}, sentence.format(runner=runner, status=runner.get_status_display()))
        if is_non_starter and (split := runner.splits.order_by("point__order").last()):
            sentence = gettext("{runner} has been seen at {point}, so nothing was changed.")
            raise Stale({}, sentence.format(runner=runner, point=split.point))
        status = Runner.Status.DNS if is_non_starter else Runner.Status.ENTERED
        edit_runner(runner, {"status": status.value})


def withdraw_drop(race: Race, drop: Drop) -> None:
    with event_action(race.event_id) as touched:
        drop = fresh(drop)
        if edit(drop, {"is_withdrawn": True}):
            _note_change(touched, race, drop, race_codes.TAKEN_BACK())


def _note_change(touched: Touched, race: Race, drop: Drop, new: Text) -> None:
    time = value_in_words(race, "at", drop.at)
    what = codes.DROP_AT(place=str(drop.place), time=time) if drop.place else codes.DROP(time=time)
    if drop.runner:
        touched.details(drop.runner.race_id, drop.runner.pk)
        record_for_runner(drop.runner, Kind.DETAILS, what, new=new)
    else:
        subject = race_codes.OF_BIB(bib=drop.bib, sentence=what)
        record(race, Kind.DETAILS, subject, new=new, about=About(None, drop.bib))
