from django.http import HttpResponseBase

from webapp.analysis.status import model_status, weights_status
from webapp.footage.stages import clip_counts
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.doubts import doubted_splits
from webapp.races.models import Race, Split


@race_view()
def overview(request: RaceRequest, race: Race) -> HttpResponseBase:
    return race_page(
        request,
        "races/overview.html",
        "overview",
        points=race.points.all(),
        runner_count=race.runners.count(),
        split_count=Split.objects.filter(point__race=race).count(),
        doubted_count=doubted_splits(race).count(),
        clips=clip_counts(race),
        status=model_status(race),
        weights=weights_status(race),
    )
