"""Doing a write once, however often a client on a bad link sends it."""

import hashlib
import json
from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.http import QueryDict
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.api.errors import Refusal
from webapp.jobs.clock import trusted_now
from webapp.keys.models import IDEMPOTENCY_KEY_LENGTH, Key, Replay
from webapp.races.models import Race

HEADER = "Idempotency-Key"
_KEPT_FOR = timedelta(hours=24)


def _request_sha256(request: Request) -> str:
    """Of what the request says, since keys change order and a multipart boundary is random."""
    data = sorted(request.data.lists()) if isinstance(request.data, QueryDict) else request.data
    said = json.dumps([request.method, request.get_full_path(), data], sort_keys=True, default=repr)
    digest = hashlib.sha256(said.encode())
    for file in (file for _, files in request.FILES.lists() for file in files):
        for chunk in file.chunks():
            digest.update(chunk)
        file.seek(0)
    return digest.hexdigest()


def write_once(
    request: Request, key: Key, race: Race | None, write: Callable[[], Response]
) -> Response:
    """The write and the record of its answer commit together. A refused one leaves neither."""
    # Read before the transaction, which would keep other writers waiting for a slow link.
    _ = request.data
    name = request.headers.get(HEADER)
    if not name:
        with transaction.atomic():
            return write()
    if len(name) > IDEMPOTENCY_KEY_LENGTH or not name.isprintable():
        sentence = f"Use up to {IDEMPOTENCY_KEY_LENGTH} printable characters."
        raise ValidationError({HEADER: [sentence]})
    sha256 = _request_sha256(request)
    with transaction.atomic():
        Replay.objects.filter(created_at__lt=trusted_now() - _KEPT_FOR).delete()
        # A second copy that arrives meanwhile waits here for the first to commit.
        replay, is_new = key.replays.get_or_create(
            idempotency_key=name, defaults={"request_sha256": sha256, "race": race}
        )
        if is_new:
            response = write()
            key.replays.filter(pk=replay.pk).update(status=response.status_code, body=response.data)
            return response
    if replay.request_sha256 != sha256:
        raise Refusal(422, "idempotency_key_reused", f"That {HEADER} came with another request.")
    return Response(replay.body, replay.status, headers={"Idempotent-Replayed": "true"})
