"""All that the public may know of an event's races. Nothing else reaches the published page."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from webapp.analysis.results import clip_results
from webapp.board.moments import live_moments
from webapp.board.ranking import Podium, PodiumPlace, Ranking, Result, Selection, ranking_of
from webapp.board.rows import Rows
from webapp.board.standing import Standing
from webapp.races.models import Race
from webapp.races.search import folded
from webapp.races.stamps import stamp_of
from webapp.sharing.models import Publication
from webapp.sharing.progress import Progress, progress_of


@dataclass(frozen=True, eq=False)
class PublicRace:
    """Each race shows what its own `Publication` allows, on whichever race's page it appears."""

    publication: Publication

    @property
    def race(self) -> Race:
        return self.publication.race

    @cached_property
    def ranking(self) -> Ranking:
        return ranking_of(self.race)

    @cached_property
    def changed_at(self) -> datetime | None:
        return stamp_of(self.race).changed_at

    @cached_property
    def standing(self) -> Standing | None:
        """Only while the race is under way."""
        return next((moment.standing for moment in live_moments([self.race])), None)

    def ranking_at(self, point_id: int | None) -> Ranking:
        return ranking_of(self.race, point_id) if point_id else self.ranking

    def selection(self, sex: str, category: str, query: str) -> Selection:
        """A filter would give away a sex or category that is not shown."""
        if self.publication.shows_details:
            return self.ranking.selection(sex, category, query)
        return Selection(query=query)

    def rows(self, ranking: Ranking, selection: Selection) -> Rows:
        """A crew must find their runner before the start. Otherwise the start list is private."""
        results = ranking.results(
            selection,
            by_name=self.publication.shows_names,
            timed_only=not self.publication.allows_following,
        )
        return Rows(results.runners, lambda row: PublicRow(self, self._shown(results.build(row))))

    def podiums(self, *, by_category: bool = False) -> list[Podium]:
        if not self.publication.shows_details:
            return []
        podiums = self.ranking.category_podiums if by_category else self.ranking.podiums
        return [
            each._replace(places=[PodiumPlace(n, self._shown(who)) for n, who in each.places])
            for each in podiums
        ]

    def followed(self, runner_id: int) -> "Followed | None":
        result = self.publication.allows_following and self.ranking.result_of(runner_id)
        if not result:
            return None
        return Followed(self, self._shown(result), progress_of(self.ranking, result, self.standing))

    def _shown(self, result: Result) -> Result:
        if not self.publication.shows_names:
            result = result._replace(name="")
        if not self.publication.shows_details:
            result = result._replace(sex="", category="", club="", country="")
            result = result._replace(sex_position=None, category_position=None)
        return result


class PublicRow(NamedTuple):
    of: PublicRace
    result: Result


class Followed(NamedTuple):
    of: PublicRace
    result: Result
    progress: Progress


def search(races: Sequence[PublicRace], query: str) -> Rows:
    """Race by race. A bib that several distances have gives a row for each."""
    found = [each.rows(each.ranking, Selection(query=query)) for each in races]
    firsts = np.cumsum([0, *map(len, found)])

    def build(index: int) -> PublicRow:
        owner = int(np.searchsorted(firsts, index, side="right")) - 1
        return found[owner][index - firsts[owner]]

    return Rows(np.arange(firsts[-1]), build)


def wearers_of(bib: str, rows: Collection[PublicRow]) -> int:
    return sum(folded(row.result.bib) == folded(bib) for row in rows) if folded(bib) else 0


def video_seconds(rows: Sequence[PublicRow]) -> list[float | None]:
    """For each row, the time estimated from video at its point, unless that is out of range."""
    found: dict[tuple[int, int], float] = {}
    for each in {row.of for row in rows}:
        runner_ids = [row.result.runner_id for row in rows if row.of is each]
        clips = clip_results(each.race).filter(runner__in=runner_ids, is_out_of_range=False)
        fields = clips.order_by("-pk").values_list("runner", "point", "predicted_seconds")
        found |= {(runner_id, point_id): seconds for runner_id, point_id, seconds in fields}
    return [
        found.get((result.runner_id, result.point.pk)) if result.point else None
        for _, result in rows
    ]
