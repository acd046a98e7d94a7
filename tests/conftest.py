import subprocess
import sys

import pytest
from filelock import FileLock
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from tests.shared_data import CACHE, SHARED, shared

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever modules are loaded, which the tests' order decides.
providers._get_local_constants = providers.Constants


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
