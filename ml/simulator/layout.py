"""Where the trail runs in front of a camera, and what stands beside it."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

View = Literal["oblique", "side-on", "head-on"]
Spot = tuple[float, float]  # x and z in metres


class _Plan(NamedTuple):
    """A layout for a trail that leaves on the right."""

    heading_degrees: tuple[float, float]
    end_m: Spot
    signpost_m: Spot
    marshal_m: Spot
    floodlight_m: Spot


_PLANS: dict[View, _Plan] = {
    "oblique": _Plan((147, 152), (1.35, 6.1), (-0.25, 6.3), (1.9, 14.0), (-1.0, 1.0)),
    "side-on": _Plan((96, 104), (3.0, 10.0), (-0.9, 7.5), (0.6, 15.5), (2.0, 3.0)),
    "head-on": _Plan((174, 177), (0.8, 6.1), (2.1, 7.5), (-2.7, 13.0), (-1.5, 1.0)),
}
VIEWS = tuple(_PLANS)


@dataclass(frozen=True)
class Trail:
    """A straight line that leaves the picture at one side."""

    side: int  # 1 leaves on the right, -1 on the left
    heading: float  # radians from facing away from the camera
    end_m: Spot  # the last spot where a whole runner is in shot

    def position_m(self, along_m: float, across_m: float = 0.0) -> Spot:
        sin, cos = math.sin(self.heading), math.cos(self.heading)
        x_m, z_m = self.end_m
        return x_m + along_m * sin + across_m * cos, z_m + along_m * cos - across_m * sin

    def distance_m(self, x_m: np.ndarray, z_m: np.ndarray) -> np.ndarray:
        x0, z0 = self.end_m
        return np.abs((x_m - x0) * math.cos(self.heading) - (z_m - z0) * math.sin(self.heading))

    def offsets_m(self, spot_m: Spot) -> tuple[float, float]:
        """How far a spot is along the trail and across it."""
        sin, cos = math.sin(self.heading), math.cos(self.heading)
        x_m, z_m = spot_m[0] - self.end_m[0], spot_m[1] - self.end_m[1]
        return x_m * sin + z_m * cos, x_m * cos - z_m * sin


@dataclass(frozen=True)
class Layout:
    trail: Trail
    signpost_m: Spot
    marshal_m: Spot
    floodlight_m: Spot
    bearing: float  # radians east of north, in which the camera looks


def lay_out(rng: np.random.Generator, view: View) -> Layout:
    plan, side = _PLANS[view], int(rng.choice((-1, 1)))

    def near(spot_m: Spot, spread_m: float) -> Spot:
        return side * spot_m[0] + rng.uniform(-spread_m, spread_m), spot_m[1]

    heading = side * math.radians(rng.uniform(*plan.heading_degrees))
    return Layout(
        Trail(side, heading, near(plan.end_m, 0.0)),
        near(plan.signpost_m, 0.1),
        near(plan.marshal_m, 0.4),
        near(plan.floodlight_m, 0.5),
        bearing=rng.uniform(0, 2 * math.pi),
    )
