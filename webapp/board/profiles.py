"""What results say of each entrant besides their times: sex, category, club and country."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ml.timing.sexes import sexes_in_categories
from webapp.base.cache import RaceCache
from webapp.board.snapshot import Entrants
from webapp.races.bulk import plain_rows
from webapp.races.models import Race
from webapp.races.search import folded

OLDEST_GROUP = 80


class Profile(NamedTuple):
    sex: str = ""  # as stated, or else as their category says
    category: str = ""  # the one that they are ranked in
    club: str = ""
    country: str = ""


@dataclass(frozen=True)
class Profiles:
    """In the order of `Entrants.runners`."""

    rows: list[Profile]

    @cached_property
    def sexes(self) -> NDArray[np.str_]:
        return np.array([each.sex for each in self.rows], dtype=str)

    @cached_property
    def categories(self) -> NDArray[np.str_]:
        return np.array([each.category for each in self.rows], dtype=str)


_profiles, _by_content = RaceCache[Profiles](), RaceCache[Profiles]()


def profiles_of(race: Race, entrants: Entrants) -> Profiles:
    """A change to any of a runner's details gives the race new `entrants`."""
    return _profiles.get(race.pk, entrants, lambda: _read(race, entrants))


def age_group(age: int | None) -> str:
    if age is None:
        return ""
    decade = age // 10 * 10
    return "U20" if age < 20 else f"{decade}-{decade + 9}" if age < OLDEST_GROUP else "80+"


def _read(race: Race, entrants: Entrants) -> Profiles:
    """Every finisher makes new `entrants`, and changes nobody's profile."""
    fields = ("pk", "sex", "category", "age", "birth_year", "club", "country")
    stored = tuple(plain_rows(race.runners.order_by("pk"), *fields))
    year = race.local_start.year if race.local_start else None
    given = stored, year, tuple(each.pk for each in entrants.runners)
    return _by_content.get(race.pk, given, lambda: _worked_out(*given))


def _worked_out(
    stored: Sequence[tuple[Any, ...]], year: int | None, runner_ids: Sequence[int]
) -> Profiles:
    # "SE H" and "se h" are one category, which is written as its first runner's is.
    spellings: dict[str, str] = {}
    categories = {
        each: spellings.setdefault(_letters(each), each)
        for each in dict.fromkeys(row[2] for row in stored)
    }
    sex_of = sexes_in_categories(set(categories.values()))

    @cache
    def ranked_in(category: str, sex: str) -> str:
        # 40-49 is one category for each sex, where F40 is one already.
        if category and sex and category not in sex_of and not re.match(rf"{sex} ?\d\d", category):
            category = f"{sex} {category}"
        return spellings.get(_letters(category), category)

    given = [ranked_in(categories[row[2]], row[1]) for row in stored]
    # Where most have a category, an age group beside those would be a podium for one late entrant.
    only = set(given) if 2 * sum(map(bool, given)) > len(given) else None
    by_id = {}
    for category, (pk, sex, _, age, birth_year, club, country) in zip(given, stored, strict=True):
        if age is None and birth_year and year:
            age = year - birth_year
        if not category and (group := ranked_in(age_group(age), sex)) in (only or [group]):
            category = group
        by_id[pk] = Profile(sex or sex_of.get(category, ""), category, club, country)
    return Profiles([by_id.get(pk) or Profile() for pk in runner_ids])


def _letters(category: str) -> str:
    return re.sub("[ .]", "", folded(category)).replace("–", "-")
