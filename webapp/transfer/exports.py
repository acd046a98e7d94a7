"""A race's splits as a download."""

from io import BytesIO

from django.http import FileResponse, HttpResponseBase
from django.utils.text import slugify

from ml.timing import write_csv, write_xlsx
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Race
from webapp.timing.export import exported

_WRITERS = {"csv": write_csv, "xlsx": write_xlsx}


@race_view()
def export(request: RaceRequest, race: Race, extension: str) -> HttpResponseBase:
    content = _WRITERS[extension](*exported(race))
    name = f"{slugify(race.name) or 'race'}-splits.{extension}"
    return FileResponse(BytesIO(content), as_attachment=True, filename=name)
