"""What the three footage pages share: their tab, and the counts on the links between them."""

from typing import Any

from django.http import HttpResponseBase

from webapp.footage.progress import stopped_matching
from webapp.footage.scans import race_scans, to_review
from webapp.races.access import RaceRequest, race_page


def footage_page(request: RaceRequest, template: str, **context: Any) -> HttpResponseBase:
    return race_page(
        request,
        template,
        "clips",
        review_count=to_review(request.race).count(),
        scan_count=race_scans(request.race).count(),
        stopped_matching=stopped_matching(request.race),
        **context,
    )
