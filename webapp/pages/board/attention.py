"""Whom to look at, for any page that shows the list, and what editors do about it."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Page
from django.db.models import Q
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from ml.errors import InputError
from webapp.actions import drops, notes
from webapp.base.paging import head_or_page
from webapp.board.attention import ACKNOWLEDGED, attention, with_clips
from webapp.board.flags import Kind
from webapp.board.moments import Moment
from webapp.board.rows import Row
from webapp.pages.back import go_back
from webapp.pages.board.forms import DropForm, NoteForm
from webapp.races.access import RaceRequest, race_view, runner_of_event
from webapp.races.models import Race, Runner, Split
from webapp.stations.checks import unreceived
from webapp.stations.drops import drops_of, drops_of_runners
from webapp.stations.models import NOTE_LENGTH, Drop, Note
from webapp.timing.review import Doubt

SHORT_LIST_ROWS = 6
LATEST_DROPS = 5


def attention_context(
    request: RaceRequest,
    moments: Sequence[Moment],
    rows: int = SHORT_LIST_ROWS,
    searched: Sequence[Row] = (),
) -> dict[str, Any]:
    """What `board/attention.html` needs. `?reason=` narrows the list and `?all=` opens it.

    Each of the `searched` runners' rows gets its `entry`, for `board/acts.html`.
    """
    only = request.GET.get("reason", "")
    only = only if only in (ACKNOWLEDGED, *Kind.values) else ""
    found = attention(moments, only)
    # It grows to hold the urgent, up to a point: a silent station can make hundreds overdue.
    rows = min(max(rows, found.urgent_count), 3 * rows)
    page = head_or_page(request, "attention", found.entries, rows)
    page.object_list = entries = with_clips(list(page))
    may_act = request.can_edit and all(moment.is_live for moment in moments)
    for row in searched:
        row["entry"] = found.entry_of(row["runner"].pk)
    if request.can_edit:
        entries = [*entries, *filter(None, (row["entry"] for row in searched))]
        _add_phones(entries)
        _add_notes(entries)
        _add_drops(entries, is_live=may_act)
    if may_act:
        _offer_to_confirm(entries)
        _mark_checks(entries)
    return {
        "attention": found,
        "entries": page,
        "only_reason": only,
        "reason_counts": list(found.counts.items()),
        "may_act": may_act,
        "drop_reasons": Drop.Reason.choices,
        "note_length": NOTE_LENGTH,
        "form_id": NoteForm()["form_id"].value(),
    }


def latest_drops(request: RaceRequest, moments: Sequence[Moment]) -> Page:
    """The reported drops that hold, after those that wait for a runner."""
    own = Drop.objects.none()
    for moment in moments:
        own |= drops_of(moment.race)
    holding = own.filter(Q(runner=None) | Q(runner__status=Runner.Status.DNF), is_withdrawn=False)
    listed = holding.select_related("runner__race", "runner__drop_point", "place")
    # One event for all rows, so that its distances are read once.
    listed = listed.prefetch_related("runner__race__event")
    listed = listed.alias(has_runner=Q(runner__isnull=False)).order_by("has_runner", "-at", "-pk")
    return head_or_page(request, "drops", listed, LATEST_DROPS)


def _add_phones(entries: list[Row]) -> None:
    runners = Runner.objects.filter(pk__in=[entry["runner"].pk for entry in entries])
    phones = dict(runners.values_list("pk", "emergency_phone"))
    for entry in entries:
        entry["emergency_phone"] = phones.get(entry["runner"].pk)


def _add_notes(entries: list[Row]) -> None:
    runner_ids = [entry["runner"].pk for entry in entries]
    said = list(Note.objects.filter(runner__in=runner_ids).select_related("place"))
    for entry, runner_id in zip(entries, runner_ids, strict=True):
        own = (note for note in said if note.runner_id == runner_id)
        entry["notes"] = [note for note in own if note.at.timestamp() <= entry["known_until"]]


def _add_drops(entries: list[Row], *, is_live: bool) -> None:
    """A replay shows a drop only once the runner has made it."""
    reported = list(drops_of_runners([entry["runner"].pk for entry in entries]))
    for entry in entries:
        is_known = is_live or entry["has_dropped"] or entry["is_seen_after_drop"]
        entry["drops"] = [d for d in reported if is_known and d.runner_id == entry["runner"].pk]


def _offer_to_confirm(entries: list[Row]) -> None:
    """Gives each entry that rests on a doubtful time the split that an editor can confirm."""
    doubtful = [e for e in entries if any(r.get("doubts_last_time") for r in e["reasons"])]
    splits = Split.objects.filter(runner__in=[entry["runner"].pk for entry in doubtful])
    found = {(split.runner_id, split.point_id): split for split in splits}
    for entry in doubtful:
        if split := found.get((entry["runner"].pk, entry["last_point"].pk)):
            entry["doubt"] = Doubt(split, None, None)


def _mark_checks(entries: list[Row]) -> None:
    waiting = unreceived([check for entry in entries for check in entry["checks"]])
    for entry in entries:
        asked = {check.place_id for check in entry["checks"]}
        entry["stations"] = [point for point in entry["stations"] if point.place_id not in asked]
        entry["unreceived"] = [check for check in entry["checks"] if check in waiting]


def _back(request: RaceRequest, race: Race, anchor: str = "") -> HttpResponseBase:
    return go_back(request, reverse("board", args=[race.pk]), anchor)


def _refuse(request: RaceRequest, race: Race, problem: Any) -> HttpResponseBase:
    messages.error(request, str(problem))
    return _back(request, race)


def _done(request: RaceRequest, race: Race, sentence: str, undo_at: str) -> HttpResponseBase:
    button = '{} <button class="small" form="undoing" formaction="{}">{}</button>'
    messages.success(request, format_html(button, sentence, undo_at, gettext("Undo")))
    return _back(request, race)


def _errors(form: Any) -> str:
    return " ".join(message for own in form.errors.values() for message in own)


@race_view()
@require_POST
def record_drop(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    runner, form = runner_of_event(race, runner_id), DropForm(request.POST)
    if not form.is_valid():
        return _refuse(request, race, _errors(form))
    try:
        drop = drops.record_drop(runner, **form.cleaned_data)
    except InputError as error:
        return _refuse(request, race, error)
    sentence = gettext("The drop of {runner} is recorded.").format(runner=runner)
    return _done(request, race, sentence, reverse("withdraw_drop", args=[race.pk, drop.pk]))


@race_view()
@require_POST
def record_non_start(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    """`?undo` makes them an entrant again."""
    runner, is_undoing = runner_of_event(race, runner_id), "undo" in request.GET
    try:
        drops.set_non_starter(runner, not is_undoing)
    except InputError as error:
        return _refuse(request, race, error)
    if is_undoing:
        messages.success(request, gettext("{runner} is followed again.").format(runner=runner))
        return _back(request, race)
    sentence = gettext("{runner} is marked as not having started.").format(runner=runner)
    return _done(request, race, sentence, f"{request.path}?undo")


@race_view()
@require_POST
def withdraw_drop(request: RaceRequest, race: Race, drop_id: int) -> HttpResponseBase:
    of_event = Q(place__event=race.event_id) | Q(runner__race__event=race.event_id)
    drop = get_object_or_404(Drop.objects.filter(of_event), pk=drop_id)
    drops.withdraw_drop(race, drop)
    runner = Runner.objects.filter(pk=drop.runner_id or 0).first()
    if runner and runner.status in Runner.DROPPED:
        sentence = gettext(
            "That drop is taken back, but {runner} is still out of the race, by another report "
            "or by the status on their page."
        )
        messages.warning(request, sentence.format(runner=runner))
    else:
        sentence = gettext("The drop of {runner} is taken back.")
        messages.success(request, sentence.format(runner=runner or drop.bib))
    return _back(request, race)


@race_view()
@require_POST
def add_note(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    runner, form = runner_of_event(race, runner_id), NoteForm(request.POST, race)
    if not form.is_valid():
        return _refuse(request, race, _errors(form))
    try:
        note = notes.add_note(runner, **form.arguments(request))
    except InputError as error:
        return _refuse(request, race, error)
    # An entry that is acknowledged moves to the end, and the next is wanted.
    is_done = note.kind == Note.Kind.ACKNOWLEDGEMENT
    return _back(request, race, "attention" if is_done else f"look-{runner.pk}")


@race_view()
@require_POST
def delete_note(request: RaceRequest, race: Race, note_id: int) -> HttpResponseBase:
    """One that someone else has just deleted is no cause for an error."""
    note = Note.objects.filter(runner__race__event=race.event_id, pk=note_id).first()
    if note:
        notes.delete_note(note)
    return _back(request, race, f"look-{note.runner_id}" if note else "attention")
