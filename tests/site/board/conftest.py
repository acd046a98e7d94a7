"""A seeded field of 200 at eight points, stored as far as a test wants it run."""

from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from benchmarks.support.stored_race import store_times
from ml.timing.model import Point
from tests.ml.forecast.races import HOUR, KM, simulated_seconds
from webapp.races.course import add_point
from webapp.races.models import Split


@pytest.fixture
def times():
    """Bib 1 runs near the middle of the field."""
    seconds = simulated_seconds()
    seconds[0] = np.median(seconds, axis=0)
    return seconds


@pytest.fixture
def make_race(bare_race):
    """With `hours_in` the race is under way now; without, it was run long ago."""

    def make(seconds, hours_in=None, cutoff_hours=None, name="Ultra", cutoff_at=7, km=KM, **of):
        """`of` may give the race's `event` and, unless it is under way, its `start`."""
        start = of.get("start", bare_race.start)
        if hours_in is not None:
            start = timezone.now() - timedelta(hours=hours_in)
            seconds = np.where(seconds <= hours_in * HOUR, seconds, np.nan)
        events = bare_race.event.team.events
        event = of.get("event") or events.create(name=name, time_zone="Europe/Madrid")
        race = event.races.create(name=name, start=start)
        for order, distance in enumerate(km, start=1):
            cutoff = cutoff_hours * HOUR if cutoff_hours and order == cutoff_at + 1 else None
            add_point(race, Point(f"Point {order}", distance, cutoff), order)
        store_times(race, seconds)
        # Bib 1 is the one that tests edit, which derives its splits again from its sightings.
        for split in Split.objects.filter(runner__race=race, runner__bib="1"):
            split.runner.sightings.create(
                place=split.point.place,
                point=split.point,
                bib="1",
                source="file",
                elapsed_seconds=split.in_seconds,
            )
        return race

    return make
