"""How a race's runners are doing on video, and the watch list. None of it needs a model."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import Any, NamedTuple
from uuid import UUID, uuid4

import numpy as np
from django.db.models import OuterRef, Subquery
from django.utils.functional import lazy

from ml.encoders import gait
from ml.regression import watch
from ml.regression.next_leg import NextLeg, next_leg
from webapp.analysis.gait_words import Doing, Measures, reasons
from webapp.analysis.models import GAIT_DTYPE, Analysis, Embedding, ResultsStamp
from webapp.analysis.results import clip_results
from webapp.analysis.timing import places_in
from webapp.base.cache import RaceCache
from webapp.races.arrays import RaceArrays, kept_arrays
from webapp.races.bulk import plain_rows
from webapp.races.models import Race
from webapp.races.stamps import stamp_of

# Stands for the id of a runner, point or camera that a clip does not have, as in `watch.Clips`.
_NONE = -1


class Sign(NamedTuple):
    runner_id: int
    clip_id: int
    point_id: int
    reason: str
    # The point whose clip has put it right or repeated it.
    ended_point_id: int | None = None


class Entry(NamedTuple):
    # Both as `clip_results` gives them.
    clip: Any
    earlier: Any
    doing: Doing
    reasons: list[str]


class Group(NamedTuple):
    """The clips at one point in which people ran, or walked, or did what is unclear."""

    point_id: int
    clips: int
    medians: Measures


class _Stored(NamedTuple):
    """A row for each embedded clip."""

    clip_ids: np.ndarray
    runner_ids: np.ndarray
    # The same number for the same runner, or for the same bib that is not on the start list.
    people: np.ndarray
    point_ids: np.ndarray
    views: np.ndarray
    gaits: np.ndarray
    identity: UUID


@dataclass(frozen=True)
class RaceGaits:
    """A row for each embedded clip, in course order and then by the clock."""

    stored: _Stored
    arrays: RaceArrays
    # Each clip's row and column in `arrays`, or -1.
    runners: np.ndarray
    points: np.ndarray
    comparison: watch.Comparison

    @cached_property
    def rows(self) -> dict[int, int]:
        """By the clip's id."""
        return dict(zip(self.stored.clip_ids.tolist(), count()))

    @cached_property
    def listed_rows(self) -> np.ndarray:
        """The clips on the watch list, furthest along the course first."""
        return np.flatnonzero(self.comparison.is_listed)[::-1]

    @cached_property
    def listed(self) -> list[int]:
        return self.stored.clip_ids[self.listed_rows].tolist()

    @cached_property
    def filmed_again(self) -> dict[int, int]:
        """By a listed clip's id, that of the next point whose clip puts it right or repeats it."""
        width, is_listed = len(self.arrays.point_ids), self.comparison.is_listed
        visits = self.stored.people * width + self.points
        # The last entry follows every visit, and is nobody's.
        judged = np.r_[np.sort(visits[np.isfinite(self.comparison.shortfall)]), -width]
        following = judged[judged[:-1].searchsorted(visits[is_listed], "right")]
        is_same = following // width == self.stored.people[is_listed]
        point_ids = self.arrays.point_ids[following[is_same] % width]
        clip_ids = self.stored.clip_ids[is_listed][is_same]
        return dict(zip(clip_ids.tolist(), point_ids.tolist(), strict=True))

    @property
    def listed_runner_count(self) -> int:
        return len(np.unique(self.stored.people[self.comparison.is_listed]))

    @property
    def compared_count(self) -> int:
        return int(np.isfinite(self.comparison.shortfall).sum())

    @cached_property
    def by_point(self) -> list[Group]:
        own, groups = np.ma.masked_invalid(self.comparison.own), []
        kinds = own[:, watch.RUNNING].filled(-1)
        for column, point_id in enumerate(self.arrays.point_ids.tolist()):
            for kind in (1, 0, -1):
                if len(group := own[(self.points == column) & (kinds == kind)]):
                    medians = Measures.of(np.ma.median(group, axis=0).filled(np.nan))
                    groups.append(Group(point_id, len(group), medians))
        return groups

    @cached_property
    def next_leg(self) -> NextLeg:
        return next_leg(
            self.arrays.trusted.reached_seconds, self.runners, self.points, self.comparison
        )

    def of_runner(self, runner_id: int) -> list[Doing]:
        clip_ids = self.stored.clip_ids[self.stored.runner_ids == runner_id]
        return [self.doing(pk) for pk in clip_ids.tolist()]

    def doing(self, clip_id: int, with_earlier: bool = True) -> Doing:
        row, found = self.rows[clip_id], self.comparison
        has_earlier = with_earlier and found.earlier[row] >= 0
        earlier_id = int(self.stored.clip_ids[found.earlier[row]])
        runner_id, point_id = self.stored.runner_ids[row], self.stored.point_ids[row]
        return Doing(
            clip_id,
            None if runner_id == _NONE else int(runner_id),
            None if point_id == _NONE else int(point_id),
            Measures.of(found.own[row]),
            Measures.of(found.usual[row]),
            bool(found.is_assumed[row]),
            bool(found.is_listed[row]),
            self.doing(earlier_id, with_earlier=False) if has_earlier else None,
        )


