"""A race's ranking with the video beside it: each runner's row has at most one clip."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q

from ml.timing.spreadsheet_text import as_text
from ml.timing.wording import KM_PER_UNIT
from webapp.analysis.results import clip_results
from webapp.base.formats import duration
from webapp.board.ranking import Ranking, Result, Selection
from webapp.board.rows import Rows
from webapp.races.bulk import plain_rows
from webapp.races.models import Race
from webapp.races.search import folded


class ShownClip(NamedTuple):
    pk: int
    runner_id: int | None
    bib: str
    point_id: int | None
    predicted_seconds: float | None
    actual_seconds: float | None

    @property
    def difference_seconds(self) -> float | None:
        if self.predicted_seconds is None or self.actual_seconds is None:
            return None
        return self.predicted_seconds - self.actual_seconds


class Entry(NamedTuple):
    """A clip whose runner is unknown has a row of its own, without a result."""

    result: Result | None
    clip: ShownClip | None


_CLIP_KEYS: dict[str, Callable[[ShownClip], float | None]] = {
    "predicted": lambda clip: clip.predicted_seconds,
    "difference": lambda clip: clip.difference_seconds and abs(clip.difference_seconds),
}
SORTS = ("position", "bib", "name", *_CLIP_KEYS)


@dataclass(frozen=True)
class Leaderboard:
    ranking: Ranking
    # Those that have a prediction or a picture, at the ranking's point if it has one.
    clips: list[ShownClip]

    def entries(self, selection: Selection, sort: str = "") -> Rows:
        """`sort` is one of `SORTS`, and is reversed by a leading minus."""
        by_runner = self._clip_of_each_runner()
        results = self.ranking.results(selection, also=by_runner.keys())
        runner_ids = self.ranking.runner_ids[results.runners].tolist()
        unmatched = self._unmatched(selection)
        clips = [*map(by_runner.get, runner_ids), *unmatched]
        name, order = sort.removeprefix("-"), list(range(len(clips)))
        keys: Sequence[Any] = order
        if name in _CLIP_KEYS:
            keys = [clip and _CLIP_KEYS[name](clip) for clip in clips]
        elif name in ("bib", "name"):
            everyone = self.ranking.field.snapshot.entrants.folded
            texts = [everyone[row] for row in results.runners.tolist()]
            texts += [(folded(clip.bib), "") for clip in unmatched]
            keys = [(len(bib), bib) if name == "bib" else words or None for bib, words in texts]
        known = [index for index in order if keys[index] is not None]
        known.sort(key=keys.__getitem__, reverse=sort.startswith("-") and name in SORTS)
        return Rows(
            np.array([*known, *(index for index in order if keys[index] is None)], dtype=np.intp),
            lambda index: Entry(results[index] if index < len(results) else None, clips[index]),
        )

    def _clip_of_each_runner(self) -> dict[int, ShownClip]:
        """Their furthest with a prediction, or else their furthest."""
        points = self.ranking.field.snapshot.points
        column: dict[int | None, int] = {point.pk: index for index, point in enumerate(points)}
        worst_first = sorted(
            self.clips,
            key=lambda c: (c.predicted_seconds is not None, column.get(c.point_id, -1), -c.pk),
        )
        return {clip.runner_id: clip for clip in worst_first if clip.runner_id}

    def _unmatched(self, selection: Selection) -> list[ShownClip]:
        if selection.sex or selection.category:
            return []
        bib = folded(selection.query)
        predicted = (each for each in self.clips if each.predicted_seconds is not None)
        # A clip's runner may have been added since the ranking was read.
        ranked = set(self.ranking.runner_ids.tolist())
        clips = [c for c in predicted if c.runner_id not in ranked and bib in ("", folded(c.bib))]
        return sorted(clips, key=lambda clip: (clip.predicted_seconds, clip.pk))


def leaderboard_of(race: Race, ranking: Ranking) -> Leaderboard:
    clips = clip_results(race).filter(Q(predicted_seconds__isnull=False) | Q(track__still__gt=""))
    if ranking.chosen:
        clips = clips.filter(point=ranking.chosen)
    rows = plain_rows(clips.order_by(), *ShownClip._fields)
    return Leaderboard(ranking, list(map(ShownClip._make, rows)))


_HEADER = (
    *("position", "bib", "name", "sex", "sex_position", "category", "category_position"),
    *("club", "country", "status", "point", "race_time", "gap", "pace_per_km", "pace_per_mile"),
    *("video_point", "video_actual", "video_predicted", "video_difference_minutes"),
)


def csv_rows(ranking: Ranking, entries: Iterable[Entry]) -> Iterator[Sequence[Any]]:
    """A row for each runner."""
    names = {point.pk: as_text(point.name) for point in ranking.field.snapshot.points}
    yield _HEADER
    for result, clip in entries:
        if not result:
            continue
        difference = clip and clip.difference_seconds
        pace = result.pace_seconds_per_km
        yield [
            *(result.position, as_text(result.bib), as_text(result.name)),
            *(result.sex, result.sex_position, as_text(result.category), result.category_position),
            *(as_text(result.club), as_text(result.country), result.outcome.value),
            result.point and names[result.point.pk],
            *map(duration, (result.seconds, result.gap_seconds, pace)),
            duration(pace and pace * KM_PER_UNIT["miles"]),
            clip and clip.point_id and names.get(clip.point_id),
            duration(clip.actual_seconds if clip else None),
            duration(clip.predicted_seconds if clip else None),
            None if difference is None else round(difference / 60, 1),
        ]
