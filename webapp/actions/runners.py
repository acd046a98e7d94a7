"""Adding, editing, moving and deleting a runner."""

from collections.abc import Mapping
from typing import Any

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext

from ml.errors import InputError
from ml.timing.wording import tidy
from webapp.actions.core import BadField, BasedOn, differing, edit, event_action, fresh
from webapp.actions.races import shown_like
from webapp.audit import codes as common
from webapp.audit.trail import Kind
from webapp.footage.moving import move_clips
from webapp.races import codes
from webapp.races.audit import record_for_runner, record_runner_edits
from webapp.races.laps import visits_by_place
from webapp.races.models import BIB_LENGTH, NAME_LENGTH, Race, Runner, Sighting
from webapp.races.sightings import detach
from webapp.races.statuses import NO_DROP, STATED_FIELDS, reported_drops
from webapp.races.wall_time import as_given


def add_runner(race: Race, given: Mapping[str, Any]) -> Runner:
    """`given` is as for `edit_runner`."""
    with event_action(race.event_id) as touched:
        runner = Runner(race=fresh(race))
        changes = _changes(runner, given, None)
        _check_entry(runner, changes)
        for name, value in _statements(runner, changes).items():
            setattr(runner, name, value)
        runner.save()
        record_for_runner(runner, Kind.DETAILS, codes.RUNNER(), new=codes.ADDED())
        touched.entries(race.pk)
    runner.refresh_from_db()
    return runner


def edit_runner(
    runner: Runner, wanted: Mapping[str, Any], based_on: BasedOn | None = None
) -> Runner:
    """Changes the named fields, which a later timing file then has to ask about.

    A drop's point or time makes the status DNF, and any status but DNF or DSQ cancels the drop.
    An `own_start` with no zone is a time on the event's clocks.
    """
    with event_action(runner.race.event_id) as touched:
        touched.settle()
        runner = fresh(runner)
        if changes := _changes(runner, wanted, based_on):
            _check_entry(runner, changes)
            before = {name: getattr(runner, name) for name in changes}
            edit(runner, _statements(runner, changes))
            record_runner_edits(runner, {name: (before[name], changes[name]) for name in changes})
            touched.details(runner.race_id, runner.pk)
            if changes.keys() - {*Runner.PERSONAL, *STATED_FIELDS}:
                touched.entries(runner.race_id)
                touched.times(runner.race_id, [runner.pk])
    runner.refresh_from_db()
    return runner


def _changes(runner: Runner, wanted: Mapping[str, Any], based_on: BasedOn | None) -> dict[str, Any]:
    """The new values, against those that pages and the API show."""
    wanted = {name: tidy(new) if isinstance(new, str) else new for name, new in wanted.items()}
    zone = runner.race.event.zone
    stored = {name: shown_like(getattr(runner, name), wanted[name], zone) for name in wanted}
    changes = {name: new for name, (_, new) in differing(stored, wanted, based_on).items()}
    is_finished_by_time = runner.status == Runner.Status.FINISHED and not runner.stated_status
    if is_finished_by_time and changes.get("status") == "":
        # There is no statement to withdraw, and the time goes on finishing them.
        del changes["status"]
    status = changes.get("status", runner.status)
    drop = [name for name in ("drop_point", "drop_seconds") if changes.get(name) is not None]
    if drop and status not in Runner.DROPPED:
        if "status" in changes:
            sentence = gettext("Only a runner who did not finish or was disqualified has a drop.")
            raise BadField(drop[0], sentence)
        # A page that showed a drop must not bring back one that has since been cancelled.
        differing({"status": status}, {"status": Runner.Status.DNF}, based_on)
        changes["status"] = Runner.Status.DNF.value
    return changes


def _check_entry(runner: Runner, changes: Mapping[str, Any]) -> None:
    bib, name = (changes.get(field, getattr(runner, field)) for field in ("bib", "name"))
    if not bib and not name:
        raise BadField("bib", gettext("Give a bib or a name."))
    for field, text, most in (("bib", bib, BIB_LENGTH), ("name", name, NAME_LENGTH)):
        if len(text) > most:
            raise BadField(field, gettext("Use at most {most} characters.").format(most=most))
    if changes.get("bib") and (holder := runner.race.runners.filter(bib=bib).first()):
        raise BadField("bib", gettext("That bib is taken: {holder}.").format(holder=holder))
    for field in ("wave", "drop_point"):
        if changes.get(field) and fresh(changes[field]).race_id != runner.race_id:
            raise BadField(field, gettext("That belongs to another race than this runner's."))


