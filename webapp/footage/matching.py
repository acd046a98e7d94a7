"""Giving clips their runner and point. Footage and timing may arrive in either order."""

from django.db.models import QuerySet

from webapp.footage.models import Clip
from webapp.footage.names import NameReader
from webapp.races.models import BIB_LENGTH, Race


def match_clips(race: Race, clips: QuerySet[Clip]) -> None:
    """Read each clip's name again, against today's course and start list."""
    if not (found := list(clips.filter(passage=None).select_related("recording"))):
        return
    runner_ids = dict(race.runners.exclude(bib="").order_by().values_list("bib", "pk"))
    bibs = {pk: bib for bib, pk in runner_ids.items()}
    reader = NameReader(list(race.points.all()), runner_ids)
    changed = []
    for clip in found:
        before = (clip.bib, clip.runner_id, clip.point_id)
        bib, point = reader.read(clip.recording.name)
        if not clip.point_is_chosen:
            clip.point = point
        written = clip.bib if clip.bib_is_typed else bib[:BIB_LENGTH]
        if clip.runner_id in bibs and bibs[clip.runner_id] != clip.bib:
            # The runner has changed bib, and keeps their clips.
            clip.bib, clip.bib_is_typed = bibs[clip.runner_id], True
        else:
            clip.bib = reader.entered_bib(written) or written
            clip.runner_id = runner_ids.get(clip.bib)
        if before != (clip.bib, clip.runner_id, clip.point_id):
            changed.append(clip)
    Clip.objects.bulk_update(changed, ["bib", "bib_is_typed", "runner", "point"], batch_size=200)
