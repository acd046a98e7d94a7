import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from django.db import connection
from filelock import FileLock
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from tests.live.databases import empty_sqlite
from tests.shared_data import CACHE, SHARED, shared

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever modules are loaded, which the tests' order decides.
providers._get_local_constants = providers.Constants


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Django's database in memory starts as a copy of a migrated one, and needs no migrating."""
    name = "file:tests?mode=memory&cache=shared"
    with closing(sqlite3.connect(name, uri=True)) as in_memory:
        if connection.vendor == "sqlite":
            connection.settings_dict["TEST"]["NAME"] = name
            with closing(sqlite3.connect(f"file:{empty_sqlite()}?immutable=1", uri=True)) as made:
                made.backup(in_memory)
        yield


@pytest.fixture(scope="session")
def paper_models():
    """A models folder with real YOLOX and RGB I3D weights."""
    folder = CACHE / "models"
    stage = shared("models/stage")
    with FileLock(CACHE / "models.lock"):
        # It comes last. Staging again would rewrite the detector under another process's tests.
        if not (folder / "rgb_imagenet.pt").exists():
            subprocess.run([sys.executable, stage, folder], check=True)
    return folder


@pytest.fixture(scope="session")
def quickest_weights(request):
    """Variables for a site whose weights do not matter. The hub's detector is much the slower."""
    if not (SHARED / "models/stage").exists():
        return {"SPLITSIGHT_WEIGHTS": "hub"}
    folder = request.getfixturevalue("paper_models")
    return {"SPLITSIGHT_WEIGHTS": "paper", "SPLITSIGHT_MODELS": str(folder)}


@pytest.fixture(scope="session")
def weights_downloads():
    """Where the hub weights are downloaded to."""
    return CACHE / "weights"
