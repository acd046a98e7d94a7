"""The page on which an editor connects a timing system."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from ml.errors import InputError
from ml.timing.passings import MAX_CHIP_LIST_BYTES, NAME_LENGTH, read_chip_list
from webapp.accounts.models import Role
from webapp.actions import feeds
from webapp.actions.core import Stale
from webapp.feeds.models import Mat
from webapp.feeds.reads import mats_of, waiting
from webapp.pages.sent_once import SentOnceForm
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.course import stations_of
from webapp.races.models import Race, Runner, Side

_IGNORED = "ignored"


class FeedForm(SentOnceForm):
    name = forms.CharField(
        label=gettext_lazy("Name"), max_length=NAME_LENGTH, initial="RACE RESULT"
    )


def _choice(mat: Mat) -> str:
    return _IGNORED if mat.is_ignored else f"{mat.place_id}/{mat.side}" if mat.place_id else ""


@race_view(read=Role.EDITOR)
def feed_page(request: RaceRequest, race: Race) -> HttpResponseBase:
    form = FeedForm(request.POST or None)
    if form.is_valid():
        try:
            feeds.open_feed(race, **form.arguments(request))
            return redirect("feeds", race.pk)
        except InputError as error:
            form.add_error(None, str(error))
    return _show(request, form)


def _show(request: RaceRequest, form: FeedForm, **refused: Any) -> HttpResponseBase:
    event = request.race.event
    unknown = waiting(event)
    return race_page(
        request,
        "feeds/feeds.html",
        "timing",
        form=form,
        feeds=[(feed, feed.address(request)) for feed in event.feeds.all()],
        mats=[(mat, _choice(mat)) for mat in mats_of(event)],
        places=[(place, f"{place.pk}/in", f"{place.pk}/out") for place, _ in stations_of(event)],
        waiting=unknown,
        chip_count=event.chips.count(),
        **{"shown_chips": unknown.chips} | refused,
    )


@race_view()
@require_POST
def revoke(request: RaceRequest, race: Race, feed_id: str) -> HttpResponseBase:
    feeds.revoke_feed(race, get_object_or_404(race.event.feeds, pk=feed_id))
    messages.success(request, gettext("That address no longer works. Its reads are kept."))
    return redirect("feeds", race.pk)


@race_view()
@require_POST
def place_mats(request: RaceRequest, race: Race) -> HttpResponseBase:
    """Only the rows that were changed on the page are saved."""
    choices: dict[str, dict[str, Any]] = {
        f"{place.pk}/{side}": {"place": place, "side": side, "is_ignored": False}
        for place, _ in stations_of(race.event)
        for side in Side.values
    }
    choices |= {_IGNORED: {"place": None, "is_ignored": True}}
    waiting_mat = {"place": None, "is_ignored": False}
    for mat in race.event.mats.all():
        chosen, seen = (request.POST.get(f"{name}-{mat.pk}", "") for name in ("mat", "seen"))
        try:
            if chosen != seen and chosen not in choices:
                raise Stale({})
            if chosen != seen:
                feeds.set_mat(race, mat, choices[chosen], choices.get(seen, waiting_mat))
        except InputError as error:
            messages.error(request, f"{mat.name}: {error}")
    return redirect("feeds", race.pk)


@race_view()
@require_POST
def save_chips(request: RaceRequest, race: Race) -> HttpResponseBase:
    file, typed = request.FILES.get("file"), request.POST.get("text", "")
    content = file.read(MAX_CHIP_LIST_BYTES + 1) if file else typed.encode()
    # The page lists these with no bib, and one that is left so takes nobody's answer back.
    shown = dict.fromkeys(request.POST.getlist("waiting"), "")
    bibs = Runner.objects.filter(race__event=race.event_id).exclude(bib="")
    try:
        listed = read_chip_list(content, set(bibs.values_list("bib", flat=True)))
        wanted = {code: bib for code, bib in listed.items() if bib or code not in shown}
        count = feeds.set_chips(race, wanted, shown)
        messages.success(request, gettext("Chips changed: {count}").format(count=count))
    except InputError as error:
        messages.error(request, str(error))
        # Saving again replaces the other person's answer.
        unseen = shown.keys() - (error.conflicts if isinstance(error, Stale) else ())
        return _show(request, FeedForm(), refused_chips=typed, shown_chips=sorted(unseen))
    return redirect("feeds", race.pk)
