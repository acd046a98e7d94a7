import csv
from typing import Any

from django.db.models import Avg, Count, F, Q, QuerySet
from django.db.models.functions import Abs, Coalesce, Length
from django.http import Http404, HttpResponse, HttpResponseBase
from django.utils.functional import Promise
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import gettext_lazy

from ml.errors import InputError
from webapp.analysis.download import csv_rows
from webapp.analysis.models import Model
from webapp.analysis.results import clip_results, trusted
from webapp.analysis.status import model_status
from webapp.analysis.versions import usable_model
from webapp.base.paging import page_by_ids, search_text
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.bulk import plain_rows
from webapp.races.models import Race
from webapp.races.search import runners_named

# Each column's heading, and what sorts it.
COLUMNS: dict[str, tuple[Promise, list[Any]]] = {
    "bib": (gettext_lazy("Bib"), [Length("bib"), F("bib")]),
    "name": (gettext_lazy("Runner"), [F("runner__folded_name")]),
    "point": (gettext_lazy("Point"), [F("point__order")]),
    "predicted": (gettext_lazy("Predicted"), [F("predicted_seconds")]),
    "actual": (gettext_lazy("Actual"), [F("actual_seconds")]),
    "difference": (gettext_lazy("Difference"), [Abs("difference_seconds")]),
}
_MAE_MINUTES = Avg(Abs("difference_seconds")) / 60
# More dots than this hide each other, and slow the page.
_MAX_DOTS = 2000


def _rows(request: RaceRequest, race: Race, model_id: int | None = None) -> QuerySet[Any]:
    rows = clip_results(race, model_id).filter(predicted_seconds__isnull=False)
    if (point := request.GET.get("point", "")).isdecimal():
        rows = rows.filter(point=int(point[:18]))
    if query := search_text(request):
        rows = rows.filter(Q(bib__iexact=query) | runners_named(query, via="runner__"))
    sort = request.GET.get("sort", "")
    _, keys = COLUMNS.get(sort.removeprefix("-"), COLUMNS["point"])
    order = [(k.desc if sort.startswith("-") else k.asc)(nulls_last=True) for k in keys]
    return rows.order_by(*order, Coalesce("actual_seconds", "predicted_seconds"), "pk")


@race_view()
def leaderboard(request: RaceRequest, race: Race) -> HttpResponseBase:
    rows = _rows(request, race)
    ordered = plain_rows(rows, "pk", "actual_seconds")
    is_filtered = request.GET.get("point") or search_text(request)
    counted = trusted(rows).filter(is_warm_up=False).order_by()
    selection = is_filtered and counted.aggregate(clips=Count("pk"), minutes=_MAE_MINUTES)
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
        selection=selection,
        headings=headings,
        query=search_text(request),
        points=race.points.filter(pk__in=race.clips.values("point")),
        status=model_status(race),
    )


def _chosen_model(request: RaceRequest, race: Race) -> Model | None:
    if "model" not in request.GET:
        return model_status(race).model
    try:
        return usable_model(race, request.GET["model"])
    except InputError as error:
        raise Http404 from error


@race_view()
def leaderboard_csv(request: RaceRequest, race: Race) -> HttpResponseBase:
    model = _chosen_model(request, race)
    is_simulated = race.is_simulated or bool(model and model.is_simulated)
    name = f"{slugify(race.name) or 'race'}{'-simulated' * is_simulated}-leaderboard.csv"
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, name) or "attachment"
    # Without the byte-order mark, Excel garbles accents.
    response.write("\ufeff")
    csv.writer(response).writerows(
        csv_rows(race, model, _rows(request, race, model.pk if model else 0))
    )
    return response
