"""Meshes of coloured quads, and the tubes and rods that they are made of."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ml.simulator.look import Colour


class Part(IntEnum):
    """Parts do not pass through each other, so they can be painted one after another."""

    TRUNK = 0
    HEAD = 1
    FIRST_LEG = 2
    FIRST_ARM = 3
    SECOND_LEG = 4
    SECOND_ARM = 5
    PACK = 6
    FIRST_POLE = 7
    SECOND_POLE = 8
    BICYCLE = 9


class Mesh(NamedTuple):
    vertices: np.ndarray  # (v, 3), in body heights from the origin of each one's bone
    bones: np.ndarray  # (v,)
    quads: np.ndarray  # (q, 4) indices of vertices
    colours: np.ndarray  # (q, 3)
    parts: np.ndarray  # (q,)


class Ring(NamedTuple):
    """A cross-section of a tube. Its colour holds down to the next ring."""

    bone: int
    y: float
    half_width: float
    half_depth: float
    colour: Colour
    z: float = 0.0


def joined(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    moved = [m._replace(quads=m.quads + start) for m, start in zip(meshes, starts, strict=False)]
    return Mesh(*(np.concatenate(arrays) for arrays in zip(*moved, strict=True)))


def rod(
    part: int, bone: int, start: ArrayLike, end: ArrayLike, radius: float, colour: Colour
) -> Mesh:
    """A thin straight tube between two spots on one bone."""
    axis = np.subtract(start, end)
    length = float(np.linalg.norm(axis))
    upright = tube_of(part, [Ring(bone, y, radius, radius, colour) for y in (length, 0.0)], 4)
    up = axis / length
    sideways = np.cross(up, (0.6, 0.0, 0.8))
    sideways /= np.linalg.norm(sideways)
    turned = upright.vertices @ np.array([sideways, up, np.cross(sideways, up)])
    return upright._replace(vertices=turned + np.asarray(end))


def tube_of(part: int, rings: list[Ring], sides: int, girth: float = 1.0) -> Mesh:
    """Join rings, top to bottom. Each band's quads start at the front and go round."""
    angles = np.arange(sides) * 2 * np.pi / sides
    sizes = np.array([(ring.y, ring.half_width, ring.half_depth, ring.z) for ring in rings])
    y, half_width, half_depth, z = sizes.T[:, :, None]
    x = girth * half_width * np.sin(angles)
    vertices = np.stack([x, y + 0 * x, z + girth * half_depth * np.cos(angles)], axis=-1)
    index = np.arange(x.size).reshape(x.shape)
    beside = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], index[1:], beside[1:], beside[:-1]], axis=-1).reshape(-1, 4)
    return Mesh(
        vertices.reshape(-1, 3),
        np.repeat([ring.bone for ring in rings], sides),
        quads,
        np.repeat([ring.colour for ring in rings[:-1]], sides, axis=0).astype(float),
        np.full(len(quads), part),
    )


def paint(tube: Mesh, sides: int, bands: slice, around: range, colour: np.ndarray | Colour) -> None:
    """Colour some quads, counted from the front, and their mirror images."""
    grid = tube.colours.reshape(-1, sides, 3)
    for column in around:
        grid[bands, column] = grid[bands, -1 - column] = colour
