from django.contrib import messages
from django.http import HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from ml.errors import InputError
from webapp.accounts.models import Role
from webapp.actions.operations import note_download
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Race


@race_view(write=Role.OWNER)
@require_POST
def download(request: RaceRequest, race: Race) -> HttpResponseBase:
    """A fault after the first byte breaks the connection, so no browser keeps half as the whole."""
    # It brings in the study's code, which no other page needs at start-up.
    from webapp.archive.exporting import archive_chunks, archive_name

    try:
        chunks = archive_chunks(race, with_shared="with_shared" in request.POST)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("race_settings", race.pk)
    note_download(race)
    response = StreamingHttpResponse(chunks, content_type="application/zip")
    response["Content-Disposition"] = content_disposition_header(True, archive_name(race)) or ""
    # Or nginx would spool the footage to its own disk.
    response["X-Accel-Buffering"] = "no"
    return response
