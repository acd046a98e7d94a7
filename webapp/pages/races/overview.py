"""What matters now: who needs attention, what is left to set up, or the results."""

from django.http import HttpResponseBase

from webapp.analysis.status import job_state, model_status
from webapp.board import summary
from webapp.board.moments import live_moments
from webapp.footage.stages import clip_counts
from webapp.pages.races.set_up import left_to_set_up
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.doubts import doubted_splits
from webapp.races.models import Race


@race_view()
def overview(request: RaceRequest, race: Race) -> HttpResponseBase:
    """The course and the video are this race's. The rest covers the whole event."""
    moments = live_moments(race.event.distances)
    tallies = summary.tallies([each for each in moments if each.standing.now > 0])
    return race_page(
        request,
        "races/overview.html",
        "overview",
        is_live=bool(moments),
        tallies=tallies if tallies.on_course else None,
        set_up=left_to_set_up(race.event),
        points=race.points.all(),
        runner_count=race.runners.count(),
        doubted_count=doubted_splits(race).count(),
        clips=clip_counts(race),
        status=model_status(race),
        has_weights_failure=bool(job_state(race, "switch_weights")[1]),
    )
