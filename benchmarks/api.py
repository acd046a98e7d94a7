"""A page of each API list, and the bulk writes, in a race of 2,500 runners and 25 points."""

from collections.abc import Callable
from functools import partial
from statistics import median
from time import process_time
from timeit import repeat
from typing import Any

from django.db import transaction
from django.test import Client
from django.test.utils import setup_databases, teardown_databases

from benchmarks.board import measured
from benchmarks.support.stored_race import race_under_way
from ml import gait
from webapp.accounts.models import Role, Team
from webapp.analysis.models import Analysis, Embedding, Prediction, Recipe
from webapp.api.fields import MAX_BULK_ROWS
from webapp.api.keys import create_key
from webapp.api.urls import OF_A_RACE
from webapp.board.models import renew_stamp
from webapp.footage.models import Clip, Recording, Track
from webapp.jobs.models import Job
from webapp.races.models import Race, Sighting, Split

_FILMED_POINTS = 3


def _film(race: Race) -> None:
    """Rows as the video work would leave them, for every runner at the first points."""
    recipe = Recipe.objects.create(fingerprint="bench", settings={})
    model = race.fitted_models.create(version=1, recipe=recipe, point_ids=[], library_versions={})
    Analysis.objects.create(race=race, recipe=recipe, model=model)
    filmed = Split.objects.filter(point__in=race.points.all()[:_FILMED_POINTS])
    splits = list(filmed.select_related("runner", "point"))
    recordings = Recording.objects.bulk_create(
        Recording(event=race.event, name=f"{s.point}/{s.runner.bib}.mp4", sha256=s.pk, size_bytes=1)
        for s in splits
    )
    tracks = Track.objects.bulk_create(
        Track(recording=each, start_frame=0, interest=1) for each in recordings
    )
    clips = Clip.objects.bulk_create(
        Clip(
            race=race,
            recording=t.recording,
            track=t,
            bib=s.runner.bib,
            runner=s.runner,
            point=s.point,
        )
        for t, s in zip(tracks, splits, strict=True)
    )
    Embedding.objects.bulk_create(Embedding(clip=c, recipe=recipe, context="sb") for c in clips)
    times = {"crt_seconds": 2, "low_seconds": 1, "high_seconds": 3, "gait": [1.0] * gait.MAP}
    Prediction.objects.bulk_create(
        Prediction(model=model, clip=clip, is_out_of_fold=True, **times) for clip in clips
    )
    done = {"kind": "embed", "status": Job.Status.DONE, "priority": 0, "due_at": race.start}
    Job.objects.bulk_create(Job(race=race, clip=clip, key=str(clip.pk), **done) for clip in clips)


def _sight(race: Race) -> None:
    """The sighting that each split would have come from."""
    splits = Split.objects.filter(point__race=race)
    rows = splits.values_list("runner", "point", "point__place", "in_seconds")
    Sighting.objects.bulk_create(
        Sighting(runner_id=runner, point_id=point, place_id=place, elapsed_seconds=seconds)
        for runner, point, place, seconds in rows
    )


def _cpu_ms(write: Callable[[], None]) -> int:
    return round(1000 * median(repeat(write, timer=process_time, number=1, repeat=3)))


def run() -> dict[str, Any]:
    databases = setup_databases(verbosity=0, interactive=False, serialized_aliases=set())
    try:
        team = Team.objects.create()
        _film(race := race_under_way(team, 2_500))
        _sight(race)
        secret = create_key(team, "Benchmark", Role.EDITOR)[1]
        client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {secret}"})

        def ask(name: str) -> None:
            assert client.get(f"/api/v1/races/{race.pk}/{name}/").status_code == 200

        def after_a_change() -> None:
            renew_stamp(race)
            ask("forecasts")

        def post_in_bulk(name: str, rows: list[dict[str, Any]]) -> None:
            with transaction.atomic():
                path = f"/api/v1/races/{race.pk}/{name}/bulk/"
                assert client.post(path, {name: rows}, "application/json").status_code < 300
                transaction.set_rollback(True)

        finish, runners = race.points.latest("order"), race.runners.all()[:MAX_BULK_ROWS]
        bulks: dict[str, list[dict[str, Any]]] = {
            "sightings": [
                {"place": finish.place_id, "bib": r.bib, "elapsed_seconds": 125_000}
                for r in runners
            ],
            "splits": [
                {"point": finish.pk, "runner": r.pk, "in_seconds": 125_000} for r in runners
            ],
        }
        lists = [name for name, resource in OF_A_RACE.items() if hasattr(resource, "list")]
        figures = {name: measured(partial(ask, name)) for name in lists}
        figures["forecasts, after a change"] = measured(after_a_change)
        for name, rows in bulks.items():
            for count in (1, len(rows)):
                posting = partial(post_in_bulk, name, rows[:count])
                figures[f"posting {count} of {name}"] = {"cpu_ms": _cpu_ms(posting)}
        return figures
    finally:
        teardown_databases(databases, verbosity=0)
