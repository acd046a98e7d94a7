"""Putting a table of times straight into a race, without the sightings that an import keeps."""

import numpy as np

from ml.forecast.race import Floats
from webapp.changes import timing_changed
from webapp.races.bulk import insert_rows
from webapp.races.models import Race, Runner, Split


def store_times(race: Race, in_seconds: Floats) -> None:
    """A runner for each row, with bibs from 1. The race has a point for each column."""
    bibs = range(1, len(in_seconds) + 1)
    runners = Runner.objects.bulk_create(
        Runner(race=race, bib=str(bib), name=f"Runner {bib}") for bib in bibs
    )
    points = list(race.points.all())
    splits = [
        (runners[row].pk, points[column].pk, float(in_seconds[row, column]), 0, False)
        for row, column in np.argwhere(~np.isnan(in_seconds)).tolist()
    ]
    insert_rows(Split, ["runner_id", "point_id", "in_seconds", "doubt", "confirmed"], splits)
    timing_changed(race)
