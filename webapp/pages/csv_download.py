import csv
from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def csv_download(file_name: str, rows: Iterable[Iterable[Any]]) -> HttpResponse:
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, file_name) or "attachment"
    # Without the byte-order mark, Excel garbles accents.
    response.write("\ufeff")
    csv.writer(response).writerows(rows)
    return response
