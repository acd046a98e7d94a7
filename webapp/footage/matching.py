"""Giving uploaded clips their runner and point. Footage and timing may arrive in either order."""

from operator import attrgetter

from django.db.models import QuerySet

from ml.matching.names import NameReader
from webapp.footage.models import Clip
from webapp.races.models import BIB_LENGTH, Race, RecordingPoint
from webapp.races.search import folded

_FIELDS = ("bib", "bib_is_typed", "runner_id", "point_id", "point_name")
_state = attrgetter(*_FIELDS)


def match_clips(race: Race, clips: QuerySet[Clip]) -> None:
    """A clip keeps the runner and the point that it has. Its name supplies those that it lacks."""
    if not (found := list(clips.filter(passage=None).select_related("recording"))):
        return
    runner_ids = dict(race.runners.exclude(bib="").order_by().values_list("bib", "pk"))
    bibs = {pk: bib for bib, pk in runner_ids.items()}
    points = race.points.in_bulk()
    by_name = {point.name: point for point in points.values()}
    reader = NameReader(list(points.values()), runner_ids)
    changed = []
    for clip in found:
        before = _state(clip)
        bib, named = reader.read(clip.recording.name)
        point = points.get(clip.point_id or 0)
        if clip.point_is_chosen:
            point = point or by_name.get(clip.point_name)
        elif point is None or _is_more_exact(named, point):
            point = named
        clip.point, clip.point_name = point, point.name if point else clip.point_name
        if clip.runner_id not in bibs:
            written = clip.bib if clip.bib_is_typed else bib[:BIB_LENGTH]
            clip.bib = reader.entered_bib(written) or written
            clip.runner_id = runner_ids.get(clip.bib)
        elif bibs[clip.runner_id] != clip.bib:
            # The runner has changed bib, so the file's name no longer gives it.
            clip.bib, clip.bib_is_typed = bibs[clip.runner_id], True
        if before != _state(clip):
            changed.append(clip)
    Clip.objects.bulk_update(changed, _FIELDS, batch_size=200)


def _is_more_exact(named: RecordingPoint | None, point: RecordingPoint) -> bool:
    """`Hut (lap 2)/7.mp4` reads as Hut only until the course has its second lap."""
    return named is not None and folded(point.name) in folded(named.name)