def _read(race: Race, recipe_id: str | None) -> _Stored:
    embeddings = Embedding.objects.filter(clip__race=race, recipe=recipe_id, gait__isnull=False)
    fields = ("clip__runner", "clip__point", "clip__point__place", "clip__recording__camera")
    rows = plain_rows(embeddings, "clip", *fields, "clip__bib", "gait")
    ids = np.array([row[:-2] for row in rows], float).reshape(-1, 1 + len(fields))
    clip_ids, runner_ids, point_ids, places, cameras = np.nan_to_num(ids, nan=_NONE).astype(int).T
    views = np.where(places == _NONE, _NONE, places * (cameras.max(initial=0) + 2) + cameras + 1)
    gaits = np.frombuffer(b"".join(row[-1] for row in rows), GAIT_DTYPE).reshape(-1, gait.MAP)
    # A clip with neither runner nor bib shows someone who may be in no other.
    names, numbers = [runner or bib or -clip for clip, runner, *_, bib, _ in rows], dict[Any, int]()
    people = np.array([numbers.setdefault(name, len(numbers)) for name in names], int)
    return _Stored(clip_ids, runner_ids, people, point_ids, views, gaits, uuid4())


def _compared(race_id: int, stored: _Stored, arrays: RaceArrays) -> RaceGaits:
    points = places_in(arrays.point_ids, stored.point_ids)
    runners = np.where(points < 0, -1, places_in(arrays.runner_ids, stored.runner_ids))
    clock_seconds, is_placed = np.full(len(points), np.nan), runners >= 0
    clock = arrays.trusted.reached_seconds + arrays.race.start_offset_seconds[:, None]
    clock_seconds[is_placed] = clock[runners[is_placed], points[is_placed]]

    def compare() -> RaceGaits:
        order = np.lexsort((stored.clip_ids, clock_seconds, points))
        own = _Stored._make([*(column[order] for column in stored[:-1]), stored.identity])
        # The course may have lost a point since the clips were read.
        views = np.where(points[order] < 0, _NONE, own.views)
        clips = watch.Clips(own.people, points[order], views, clock_seconds[order], own.gaits)
        return RaceGaits(own, arrays, runners[order], points[order], watch.compare(clips))

    # Most new times are of no clip's runner and point, and leave the comparison as it is.
    key = (stored.identity, *(each.tobytes() for each in (runners, points, clock_seconds)))
    return replace(_comparisons.get(race_id, key, compare), arrays=arrays)


_stored = RaceCache[_Stored]()
_comparisons, _gaits = RaceCache[RaceGaits](), RaceCache[RaceGaits]()


def race_gaits(race: Race) -> RaceGaits:
    stamps = ResultsStamp.objects.filter(race=OuterRef("race")).values("base")
    analysis = Analysis.objects.filter(race=race).annotate(stamp=Subquery(stamps))
    key = recipe_id, stamp = analysis.values_list("recipe", "stamp").first() or (None, None)
    timing, read = stamp_of(race), partial(_read, race, recipe_id)

    def make() -> RaceGaits:
        stored = _stored.get(race.pk, key, read) if stamp else read()
        return _compared(race.pk, stored, kept_arrays(race, timing))

    return _gaits.get(race.pk, (key, timing.stamp), make) if stamp else make()


def doing_in(race: Race, clip_id: int) -> Doing | None:
    """None until the clip is embedded."""
    gaits = race_gaits(race)
    return gaits.doing(clip_id) if clip_id in gaits.rows else None


def race_signs(race: Race, with_ended: bool = False) -> list[Sign]:
    """The runners whose latest clip is on the watch list, furthest along the course first.

    A replay needs the signs that a later clip has ended too.
    """
    gaits = race_gaits(race)
    ended = gaits.filmed_again
    own, rows = gaits.stored, gaits.listed_rows
    listed = np.c_[own.runner_ids[rows], own.clip_ids[rows], own.point_ids[rows]].tolist()
    return [
        Sign(runner_id, pk, point_id, _lazy_reason(gaits, pk), ended.get(pk))
        for runner_id, pk, point_id in listed
        if _NONE not in (runner_id, point_id) and (with_ended or pk not in ended)
    ]


# Of hundreds of signs, a page puts only a few into words.
_lazy_reason = lazy(lambda gaits, clip_id: " ".join(reasons(gaits.doing(clip_id))), str)


def most_pressing_first(race: Race, gaits: RaceGaits) -> list[int]:
    """The listed clips: of runners on course before the others, and the latest of each first."""
    ended = set(race.runners.exclude(status="").values_list("pk", flat=True))
    runner_ids = gaits.stored.runner_ids
    return sorted(
        gaits.listed, key=lambda pk: (runner_ids[gaits.rows[pk]] in ended, pk in gaits.filmed_again)
    )


def entries(race: Race, listed: list[Doing]) -> list[Entry]:
    ids = {each.clip_id for doing in listed for each in (doing, doing.earlier) if each}
    clips = clip_results(race).select_related("track").defer("track__boxes").in_bulk(ids)
    return [
        Entry(
            clips[each.clip_id],
            each.earlier and clips.get(each.earlier.clip_id),
            each,
            reasons(each),
        )
        for each in listed
        if each.clip_id in clips
    ]
