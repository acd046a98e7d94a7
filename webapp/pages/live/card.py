"""The live cameras and who has just passed them, for the board and the leaderboard."""

from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from webapp.actions import live as actions
from webapp.analysis.results import clip_results
from webapp.footage.models import Passage
from webapp.jobs.clock import database_now
from webapp.live.models import LiveCamera
from webapp.live.state import latest_passages, shown_cameras, state_of
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race

_SHOWN_PASSAGES = 6


@race_view()
def live_card(request: RaceRequest, race: Race) -> HttpResponseBase:
    return _card(request, race)


def _card(request: RaceRequest, race: Race) -> HttpResponseBase:
    """It is cheap and asked for often, and tells the page around it when that is out of date."""
    now = database_now()
    states = [state_of(each, now) for each in shown_cameras(race.event_id, now)]
    rows = _rows(race, latest_passages([each.live.camera for each in states], _SHOWN_PASSAGES))
    named = [row["clip"] for row in rows if row["clip"]]
    news = "-".join(f"{clip.runner_id}.{clip.predicted_seconds or 0:.0f}" for clip in named)
    response = race_page(
        request,
        "live/card.html",
        "",
        states=states,
        rows=rows,
        news=news,
        is_filming=any(each.is_filming for each in states),
    )
    if request.GET.get("news", news) != news:
        response["HX-Trigger"] = "passed"
    return response


def _rows(race: Race, passages: list[Passage]) -> list[dict[str, Any]]:
    named = [each.clip for each in passages if each.clip and each.clip.runner]
    results = {
        result.pk: result
        for own in {clip.runner.race for clip in named if clip.runner}
        for result in clip_results(own).filter(pk__in=[clip.pk for clip in named])
    }
    places = {
        each.scan.recording.camera.place_id for each in passages if each.scan.recording.camera
    }
    # A passage's pages are under any race that passes its place.
    visits = Race.objects.filter(points__place__in=places).values_list("points__place", "pk")
    race_ids = dict(sorted(visits, key=lambda visit: visit[1] == race.pk))
    return [
        {
            "passage": each,
            "place": camera.place,
            "race_id": clip.race_id if clip else race_ids[camera.place_id],
            "clip": clip,
        }
        for each in passages
        if (camera := each.scan.recording.camera) and camera.place_id in race_ids
        for clip in [results.get(each.clip_id)]
    ]


@race_view()
@require_POST
def change_live(request: RaceRequest, race: Race, camera_id: int) -> HttpResponseBase:
    live = get_object_or_404(LiveCamera, camera__place__event=race.event_id, pk=camera_id)
    if request.POST.get("action") == "accept_view":
        actions.accept_view(live)
    else:
        actions.dismiss(live)
    return _card(request, race)
