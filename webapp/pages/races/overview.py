"""What matters now: who needs attention, what is left to set up, or the results."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponseBase
from django.views.decorators.vary import vary_on_headers

from webapp.analysis.status import job_state, model_status
from webapp.board import rows, summary
from webapp.board.moments import Moment, live_moments
from webapp.board.ranking import Ranking, ranking_of
from webapp.footage.stages import clip_counts
from webapp.pages.board.attention import attention_context
from webapp.pages.races.set_up import left_to_set_up
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.doubts import doubted_splits
from webapp.races.models import Event, Race
from webapp.sharing.models import Publication

ATTENTION_ROWS = 5


@race_view()
@vary_on_headers("HX-Target")
def overview(request: RaceRequest, race: Race) -> HttpResponseBase:
    """The course and the video are this race's. The rest covers the whole event."""
    video = {
        "clips": clip_counts(race),
        "status": model_status(race),
        "has_weights_failure": bool(job_state(race, "switch_weights")[1]),
    }
    # That card asks every two seconds while it is busy, which is too often to judge the field.
    if request.headers.get("HX-Target") == "video":
        return race_page(request, "races/video.html", "overview", **video)
    moments = live_moments(race.event.distances)
    started = [each for each in moments if each.standing.now > 0]
    under_way = _under_way(request, started)
    return race_page(
        request,
        "races/overview.html",
        "overview",
        **video,
        **under_way,
        is_live=bool(moments),
        standing=next((each.standing for each in started if each.race == race), None),
        set_up=left_to_set_up(race.event, [each.race for each in started]),
        results=_results(race.event, only_finishers=bool(under_way)),
        is_published=Publication.objects.filter(race__event=race.event_id).exists(),
        is_copied=Event.objects.filter(copied_from=race.event_id).exists(),
        points=race.points.all(),
        runner_count=race.runners.count(),
        doubted_count=doubted_splits(race).count(),
    )


def _under_way(request: RaceRequest, started: Sequence[Moment]) -> dict[str, Any]:
    """Empty once everyone is accounted for, though the board stays live for another day."""
    if not started:
        return {}
    tallies = summary.tallies(started)
    context = attention_context(request, started, ATTENTION_ROWS)
    is_anyone_out = tallies.on_course or context["attention"].urgent_count
    if not is_anyone_out:
        return {}
    points = [rows.of_moment(m, row) for m in started for row in rows.point_rows(m.standing)]
    return context | summary.station_notices(started, points) | {"tallies": tallies}


def _results(event: Event, *, only_finishers: bool) -> list[tuple[Race, Ranking]]:
    rankings = ((race, ranking_of(race)) for race in event.distances)
    return [
        (race, ranking)
        for race, ranking in rankings
        if (ranking.podiums if only_finishers else ranking.has_times)
    ]
