"""A table that says who the runner is in each video."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """A frame from 1, and a box in the upright source's own pixels, as `track` writes them."""

    frame: int
    left: float
    top: float
    width: float
    height: float