def _statements(runner: Runner, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The stored fields that say these changes."""
    said = {STATED_FIELDS.get(name, name): new for name, new in changes.items()}
    typed = {*runner.corrected_fields, *changes}
    if "own_start" in changes:
        said |= as_given("own_start", changes["own_start"], runner.race.event.zone)
    if "bib" in changes and runner.bib:
        said["former_entries"] = _with_former_entry(runner)
    if changes.keys() & STATED_FIELDS.keys():
        typed.add("status")
        said["status_stated_at"] = timezone.now()
        if reported_drops(Runner.objects.filter(pk=runner.pk), list(runner.race.points.all())):
            # What a reported drop gave them, and is not changed here, becomes this person's word.
            said = {stated: getattr(runner, name) for name, stated in STATED_FIELDS.items()} | said
        if said.get("stated_status", runner.stated_status) not in Runner.DROPPED:
            said |= NO_DROP
            typed -= {"drop_point", "drop_seconds"}
        elif runner.pk and runner.stated_status not in Runner.DROPPED:
            last = runner.splits.order_by("point__order").last()
            said["last_point_at_drop"] = last and last.point
    return said | {"corrected_fields": sorted(typed)}


def _with_former_entry(runner: Runner) -> list[Any] | None:
    entry, earlier = [runner.race_id, runner.bib], runner.former_entries or []
    return [*earlier, entry] if runner.bib and entry not in earlier else runner.former_entries


def move_runner(runner: Runner, target: Race) -> Runner:
    """Their times and clips go with them, to the same visit of the same place.

    A sighting at a place that the other race does not visit is kept, without a split.
    """
    with event_action(runner.race.event_id) as touched:
        runner, target = fresh(runner), fresh(target)
        origin = runner.race
        if target.event_id != origin.event_id or target == origin:
            raise InputError(gettext("A runner can only move to another race of the same event."))
        if runner.bib and (holder := target.runners.filter(bib=runner.bib).first()):
            raise InputError(
                gettext("That bib is taken in {target}: {holder}. Change it first.").format(
                    target=target, holder=holder
                )
            )
        record_for_runner(runner, Kind.SPLIT, codes.RUNNER_AND_SPLITS(), origin.name, target.name)
        same_visits = counterparts(origin, target)
        for point_id, counterpart in same_visits.items():
            runner.splits.filter(point=point_id).update(point=counterpart)
            runner.sightings.filter(point=point_id).update(point=counterpart)
        runner.splits.filter(point__race=origin).delete()
        runner.sightings.filter(point__race=origin).update(point=None, point_is_inferred=True)
        # So that they stay this runner's if the old race gives the bib to someone else.
        runner.sightings.exclude(lookup_bib="").update(lookup_bib="")
        runner.drop_reports.update(bib="", reported_in=target)
        move_clips(runner, target, same_visits)
        edit(runner, _moved(runner, target, same_visits))
        touched.entries(origin.pk)
        touched.entries(target.pk)
        touched.times(target.pk, [runner.pk])
    runner.refresh_from_db()
    return runner


def _moved(runner: Runner, target: Race, same_visits: dict[int, int]) -> dict[str, Any]:
    """A drop at a point that the other race lacks goes to the last shared one before it."""
    points, course = target.points.in_bulk(), [point.pk for point in runner.race.points.all()]
    reached = runner.stated_drop_point_id or runner.last_point_at_drop_id
    passed = course[: course.index(reached) + 1] if reached else []
    shared = [points[same_visits[pk]] for pk in passed if pk in same_visits]
    return {
        "former_entries": _with_former_entry(runner),
        "race": target,
        "wave": None,
        "stated_drop_point": points.get(same_visits.get(runner.stated_drop_point_id or 0)),
        "last_point_at_drop": shared[-1] if shared else None,
    }


def counterparts(race: Race, target: Race) -> dict[int, int]:
    """For each point's id, that of the other race's same visit to the same place."""
    old, new = list(race.points.all()), list(target.points.all())
    new_visits = visits_by_place(new)
    return {
        old[before].pk: new[after].pk
        for place_id, visits in visits_by_place(old).items()
        for before, after in zip(visits, new_visits.get(place_id, []), strict=False)
    }


def delete_runner(runner: Runner) -> None:
    """Their sightings, drops and clips wait under their bib. `actions.erasure` forgets someone."""
    with event_action(runner.race.event_id) as touched:
        runner = fresh(runner)
        record_for_runner(runner, Kind.DELETION, codes.RUNNER_AND_SPLITS(), new=common.DELETED())
        runner.splits.all().delete()
        named = runner.sightings.filter(lookup_bib="")
        named.update(lookup_bib=runner.bib or F("bib"), reported_in=runner.race)
        detach(Sighting.objects.filter(runner=runner).exclude(lookup_bib=""))
        runner.drop_reports.filter(place=None).delete()
        runner.drop_reports.filter(bib="").update(bib=runner.bib, reported_in=runner.race)
        runner.delete()
        touched.entries(runner.race_id)
