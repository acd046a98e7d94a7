"""A race's ranking with the video beside it: each runner's row has at most one clip."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import isnan
from typing import Any, NamedTuple

import numpy as np
from django.db.models import F, QuerySet

from ml.forecast.race import Floats, Ints
from ml.timing.spreadsheet_text import as_text
from ml.timing.wording import KM_PER_UNIT
from webapp.analysis.models import Analysis
from webapp.analysis.predicted import Predicted, kept_predicted
from webapp.analysis.timing import places_in
from webapp.base.formats import duration
from webapp.board.ranking import Ranking, Result, Selection
from webapp.board.rows import Rows
from webapp.footage.labels import with_splits
from webapp.races.bulk import batches, plain_rows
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


SORTS = ("position", "bib", "name", "predicted", "difference")
_NO_CLIP = -1


@dataclass(frozen=True)
class Leaderboard:
    race: Race
    ranking: Ranking
    predicted: Predicted
    # Those of its rows that are at the ranking's point, if it has one.
    rows: Ints

    @property
    def pictured(self) -> QuerySet[Any]:
        """The clips that have a picture, at the ranking's point if it has one."""
        clips = self.race.clips.filter(track__still__gt="").order_by()
        return clips.filter(point=self.ranking.chosen) if self.ranking.chosen else clips

    def entries(self, selection: Selection, sort: str = "") -> Rows:
        """With predicted clips alone. `sort` is one of `SORTS`, and a leading minus reverses it."""
        filmed_ids = self.predicted.runner_ids[self.rows].tolist()
        if self.ranking.chosen:
            filmed_ids += [pk or 0 for (pk,) in plain_rows(self.pictured, "runner")]
        results, unmatched = (
            self.ranking.results(selection, also=filmed_ids),
            self._unmatched(selection),
        )
        clips = np.r_[self._furthest_of_each_entrant()[results.runners], unmatched]

        def build(index: int) -> Entry:
            clip = None if clips[index] == _NO_CLIP else self.clip(clips[index])
            return Entry(results[index] if index < len(results) else None, clip)

        name = sort.removeprefix("-")
        keys = self._keys(name, results.runners, clips)
        # NaN is last either way.
        keys = -keys if sort.startswith("-") and name in SORTS else keys
        return Rows(np.argsort(keys, kind="stable"), build)

    def with_pictures(self, entries: Sequence[Entry]) -> list[Entry]:
        """A runner without a predicted clip gets their furthest that has a picture."""
        runner_ids = [result.runner_id for result, clip in entries if result and not clip]
        clips = with_splits(self.pictured).order_by(F("point__order").asc(nulls_first=True), "-pk")
        furthest = {
            runner_id: ShownClip(pk, runner_id, bib, point_id, None, seconds)
            for batch in batches(runner_ids)
            for pk, runner_id, bib, point_id, seconds in plain_rows(
                clips.filter(runner__in=batch), "pk", "runner", "bib", "point", "actual_seconds"
            )
        }
        return [
            Entry(result, clip or (furthest.get(result.runner_id) if result else None))
            for result, clip in entries
        ]

    def clip(self, row: int) -> ShownClip:
        own = self.predicted
        return ShownClip(
            own.clip_ids.item(row),
            own.runner_ids.item(row) or None,
            own.bibs[row],
            own.point_ids.item(row) or None,
            own.seconds.item(row),
            None if isnan(seconds := own.actual_seconds.item(row)) else seconds,
        )

    @cached_property
    def _entrants(self) -> Ints:
        """For each of `rows`, or -1. A runner may have been added since the ranking was read."""
        return places_in(self.ranking.runner_ids, self.predicted.runner_ids[self.rows])

    def _furthest_of_each_entrant(self) -> Ints:
        point_ids = np.array([point.pk for point in self.ranking.field.snapshot.points])
        columns = places_in(point_ids, self.predicted.point_ids[self.rows])
        best_first = np.argsort(-columns, kind="stable")
        best_first = best_first[self._entrants[best_first] >= 0]
        entrants, firsts = np.unique(self._entrants[best_first], return_index=True)
        furthest = np.full(len(self.ranking.runner_ids), _NO_CLIP)
        furthest[entrants] = self.rows[best_first[firsts]]
        return furthest

    def _unmatched(self, selection: Selection) -> Ints:
        rows = self.rows[(self._entrants < 0) & (not selection.sex and not selection.category)]
        if bib := folded(selection.query):
            rows = rows[np.array([folded(self.predicted.bibs[row]) == bib for row in rows], bool)]
        return rows[np.argsort(self.predicted.seconds[rows], kind="stable")]

    def _keys(self, name: str, entrants: Ints, clips: Ints) -> Floats:
        """For the rows of the entrants, and then those of the unmatched clips. NaN for none."""
        own = self.predicted
        if name in ("predicted", "difference"):
            seconds = own.seconds if name == "predicted" else abs(own.seconds - own.actual_seconds)
            return np.r_[seconds, np.nan][clips]
        if name not in ("bib", "name"):
            return np.arange(len(clips), dtype=float)
        everyone = self.ranking.field.snapshot.entrants.folded
        texts = [everyone[row] for row in entrants.tolist()]
        texts += [(folded(own.bibs[row]), "") for row in clips[len(entrants) :]]
        # Shorter bibs first, so that 9 comes before 10.
        keys = [chr(len(bib)) + bib if name == "bib" else words for bib, words in texts]
        ranks = dict(zip(sorted(set(keys) - {""}), count()))
        return np.array([ranks.get(key) for key in keys], float)


def leaderboard_of(race: Race, ranking: Ranking) -> Leaderboard:
    model_id = Analysis.objects.filter(race=race).values_list("model", flat=True).first()
    predicted, chosen = kept_predicted(race, model_id or 0), ranking.chosen
    is_shown = predicted.point_ids == (chosen.pk if chosen else predicted.point_ids)
    return Leaderboard(race, ranking, predicted, np.flatnonzero(is_shown))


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
