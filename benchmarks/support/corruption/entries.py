"""Handing one file to Splitsight as its users do. Each returns a refusal, or "" for a result.

Anything else raises.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any
from unittest.mock import patch

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.shortcuts import render

from benchmarks.support.corruption.samples import BrightDetector, mean_colour
from ml.encoders.pipeline import Pipeline
from ml.encoders.recipe import Recipe
from tests.formats.summary import visitor
from tests.site.archive.corruptions import outcome
from tests.site.support import run_jobs, url
from tests.site.timing.steps import Preview
from webapp.accounts.models import Team
from webapp.footage.intake import take_in
from webapp.jobs.models import Job
from webapp.races.models import Race
from workers import runner
from workers.tasks import weights


def _race() -> Race:
    event = Team.objects.create(name="Team").events.create(name="Event")
    return event.races.create(name="Race", start=datetime(2024, 3, 1, tzinfo=UTC))


@contextmanager
def _without_networks() -> Iterator[None]:
    """They see only decoded frames, and would take nearly all of the time."""
    recipe = Recipe("inflated-resnet18", "dis", "d" * 64, "r" * 64, None, "mean colour", version=1)
    stream: Any = mean_colour
    pipeline = Pipeline(recipe, BrightDetector(), BrightDetector(), stream, None)
    with patch.multiple(
        weights, obtain_recipe=lambda *_, **__: recipe, load_pipeline=lambda *_, **__: pipeline
    ):
        yield


def video(name: str, content: bytes, is_raw: bool) -> str:
    race, path = _race(), settings.HOME_DIR / name
    path.write_bytes(content)
    take_in(race, name, path, is_raw)
    with _without_networks(), patch.object(runner.logger, "error") as logged:
        run_jobs("video")
    if logged.called:
        raise logged.call_args.kwargs["exc_info"]
    failed = race.jobs.filter(status=Job.Status.FAILED).first()
    return failed.reason if failed else ""


def timing_file(name: str, content: bytes) -> str:
    """Through the preview page, and then its button."""
    race = _race()
    preview = Preview(client := visitor(race), race, content, name)
    form = preview.fields | {"file": SimpleUploadedFile(name, content)}
    with patch("webapp.pages.timing.upload.render", wraps=render) as page:
        response = client.post(url("import_timing", race), form)
    assert response.status_code == 200, response.status_code
    if not page.called:
        return ""
    shown = page.call_args.args[2]
    return shown.get("error") or shown["preview"].reading.questions[0].sentence


def archive(seed: int) -> str:
    """It does its own harm, and checks that a refusal leaves nothing and that a result works."""
    return "" if outcome(seed, settings.HOME_DIR / "race.zip") == "imported" else "refused whole"
