from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.accounts.models import Role
from webapp.actions.editions import add_edition, remove_edition
from webapp.pages.board.forms import EditionForm, MatchesForm
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race


@race_view(read=Role.EDITOR)
def editions(request: RaceRequest, race: Race) -> HttpResponseBase:
    adding = EditionForm(race, request.POST if "add" in request.POST else None)
    if adding.is_valid():
        try:
            add_edition(race, adding.cleaned_data["edition"])
            return redirect("editions", race.pk)
        except InputError as error:
            adding.add_error(None, str(error))
    forms = []
    for edition in race.earlier_editions.order_by("name", "pk"):
        if request.POST.get("remove") == str(edition.pk):
            remove_edition(race, edition)
            return redirect("editions", race.pk)
        is_saving = request.POST.get("save") == str(edition.pk)
        forms.append(form := MatchesForm(race, edition, request.POST if is_saving else None))
        if form.save():
            messages.success(request, gettext("Saved."))
            return redirect("editions", race.pk)
    if "save" in request.POST and not any(form.is_bound for form in forms):
        messages.error(request, gettext("That edition has been removed, so nothing was saved."))
    return race_page(request, "board/editions.html", "board", adding=adding, forms=forms)
