"""What the footage pages share: their tab, and the counts on the links between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.base.codes import in_words
from webapp.footage.audit import in_code
from webapp.footage.deleted import race_deletions
from webapp.footage.models import Recording
from webapp.footage.progress import stopped_matching
from webapp.footage.scans import race_scans, to_review
from webapp.footage.statements import waiting
from webapp.races.access import RaceRequest, race_page

_LISTED_WAITING = 20


def footage_page(request: RaceRequest, template: str, **context: Any) -> HttpResponseBase:
    statements = waiting(request.race)
    return race_page(
        request,
        template,
        "clips",
        review_count=to_review(request.race).count(),
        scan_count=race_scans(request.race).count(),
        stopped_matching=stopped_matching(request.race),
        waiting=[(each, in_words(in_code(each))) for each in statements[:_LISTED_WAITING]],
        waiting_count=len(statements),
        deleted_count=race_deletions(request.race).count(),
        **context,
    )


@contextmanager
def refusal_as_message(request: RaceRequest) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def say_deleted(request: RaceRequest, recording: Recording) -> None:
    sentence = gettext("{name} is deleted. An owner can restore it for 7 days.")
    messages.success(request, sentence.format(name=recording.name))
