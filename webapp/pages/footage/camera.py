"""One camera: its clock, its line, its passages, and where it and the mat disagree."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext, ngettext

from ml.errors import InputError
from webapp.actions import footage as footage_actions
from webapp.actions import verdicts
from webapp.base.paging import ROWS_PER_PAGE, page_by_ids
from webapp.footage import scans
from webapp.footage.comparison import without_passage, without_split
from webapp.footage.models import CameraSetup, Passage, Scan
from webapp.pages.footage.frame import footage_page
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Camera, Race, Side


class CameraForm(forms.Form):
    rules = forms.JSONField(required=False)
    side = forms.ChoiceField(choices=Side, required=False)
    passage = forms.IntegerField(required=False, min_value=1, max_value=2**62)


@race_view()
def camera_page(request: RaceRequest, race: Race, camera_id: int) -> HttpResponseBase:
    cameras = Camera.objects.filter(place__in=race.points.values("place"))
    camera = get_object_or_404(cameras.select_related("place"), pk=camera_id)
    setup, _ = CameraSetup.objects.get_or_create(camera=camera)
    measured = Scan.objects.filter(recording__camera=camera).exclude(part_count=None)
    own = list(measured.select_related("recording").order_by("camera_time", "recording__name"))
    if request.method == "POST":
        try:
            _act(request, camera)
        except InputError as error:
            messages.error(request, str(error))
        return redirect("camera", race.pk, camera.pk)
    offers = without_split(race, camera).defer("views", "colours")
    listed = offers[:ROWS_PER_PAGE]
    missing = without_passage(race, camera, own, ROWS_PER_PAGE)
    passages = scans.race_passages(race).select_related("track", "sighting").defer("track__boxes")
    passage_ids = Passage.objects.filter(scan__in=own).values_list("pk", flat=True)
    return footage_page(
        request,
        "footage/camera.html",
        camera=camera,
        setup=setup,
        first_scan=next(iter(own), None),
        offers=[(each, verdicts.video_crt_seconds(each)) for each in listed],
        are_checked=all(map(verdicts.has_checked_time, listed)),
        offer_count=offers.count(),
        unseen=missing.first,
        unseen_count=missing.filmed_count,
        unfilmed_count=missing.unfilmed_count,
        page=page_by_ids(request, passage_ids, passages),
    )


@transaction.atomic
def _act(request: RaceRequest, camera: Camera) -> None:
    form, action = CameraForm(request.POST), request.POST.get("action")
    if not form.is_valid():
        raise InputError(gettext("That could not be read; reload the page and try again."))
    values: dict[str, Any] = form.cleaned_data
    if action == "rules":
        footage_actions.set_rules(camera, values["rules"] or {})
        messages.success(
            request, gettext("Saved. Passages are being found again, with no new scan.")
        )
    elif action == "side" and values["side"]:
        footage_actions.set_side(camera, values["side"])
    elif action == "estimate":
        footage_actions.set_clock(camera, None)
    elif action == "splits":
        offers = without_split(request.race, camera)
        offers = offers.filter(pk=values["passage"]) if values["passage"] else offers
        count = verdicts.take_as_splits(request.race, offers, request.user.pk)
        taken = ngettext(
            "{count} split taken from video.", "{count} splits taken from video.", count
        )
        messages.success(request, taken.format(count=count))
