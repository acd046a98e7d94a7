"""The leaderboard: its page, the page to print, and its two downloads."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.db.models import Avg, Count, F, Q, QuerySet
from django.db.models.functions import Abs, Coalesce, Length
from django.http import Http404, HttpResponseBase
from django.utils import timezone
from django.utils.text import slugify

from ml.errors import InputError
from webapp.analysis import download
from webapp.analysis.models import Model
from webapp.analysis.results import clip_results, trusted, uses_simulated_model
from webapp.analysis.status import model_status
from webapp.analysis.versions import usable_model
from webapp.base.paging import page_of, query_number, search_text
from webapp.board.leaderboard import SORTS, Leaderboard, csv_rows, leaderboard_of
from webapp.board.ranking import Ranking, Selection, ranking_of
from webapp.pages.csv_download import csv_download
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race
from webapp.races.search import runners_named

# What sorts the download of every clip's prediction.
_CLIP_ORDER: dict[str, list[Any]] = {
    "bib": [Length("bib"), F("bib")],
    "name": [F("runner__folded_name")],
    "point": [F("point__order")],
    "predicted": [F("predicted_seconds")],
    "actual": [F("actual_seconds")],
    "difference": [Abs("difference_seconds")],
}
_MAE_MINUTES = Avg(Abs("difference_seconds")) / 60
# More dots than this hide each other, and slow the page.
_MAX_DOTS = 2000
# About 60 sheets of paper. A longer list is printed in parts.
_PRINTED_ROWS = 2500


def _asked_for(request: RaceRequest, race: Race) -> tuple[Ranking, Selection]:
    ranking = ranking_of(race, query_number(request, "point"))
    sex, category = request.GET.get("sex", ""), request.GET.get("category", "")
    return ranking, ranking.selection(sex, category, search_text(request))


def _predicted_clips(request: RaceRequest, race: Race, model_id: int | None) -> QuerySet[Any]:
    rows = clip_results(race, model_id).filter(predicted_seconds__isnull=False)
    if (point_id := query_number(request, "point")) is not None:
        rows = rows.filter(point=point_id)
    if query := search_text(request):
        rows = rows.filter(Q(bib__iexact=query) | runners_named(query, via="runner__"))
    return rows


@race_view()
def leaderboard(request: RaceRequest, race: Race) -> HttpResponseBase:
    ranking, selection = _asked_for(request, race)
    shown = {"ranking": ranking, "selection": selection, "units": race.event.units}
    shown["has_podiums"] = selection == Selection() and not ranking.chosen
    if "print" in request.GET:
        page = Paginator(ranking.results(selection), _PRINTED_ROWS).get_page(
            request.GET.get("page")
        )
        shown |= {"page": page, "now": timezone.now()}
        return race_page(request, "results/printed.html", "leaderboard", **shown)
    board, status = leaderboard_of(race, ranking), model_status(race)
    sort = request.GET.get("sort", "")
    sort = sort if sort.removeprefix("-") in SORTS else "position"
    page = page_of(request, board.entries(selection, sort))
    page.object_list = board.with_pictures(list(page))
    clips = clip_results(race).select_related("track").defer("track__boxes").order_by()
    by_id = clips.in_bulk([clip.pk for _, clip in page if clip])
    is_narrowed = (ranking.chosen or selection.query) and not (selection.sex or selection.category)
    counted = trusted(_predicted_clips(request, race, None)).filter(is_warm_up=False).order_by()
    return race_page(
        request,
        "results/leaderboard.html",
        "leaderboard",
        **shown,
        page=page,
        rows=[(result, clip and by_id.get(clip.pk)) for result, clip in page],
        has_video=bool(status.model) or board.pictured.exists(),
        has_predictions=len(board.rows) > 0,
        dots=_dots(board),
        error_here=is_narrowed and counted.aggregate(clips=Count("pk"), minutes=_MAE_MINUTES),
        sorts={
            key: {
                "next": f"-{key}" if sort == key else key,
                "order": {key: "ascending", f"-{key}": "descending"}.get(sort),
            }
            for key in SORTS
        },
        status=status,
    )


def _dots(board: Leaderboard) -> list[tuple[Any, ...]]:
    names = {point.pk: point.name for point in board.ranking.field.snapshot.points}
    timed = board.rows[~np.isnan(board.predicted.actual_seconds[board.rows])]
    return [
        (clip.actual_seconds, clip.predicted_seconds, clip.bib, names.get(clip.point_id or 0))
        for clip in map(board.clip, timed[:: 1 + len(timed) // _MAX_DOTS].tolist())
    ]


def _file_name(race: Race, subject: str, is_model_simulated: bool) -> str:
    is_simulated = race.is_simulated or is_model_simulated
    return f"{slugify(race.name) or 'race'}{'-simulated' * is_simulated}-{subject}.csv"


@race_view()
def results_csv(request: RaceRequest, race: Race) -> HttpResponseBase:
    ranking, selection = _asked_for(request, race)
    board = leaderboard_of(race, ranking)
    entries = board.with_pictures(board.entries(selection, request.GET.get("sort", ""))[:])
    name = _file_name(race, "results", uses_simulated_model(race))
    return csv_download(name, csv_rows(ranking, entries))


def _chosen_model(request: RaceRequest, race: Race) -> Model | None:
    if "model" not in request.GET:
        return model_status(race).model
    try:
        return usable_model(race, request.GET["model"])
    except InputError as error:
        raise Http404 from error


@race_view()
def leaderboard_csv(request: RaceRequest, race: Race) -> HttpResponseBase:
    """A row for each predicted clip."""
    model, sort = _chosen_model(request, race), request.GET.get("sort", "")
    keys = _CLIP_ORDER.get(sort.removeprefix("-"), _CLIP_ORDER["point"])
    order = [(k.desc if sort.startswith("-") else k.asc)(nulls_last=True) for k in keys]
    clips = _predicted_clips(request, race, model.pk if model else 0)
    clips = clips.order_by(*order, Coalesce("actual_seconds", "predicted_seconds"), "pk")
    name = _file_name(race, "leaderboard", bool(model and model.is_simulated))
    return csv_download(name, download.csv_rows(race, model, clips))
