"""Putting a table of times straight into a race, without the sightings that an import keeps."""

from datetime import timedelta

import numpy as np
from django.utils import timezone

from ml.forecast.race import Floats
from ml.timing.model import Point
from webapp.accounts.models import Team
from webapp.actions.core import event_action
from webapp.races.bulk import insert_rows
from webapp.races.course import add_point
from webapp.races.models import Event, Race, Runner, Split

_POINTS, LEG_KM, _LEG_SECONDS = 25, 7, 5000
NOW_SECONDS = 24 * 3600


def store_times(race: Race, in_seconds: Floats, first_bib: int = 1) -> None:
    """A runner for each row. The race has a point for each column."""
    bibs = range(first_bib, first_bib + len(in_seconds))
    runners = Runner.objects.bulk_create(
        Runner(race=race, bib=str(bib), name=f"Runner {bib}") for bib in bibs
    )
    points = list(race.points.all())
    splits = [
        (runners[row].pk, points[column].pk, float(in_seconds[row, column]), 0, False)
        for row, column in np.argwhere(~np.isnan(in_seconds)).tolist()
    ]
    insert_rows(Split, ["runner_id", "point_id", "in_seconds", "doubt", "confirmed"], splits)
    with event_action(race.event_id) as touched:
        touched.entries(race.pk)


def race_under_way(team: Team, runners: int) -> Race:
    event = team.events.create(name="Benchmark")
    return _under_way(event, "Benchmark", simulated_seconds(runners), NOW_SECONDS)


def shorter_distance(race: Race) -> Race:
    """Over the first half of the same course, with a tenth as many runners and a later start."""
    runners = race.runners.count()
    seconds = simulated_seconds(runners // 10)[:, : _POINTS // 2]
    return _under_way(race.event, "Half", seconds, NOW_SECONDS // 2, first_bib=runners + 1)


def _under_way(
    event: Event, name: str, seconds: Floats, now_seconds: int, first_bib: int = 1
) -> Race:
    race = event.races.create(name=name, start=timezone.now() - timedelta(seconds=now_seconds))
    for order in range(1, seconds.shape[1] + 1):
        add_point(race, Point(f"Point {order}", order * LEG_KM, order * _LEG_SECONDS * 1.3), order)
    store_times(race, np.where(seconds <= now_seconds, seconds, np.nan), first_bib)
    return race


def simulated_seconds(runners: int) -> Floats:
    random = np.random.default_rng(0)
    pace = random.normal(0, 0.17, (runners, 1)) + random.normal(0, 0.08, (runners, _POINTS))
    seconds = np.cumsum(_LEG_SECONDS * np.exp(pace), axis=1)
    # Some times are mistyped, stations miss one runner in 50, and one in 50 is not seen again.
    seconds[random.random(seconds.shape) < 0.002] /= 2
    seconds[random.random(seconds.shape) < 0.02] = np.nan
    seconds[::50, _POINTS // 3 :] = np.nan
    return seconds
