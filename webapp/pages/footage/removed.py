"""Deleted footage that can still be restored, and recordings that still show an erased runner."""

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from webapp.accounts.models import Role
from webapp.actions import deletion, erasure
from webapp.footage.deleted import race_deletions
from webapp.footage.erased import still_showing_erased
from webapp.footage.scans import race_passages
from webapp.pages.footage.frame import footage_page, refusal_as_message
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Race


@race_view(read=Role.EDITOR)
def deleted_footage(request: RaceRequest, race: Race) -> HttpResponseBase:
    deletions = race_deletions(race).select_related("recording", "point", "replaced_by")
    return footage_page(request, "footage/deleted.html", deletions=deletions.order_by("-pk"))


@race_view(write=Role.OWNER)
@require_POST
def settle_deletion(request: RaceRequest, race: Race, deletion_id: int) -> HttpResponseBase:
    own = get_object_or_404(race_deletions(race), pk=deletion_id)
    name = own.recording.name
    with refusal_as_message(request):
        if request.POST.get("action") == "purge":
            deletion.purge(own)
            messages.success(request, gettext("{name} is deleted for good.").format(name=name))
        else:
            deletion.restore(own)
            sentence = gettext("{name} is restored, and is being processed again.")
            messages.success(request, sentence.format(name=name))
    return redirect("deleted_footage", race.pk)


@race_view(write=Role.OWNER)
@require_POST
def erase_passage(request: RaceRequest, race: Race, passage_id: int) -> HttpResponseBase:
    with refusal_as_message(request):
        erasure.erase_passage(race, get_object_or_404(race_passages(race), pk=passage_id))
        messages.success(request, gettext("The passage is erased."))
        return redirect("erased_runners", race.pk)
    return redirect("passage", race.pk, passage_id)


@race_view(read=Role.EDITOR)
def erased_runners(request: RaceRequest, race: Race) -> HttpResponseBase:
    return footage_page(request, "sharing/erased.html", remaining=still_showing_erased(race))
