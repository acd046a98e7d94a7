"""Reading and importing a timing file, beside a script that does each with pandas.

The script is told the file's layout and checks nothing. It fills the same tables with the same
bulk writer, but compares nothing with what is stored, judges no split and cannot be undone.
"""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from django.db import transaction

from benchmarks.support.scratch import databases, measured_apart
from benchmarks.support.timed import peak_memory_mb, timed
from ml.timing import Point, read_timing
from ml.timing.time_cells import format_duration
from webapp.accounts.models import Team
from webapp.races.arrays import race_arrays
from webapp.races.bulk import insert_rows
from webapp.races.course import add_point
from webapp.races.models import Race, Runner, Sighting, Split
from webapp.timing.importing import import_file, preview_file
from webapp.timing.reading import File
from webapp.timing.undo import undo_import

POINTS = 25
RUNNER_COUNTS = (2_500, 25_000)


def run() -> dict[str, Any]:
    return {
        f"{name}, {runners} runners": measured_apart(measure, url, runners)
        for name, url in databases().items()
        for runners in RUNNER_COUNTS
    }


def timing_file(runners: int, seed: int = 0) -> bytes:
    """Elapsed times, of which one in 500 is an hour too early."""
    rng = np.random.default_rng(seed)
    legs = rng.uniform(2000, 4000, (runners, 1)) * rng.lognormal(0, 0.08, (runners, POINTS))
    seconds = np.cumsum(legs, axis=1) + 3600 * (rng.random((runners, POINTS)) > 0.002)
    lines = [",".join(["Bib", "Name", *(f"Hut {number}" for number in range(1, POINTS + 1))])]
    lines += [
        ",".join([str(bib), f"Runner {bib}", *map(format_duration, row)])
        for bib, row in enumerate(seconds.round().tolist(), start=1)
    ]
    return "\n".join(lines).encode()


def measure(runners: int) -> dict[str, Any]:
    event = Team.objects.create(name="Team").events.create(name="Event")
    race, theirs = (event.races.create(name=name) for name in ("Ours", "Theirs"))
    file = File("splits.csv", timing_file(runners))
    seconds = {
        "read": _seconds(lambda: read_timing(file.content)),
        "preview": _seconds(lambda: preview_file(race, file).fingerprint),
        "import": _seconds(lambda: import_file(race, file)),
        "the same file again": _seconds(lambda: import_file(race, file)),
    }
    imported = race_arrays(race).race.in_seconds
    seconds["undo"] = _seconds(lambda: undo_import(race.imports.get()))
    peak_mb = peak_memory_mb()
    baseline = {
        "read": _seconds(lambda: _read_with_pandas(file.content)),
        "import": _seconds(lambda: _import_with_pandas(theirs, file.content)),
    }
    np.testing.assert_array_equal(race_arrays(theirs).race.in_seconds, imported)
    return {"seconds": seconds, "pandas_seconds": baseline, "peak_mb": peak_mb}


def _seconds(work: Callable[[], object]) -> float:
    return timed(work)["seconds"]


def _read_with_pandas(content: bytes) -> pd.DataFrame:
    """A row for each split."""
    wide = pd.read_csv(io.BytesIO(content), dtype=str)
    splits = wide.melt(["Bib", "Name"], var_name="point", value_name="time").dropna()
    return splits.assign(seconds=pd.to_timedelta(splits["time"]).dt.total_seconds())


@transaction.atomic
def _import_with_pandas(race: Race, content: bytes) -> None:
    splits = _read_with_pandas(content)
    points = {
        name: add_point(race, Point(name), order)
        for order, name in enumerate(splits["point"].unique(), start=1)
    }
    entrants = splits[["Bib", "Name"]].drop_duplicates().to_numpy().tolist()
    runners = Runner.objects.bulk_create(Runner(race=race, bib=b, name=n) for b, n in entrants)
    splits["runner_id"] = splits["Bib"].map({runner.bib: runner.pk for runner in runners})
    splits["point_id"] = splits["point"].map({name: p.pk for name, p in points.items()})
    splits["place_id"] = splits["point"].map({name: p.place_id for name, p in points.items()})

    def store(model: Any, **columns: Any) -> None:
        table = splits[["runner_id", "point_id"]].assign(**columns)
        insert_rows(model, list(table), list(table.itertuples(index=False, name=None)))

    given = {"place_id": splits["place_id"], "bib": splits["Bib"], "side": "in", "source": "file"}
    store(Sighting, elapsed_seconds=splits["seconds"], standing=0, point_is_inferred=0, **given)
    stored = Sighting.objects.filter(point__race=race).order_by("pk").values_list("pk", flat=True)
    store(Split, in_seconds=splits["seconds"], in_sighting_id=list(stored), doubt=0, confirmed=0)
