from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from ml.errors import InputError
from ml.route.gpx import MAX_BYTES, read_gpx
from webapp.actions.core import Gone
from webapp.actions.routes import remove_route, reverse_route, set_route
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Race


@race_view()
@require_POST
def change_route(request: RaceRequest, race: Race) -> HttpResponseBase:
    try:
        messages.success(request, _changed(request, race))
    except Gone:
        raise
    except InputError as error:
        messages.error(request, str(error))
    return redirect("course", race.pk)


def _changed(request: RaceRequest, race: Race) -> str:
    version = request.POST.get("version")
    if "reverse" in request.POST:
        reverse_route(race, version)
        return gettext("The route now runs the other way.")
    if "remove" in request.POST:
        remove_route(race, version)
        return gettext("The route is removed.")
    if not (file := request.FILES.get("file")):
        raise InputError(gettext("Choose a GPX file first."))
    # One byte more is enough for the reader to refuse it.
    if set_route(race, file.name or "", read_gpx(file.read(MAX_BYTES + 1))):
        return gettext(
            "The route is saved, and reversed, since the file runs from finish to start."
        )
    return gettext("The route is saved.")
