"""Which file a seed harms, and how each case ended. It needs a data folder of its own."""

import shutil
from functools import partial
from random import Random

from django.conf import settings
from django.db import connection, transaction

from benchmarks.support.corruption import entries, samples
from benchmarks.support.corruption.capped import Ending, endings
from benchmarks.support.corruption.harm import harmed, harmed_inside
from webapp.base.database import migrate

_KINDS = ["clip", "raw recording", "timing file"] * 3 + ["archive"] * 2


def kind_of(seed: int) -> str:
    return _KINDS[seed % len(_KINDS)]


def tried(seeds: list[int]) -> list[Ending]:
    migrate()
    connection.close()
    return list(endings(partial(_attempt, samples.videos(), samples.timing_files()), seeds))


def _attempt(videos: dict[str, bytes], timing_files: dict[str, bytes], seed: int) -> str:
    """A negative seed leaves a video or a timing file sound."""
    kind, chance = kind_of(seed), Random(seed)
    name, content = chance.choice(list((timing_files if kind == "timing file" else videos).items()))
    is_inside = content.startswith(b"PK") and chance.random() < 0.7
    if seed >= 0:
        content = (harmed_inside if is_inside else harmed)(content, chance)
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)
    with transaction.atomic():
        if kind == "archive":
            refusal = entries.archive(seed)
        elif kind == "timing file":
            refusal = entries.timing_file(name, content)
        else:
            refusal = entries.video(name, content, is_raw=kind == "raw recording")
        transaction.set_rollback(True)
    return refusal
