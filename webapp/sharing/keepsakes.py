"""What a runner's own clip should show now, and whether the stored one does."""

import hashlib
import json
from typing import NamedTuple

from webapp.analysis.results import trusted
from webapp.base.formats import duration
from webapp.footage.labels import with_splits
from webapp.footage.models import CameraSetup, Clip


class Wanted(NamedTuple):
    who: tuple[str, ...]
    where: tuple[str, ...]
    is_blurred: bool

    @property
    def stamp(self) -> str:
        return hashlib.sha256(json.dumps(self).encode()).hexdigest()


def wanted(clip: Clip) -> Wanted:
    """In no language, since the link's readers differ."""
    runner, point = clip.runner, clip.point
    labelled = trusted(with_splits(Clip.objects.filter(pk=clip.pk)))
    seconds = labelled.values_list("actual_seconds", flat=True).first()
    is_public = CameraSetup.objects.filter(camera__recordings=clip.recording_id, is_public=True)
    return Wanted(
        (runner.bib, runner.name) if runner else (),
        (point.name if point else "", duration(seconds), clip.race.name),
        not is_public.exists(),
    )


def is_ready(clip: Clip) -> bool:
    """One with no stamp has no caption and is blurred all over, so it is never out of date."""
    track = clip.track
    return bool(track and track.shared_video and track.shared_stamp in ("", wanted(clip).stamp))
