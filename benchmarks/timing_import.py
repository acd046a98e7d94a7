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
NEW_TIMES = 50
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
    content = timing_file(runners)
    # The reader loads its libraries at the first file.
    read_timing(timing_file(10))
    seconds = {"read": _seconds(lambda: read_timing(content))}
    first = _previewed_and_imported(race, _without_the_last_times(content))
    again = _previewed_and_imported(race, content)
    assert race.imports.latest("pk").sightings.count() == NEW_TIMES
    seconds |= first | {f"{step} with {NEW_TIMES} new times": again[step] for step in again}
    imported = race_arrays(race).race.in_seconds
    undo_import(race.imports.latest("pk"))
    seconds["undo"] = _seconds(lambda: undo_import(race.imports.get()))
    peak_mb = peak_memory_mb()
    baseline = {
        "read": _seconds(lambda: _read_with_pandas(content)),
        "import": _seconds(lambda: _import_with_pandas(theirs, content)),
    }
    np.testing.assert_array_equal(race_arrays(theirs).race.in_seconds, imported)
    return {
        "seconds": seconds,
        "again_over_first": round(sum(again.values()) / sum(first.values()), 3),
        "pandas_seconds": baseline,
        "peak_mb": peak_mb,
    }


def _without_the_last_times(content: bytes) -> bytes:
    """The timer's export of a few minutes before."""
    header, *rows = content.split(b"\n")
    for index in np.linspace(0, len(rows) - 1, NEW_TIMES, dtype=int):
        rows[index] = rows[index].rpartition(b",")[0] + b","
    return b"\n".join([header, *rows])


def _previewed_and_imported(race: Race, content: bytes) -> dict[str, float]:
    """As the page does it. The import goes on from the preview's reading of the file."""
    file, seen = File("splits.csv", content), []
    return {
        "preview": _seconds(lambda: seen.append(preview_file(race, file).fingerprint)),
        "import": _seconds(lambda: import_file(race, file, fingerprint=seen[0])),
    }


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
