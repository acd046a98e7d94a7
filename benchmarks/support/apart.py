"""Calling a function in a process of its own, on a data folder that is thrown away."""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import django
from django.conf import settings

from benchmarks.support.servers import clean_environment

T = TypeVar("T")


def apart(function: Callable[..., T], *arguments: Any, **variables: str) -> T:
    """Of the user's settings only the weights are kept. `variables` go into the environment."""
    settings.WEIGHTS_DOWNLOAD_DIR.mkdir(exist_ok=True)
    with TemporaryDirectory() as home:
        Path(home, settings.WEIGHTS_DOWNLOAD_DIR.name).symlink_to(settings.WEIGHTS_DOWNLOAD_DIR)
        own = {
            "DJANGO_SETTINGS_MODULE": "webapp.settings",
            "SPLITSIGHT_HOME": home,
            "SPLITSIGHT_MODELS": str(settings.WEIGHTS_SUPPLIED_DIR or ""),
        }
        with ProcessPoolExecutor(1, get_context("spawn"), _set_up, (own | variables,)) as process:
            return process.submit(function, *arguments).result()


def _set_up(variables: dict[str, str]) -> None:
    environment = clean_environment(**variables)
    os.environ.clear()
    os.environ.update(environment)
    django.setup()
