"""Other people's data, which lies beside the checkout and never in it."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
# Kept between runs, since weights are slow to fetch.
CACHE = ROOT / ".venv" / "test-cache"


def shared(relative_path):
    """The path of a file in ../shared. Skips the calling test, by name, if it is not there."""
    path = SHARED / relative_path
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative_path}")
    return path
