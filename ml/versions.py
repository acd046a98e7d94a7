from functools import cache
from importlib.metadata import version

from ml import __version__

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "torch")


@cache
def _installed() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def library_versions() -> dict[str, str]:
    """Of what computes a result, to be stored with it."""
    return _installed() | {"splitsight": __version__}
