"""One camera: its clock, its line, its passages, and where it and the mat disagree."""

import json
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext, ngettext
from django.views.decorators.http import require_POST

from ml.errors import InputError
from webapp.accounts.models import Role
from webapp.actions import cameras, verdicts
from webapp.actions.core import Stale
from webapp.base.paging import ROWS_PER_PAGE, page_by_ids
from webapp.footage import clocks, scans
from webapp.footage.comparison import without_passage, without_split
from webapp.footage.models import CameraSetup, Passage, Scan, Statement
from webapp.pages.footage.frame import footage_page
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Camera, Race, Side


class CameraForm(forms.Form):
    rules = forms.JSONField(required=False)
    # The rules that the page began with.
    based_on = forms.JSONField(required=False)
    # The offset that the page showed.
    offset_seconds = forms.FloatField(required=False)
    side = forms.ChoiceField(choices=Side, required=False)
    passage = forms.IntegerField(required=False, min_value=1, max_value=2**62)


@race_view()
def camera_page(request: RaceRequest, race: Race, camera_id: int) -> HttpResponseBase:
    camera = get_object_or_404(scans.race_cameras(race).select_related("place"), pk=camera_id)
    refused = None
    if request.method == "POST":
        try:
            _act(request, camera)
        except InputError as error:
            if isinstance(error, Stale) and "rules" in error.conflicts:
                refused = error.conflicts["rules"].new
            else:
                messages.error(request, str(error))
        if refused is None:
            return redirect("camera", race.pk, camera.pk)
    setup = CameraSetup.objects.filter(camera=camera).first() or CameraSetup(camera=camera)
    measured = Scan.objects.filter(recording__camera=camera).exclude(part_count=None)
    own = list(measured.select_related("recording").order_by("camera_time", "recording__name"))
    offers = without_split(race, camera).defer(*Passage.BULKY)
    listed = offers[:ROWS_PER_PAGE]
    missing = without_passage(race, camera, own, ROWS_PER_PAGE)
    passages = scans.race_passages(race).select_related("track").defer("track__boxes")
    passage_ids = Passage.objects.filter(scan__in=own).values_list("pk", flat=True)
    settings = Statement.objects.filter(
        kind=Statement.Kind.CLOCK, recording__in=measured.values("pk")
    )
    return footage_page(
        request,
        "footage/camera.html",
        camera=camera,
        setup=setup,
        stored_rules=json.dumps(setup.rules),
        drawn_rules=setup.rules if refused is None else refused,
        is_refused=refused is not None,
        clock_setting=settings.filter(waits_for="").last(),
        first_scan=next((each for each in own if each.still), None),
        offers=[(p, clocks.video_crt_seconds(p, p.clip.runner)) for p in listed if p.clip],
        are_checked=all(map(clocks.has_checked_time, listed)),
        offer_count=offers.count(),
        unseen=missing.first,
        unseen_count=missing.filmed_count,
        unfilmed_count=missing.unfilmed_count,
        page=page_by_ids(request, passage_ids, passages),
    )


@race_view(write=Role.OWNER)
@require_POST
def set_camera_public(request: RaceRequest, race: Race, camera_id: int) -> HttpResponseBase:
    camera = get_object_or_404(scans.race_cameras(race), pk=camera_id)
    cameras.set_public(camera, request.POST.get("action") == "public")
    return redirect("camera", race.pk, camera.pk)


def _act(request: RaceRequest, camera: Camera) -> None:
    form, action = CameraForm(request.POST), request.POST.get("action")
    if not form.is_valid():
        raise InputError(gettext("That could not be read; reload the page and try again."))
    values: dict[str, Any] = form.cleaned_data
    if action == "rules":
        based_on = {"rules": values["based_on"] or {}} if "based_on" in request.POST else None
        cameras.set_rules(camera, values["rules"] or {}, based_on)
        messages.success(
            request, gettext("Saved. Passages are being found again, with no new scan.")
        )
    elif action == "side" and values["side"] not in ("", request.POST.get("initial-side")):
        cameras.set_side(camera, values["side"])
    elif action == "estimate":
        shown = {name: values[name] for name in ["offset_seconds"] if name in request.POST}
        cameras.set_clock(camera, None, shown)
    elif action == "splits":
        offers = without_split(request.race, camera)
        offers = offers.filter(pk=values["passage"]) if values["passage"] else offers
        count = verdicts.take_as_splits(request.race, offers, request.user.pk)
        taken = ngettext(
            "{count} split taken from video.", "{count} splits taken from video.", count
        )
        messages.success(request, taken.format(count=count))
