"""The published results that the forecast learns from, and the altered copies that it also sees.

The folder has RACE_YEAR_times.csv for each edition, and RACE_YEAR_course.csv for some.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ml.errors import InputError
from ml.forecast.files import NamedRace, as_history, race_of, starting_at, with_course
from ml.forecast.race import Race
from ml.timing import Answers, read_timing

FOLDER = Path(__file__).parents[3] / "shared" / "races"
CREDIT = (
    "Fitted to the published results of the Diagonale des Fous, Mascareignes, Metis, Templiers, "
    "Causses, Finistere, UTMB, Western States and Berlin 100 Miles races, as collected in the "
    "GitHub repositories MagicTrailRun/TrailPacer2025 (from LiveTrail), Sekoya88/UTMB, "
    "billparnell/wser-analytics and encarsia/mwl. It holds no runner's data."
)
# On the local clock, by race or by edition. Any other race is learnt without its start.
START_HOURS = {
    "berlin": 6.0,
    "causses": 6.8,
    "diagonale": 22.0,
    "finistere": 17.0,
    "mascareignes": 1.0,
    "metis": 7.0,
    "templiers": 5.3,
    "utmb": 18.0,
    "utmb_2017": 18.5,
    "western_states": 5.0,
}
# Distances of one event share trails and a weekend's weather, so one of them tells of another.
EVENTS = {"mascareignes": "diagonale", "metis": "diagonale", "causses": "templiers"}
SMALL_FIELDS = (40, 100, 250)


@dataclass(frozen=True)
class Edition:
    name: str
    bare: NamedRace  # the timing file alone
    full: NamedRace  # with its course list and start

    @property
    def race_name(self) -> str:
        return self.name.rpartition("_")[0]


def event_of(race_name: str) -> str:
    return EVENTS.get(race_name, race_name)


@dataclass(frozen=True)
class Trial:
    """One replay."""

    edition: Edition
    race: Race
    history: list[Race]


def read_editions(folder: Path = FOLDER) -> list[Edition]:
    """Each race's editions are in order of year."""
    if not (paths := sorted(folder.glob("*_times.csv"))):
        raise InputError(f"It needs files named RACE_YEAR_times.csv in {folder}.")
    return [_read(path) for path in paths]


def _read(path: Path) -> Edition:
    name = path.name.removesuffix("_times.csv")
    bare = full = race_of(read_timing(path.read_bytes(), Answers(), path.name))
    if (course := path.with_name(f"{name}_course.csv")).exists():
        full, _ = with_course(bare, course.read_bytes(), Answers())
    hour = START_HOURS.get(name, START_HOURS.get(name.rpartition("_")[0], np.nan))
    return Edition(name, bare, starting_at(full, hour))


def whole_trials(edition: Edition, editions: list[Edition]) -> Iterator[Trial]:
    """As `backtest --course --start` replays it: alone, and with `--history` if there is any."""
    yield Trial(edition, edition.full.race, [])
    same_race = [each for each in editions if each.race_name == edition.race_name]
    if earlier := [each for each in same_race if each.name < edition.name]:
        history = [as_history(each.bare, edition.full) for each in reversed(earlier)]
        yield Trial(edition, edition.full.race, history)


def altered_trials(edition: Edition, editions: list[Edition]) -> Iterator[Trial]:
    """Small fields, fewer points, no course or its distances alone, any other year as history."""
    random = np.random.default_rng(list(edition.name.encode()))
    others = [e for e in editions if e.race_name == edition.race_name and e is not edition]
    for has_history in (False, True)[: 1 + bool(others)]:
        is_bare, runners = random.random() < 0.5, random.choice(SMALL_FIELDS)
        named = _thinned(edition.bare if is_bare else edition.full, runners, random)
        points = np.arange(len(named.point_names))[:: -random.integers(1, 4)][::-1]
        if len(points) >= 4:
            names = [named.point_names[point] for point in points]
            named = NamedRace(names, named.bibs, named.race.at_points(points))
        history = []
        if has_history:
            other = others[random.integers(len(others))]
            history = [as_history(_thinned(other.full, 2 * runners, random), named)]
        yield Trial(edition, named.race, history)
    if (edition.full.race.km > 0).any():
        race = _thinned(edition.full, SMALL_FIELDS[1], random).race
        yield Trial(edition, replace(race, given_course=None), [])


def _thinned(named: NamedRace, runners: int, random: np.random.Generator) -> NamedRace:
    rows = random.permutation(len(named.bibs))[:runners]
    return replace(named, bibs=[named.bibs[row] for row in rows], race=named.race.runners(rows))
