import csv
from typing import Any

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Abs, Coalesce, Length
from django.http import HttpResponse, HttpResponseBase
from django.utils.functional import Promise
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import gettext_lazy

from ml.timing.spreadsheet_text import as_text
from webapp.analysis.results import clip_results
from webapp.analysis.status import model_status
from webapp.base.formats import duration
from webapp.base.paging import page_by_ids, search_text
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.bulk import plain_rows
from webapp.races.models import Race

# Each column's heading, and what sorts it.
COLUMNS: dict[str, tuple[Promise, list[Any]]] = {
    "bib": (gettext_lazy("Bib"), [Length("bib"), F("bib")]),
    "name": (gettext_lazy("Runner"), [F("runner__name")]),
    "point": (gettext_lazy("Point"), [F("point__order")]),
    "predicted": (gettext_lazy("Predicted"), [F("predicted_seconds")]),
    "actual": (gettext_lazy("Actual"), [F("actual_seconds")]),
    "difference": (gettext_lazy("Difference"), [Abs("difference_seconds")]),
}
# More dots than this hide each other, and slow the page.
_MAX_DOTS = 2000
_CSV_HEADER = (
    "bib,name,point,predicted,low_80,high_80,actual,difference_minutes,out_of_fold,out_of_range,"
    "combined_with_splits,combined_low_80,combined_high_80,file"
)


def _rows(request: RaceRequest, race: Race) -> QuerySet[Any]:
    rows = clip_results(race).filter(predicted_seconds__isnull=False)
    if (point := request.GET.get("point", "")).isdecimal():
        rows = rows.filter(point=int(point[:18]))
    if query := search_text(request):
        rows = rows.filter(Q(bib__iexact=query) | Q(runner__name__icontains=query))
    sort = request.GET.get("sort", "")
    _, keys = COLUMNS.get(sort.removeprefix("-"), COLUMNS["point"])
    order = [(k.desc if sort.startswith("-") else k.asc)(nulls_last=True) for k in keys]
    return rows.order_by(*order, Coalesce("actual_seconds", "predicted_seconds"), "pk")


@race_view()
def leaderboard(request: RaceRequest, race: Race) -> HttpResponseBase:
    rows = _rows(request, race)
    ordered = plain_rows(rows, "pk", "actual_seconds")
    page = page_by_ids(request, [pk for pk, _ in ordered], rows)
    timed = sorted(pk for pk, actual_seconds in ordered if actual_seconds is not None)
    drawn = rows.filter(pk__in=timed[:: 1 + len(timed) // _MAX_DOTS]).order_by("pk")
    sort = request.GET.get("sort", "point")
    headings = [
        {
            "key": key,
            "label": label,
            "next": f"-{key}" if sort == key else key,
            "order": {key: "ascending", f"-{key}": "descending"}.get(sort),
        }
        for key, (label, _) in COLUMNS.items()
    ]
    return race_page(
        request,
        "analysis/leaderboard.html",
        "leaderboard",
        page=page,
        dots=list(drawn.values_list("actual_seconds", "predicted_seconds", "bib", "point__name")),
        headings=headings,
        query=search_text(request),
        points=race.points.filter(pk__in=race.clips.values("point")),
        status=model_status(race),
    )


@race_view()
def leaderboard_csv(request: RaceRequest, race: Race) -> HttpResponseBase:
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    name = f"{slugify(race.name) or 'race'}{'-simulated' * race.is_simulated}-leaderboard.csv"
    response["Content-Disposition"] = content_disposition_header(True, name) or "attachment"
    # Without the byte-order mark, Excel garbles accents.
    response.write("\ufeff")
    writer = csv.writer(response)
    writer.writerow(_CSV_HEADER.split(","))
    for clip in _rows(request, race):
        who = (clip.bib, clip.runner.name if clip.runner else "", str(clip.point or ""))
        times = (clip.predicted_seconds, clip.low_seconds, clip.high_seconds, clip.actual_seconds)
        combined = (clip.combined_seconds, clip.combined_low_seconds, clip.combined_high_seconds)
        difference = clip.difference_seconds
        writer.writerow(
            [
                *map(as_text, who),
                *map(duration, times),
                "" if difference is None else round(difference / 60, 1),
                "yes" if clip.is_out_of_fold else "no",
                "yes" if clip.is_out_of_range else "no",
                *map(duration, combined),
                as_text(clip.recording.name),
            ]
        )
    return response
