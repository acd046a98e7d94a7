"""What a runner's own clip should show now, and whether the stored one does."""

import hashlib
import json
from typing import NamedTuple

from webapp.base.formats import duration
from webapp.footage.models import CameraSetup, Clip
from webapp.races.models import Split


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
    split = Split.objects.filter(runner=runner, point=point, doubt=Split.Doubt.NONE).first()
    times = (split.in_seconds, split.out_seconds) if split else ()
    seconds = next((each for each in times if each is not None), None)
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
