"""Giving each browser that reviews another passage.

The claims are a convenience, and live in the web process's cache. If two people do get the same
passage, the second verdict is refused.
"""

from django.core.cache import cache

from webapp.footage.scans import to_review
from webapp.races.access import RaceRequest

# Someone who has looked at one passage for longer has probably walked away.
_CLAIM_SECONDS = 180


def queue_after(request: RaceRequest, passage_id: int = 0) -> list[int]:
    """The passages to review, from the one after this round to the one before."""
    waiting = list(to_review(request.race).order_by("pk").values_list("pk", flat=True))
    return [pk for pk in waiting if pk > passage_id] + [pk for pk in waiting if pk < passage_id]


def _key(passage_id: int) -> str:
    return f"reviewer:{passage_id}"


def is_anothers(request: RaceRequest, passage_id: int) -> bool:
    return cache.get(_key(passage_id)) not in (None, request.session.session_key)


def claim(request: RaceRequest, passage_id: int) -> bool:
    """Unless someone else has it. A browser holds one passage, so its last is given up."""
    if not request.can_edit:
        return True
    browser = request.session.session_key
    if not cache.add(_key(passage_id), browser, _CLAIM_SECONDS) and is_anothers(
        request, passage_id
    ):
        return False
    last_id = cache.get(f"reviewing:{browser}")
    if last_id not in (None, passage_id) and not is_anothers(request, last_id):
        cache.delete(_key(last_id))
    cache.set_many({_key(passage_id): browser, f"reviewing:{browser}": passage_id}, _CLAIM_SECONDS)
    return True


def claim_next(request: RaceRequest, queue: list[int]) -> int | None:
    return next((pk for pk in queue if claim(request, pk)), None)
