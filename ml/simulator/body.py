"""What a person looks like: build and clothing, as a mesh of coloured quads on the skeleton."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ml.simulator.gait import BONES_PER_SIDE, Bone

Colour = tuple[int, int, int]  # RGB

SKINS = ((236, 190, 160), (222, 168, 132), (198, 142, 104), (160, 108, 76), (118, 80, 58))
HAIRS = ((38, 30, 26), (72, 48, 32), (126, 88, 48), (186, 150, 92), (150, 148, 146))
BRIGHTS = (
    (214, 48, 44), (240, 122, 32), (36, 104, 204), (28, 164, 186), (232, 232, 228),
    (222, 72, 140), (112, 70, 180), (34, 150, 104), (244, 200, 52), (110, 170, 230),
)  # fmt: skip
DARKS = ((34, 34, 40), (32, 44, 84), (66, 68, 76), (84, 34, 40), (30, 62, 70))
HIGH_VISIBILITY = (222, 240, 48)


@dataclass(frozen=True)
class Look:
    height_m: float
    girth: float  # 1 is an average build
    skin: Colour
    hair: Colour
    shirt: Colour
    sleeves: Colour
    shorts: Colour
    socks: Colour
    shoes: Colour
    pack: Colour | None
    cap: Colour | None
    long_sleeves: bool
    long_legs: bool


class Part(IntEnum):
    """Parts do not pass through each other, so they can be painted one after another."""

    TRUNK = 0
    HEAD = 1
    FIRST_LEG = 2
    FIRST_ARM = 3
    SECOND_LEG = 4
    SECOND_ARM = 5
    PACK = 6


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


def runner_look(rng: np.random.Generator) -> Look:
    def pick(colours: tuple[Colour, ...]) -> Colour:
        return colours[rng.integers(len(colours))]

    shirt = pick(BRIGHTS)
    return Look(
        height_m=rng.uniform(1.58, 1.9),
        girth=rng.uniform(0.92, 1.16),
        skin=pick(SKINS),
        hair=pick(HAIRS),
        shirt=shirt,
        sleeves=shirt if rng.random() < 0.75 else pick(DARKS),
        shorts=pick(DARKS),
        socks=pick(DARKS + BRIGHTS[3:5]),
        shoes=pick(BRIGHTS),
        pack=pick(DARKS) if rng.random() < 0.7 else None,
        cap=pick(BRIGHTS) if rng.random() < 0.5 else None,
        long_sleeves=rng.random() < 0.25,
        long_legs=rng.random() < 0.2,
    )


def marshal_look(rng: np.random.Generator) -> Look:
    look = runner_look(rng)
    return replace(
        look,
        girth=look.girth + 0.1,
        shirt=HIGH_VISIBILITY,
        sleeves=look.shorts,
        socks=look.shorts,
        shoes=DARKS[2],
        pack=None,
        long_sleeves=True,
        long_legs=True,
    )


@lru_cache(maxsize=32)
def build_mesh(look: Look) -> Mesh:
    tubes = [_trunk(look), *_head(look)]
    for side in (0, 1):
        tubes += _limbs(look, side)
    if look.pack:
        tubes.append(_pack(look.pack, look.girth))
    starts = np.cumsum([0] + [len(tube.vertices) for tube in tubes])
    tubes = [t._replace(quads=t.quads + start) for t, start in zip(tubes, starts, strict=False)]
    mesh = Mesh(*(np.concatenate(arrays) for arrays in zip(*tubes, strict=True)))
    # Uneven tones read as folds. Detectors miss figures of flat colour.
    folds = np.random.default_rng(0).normal(1.0, 0.035, (len(mesh.quads), 1))
    return mesh._replace(colours=mesh.colours * folds)


def _tube(part: int, rings: list[Ring], sides: int, girth: float = 1.0) -> Mesh:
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


def _paint(
    tube: Mesh, sides: int, bands: slice, around: range, colour: np.ndarray | Colour
) -> None:
    """Colour some quads, counted from the front, and their mirror images."""
    grid = tube.colours.reshape(-1, sides, 3)
    for column in around:
        grid[bands, column] = grid[bands, -1 - column] = colour


def _trunk(look: Look) -> Mesh:
    rings = [
        Ring(Bone.CHEST, 0.322, 0.028, 0.028, look.shirt),
        Ring(Bone.CHEST, 0.305, 0.078, 0.042, look.shirt),
        Ring(Bone.CHEST, 0.280, 0.108, 0.056, look.shirt),
        Ring(Bone.CHEST, 0.225, 0.100, 0.068, look.shirt, 0.003),
        Ring(Bone.CHEST, 0.165, 0.091, 0.064, look.shirt, 0.002),
        Ring(Bone.CHEST, 0.100, 0.083, 0.058, look.shirt),
        Ring(Bone.PELVIS, 0.030, 0.092, 0.063, look.shorts),
        Ring(Bone.PELVIS, -0.015, 0.092, 0.062, look.shorts, -0.004),
        Ring(Bone.PELVIS, -0.055, 0.040, 0.030, look.shorts),
    ]
    tube = _tube(Part.TRUNK, rings, 20, look.girth)
    if look.pack:
        _paint(tube, 20, slice(1, 4), range(2, 3), look.pack)
        _paint(tube, 20, slice(3, 4), range(3, 10), look.pack)
    return tube


def _pack(colour: Colour, girth: float) -> Mesh:
    sections = ((0.30, 0.02, 0.01), (0.28, 0.06, 0.035), (0.17, 0.068, 0.045), (0.12, 0.04, 0.01))
    rings = [Ring(Bone.CHEST, y, width, depth, colour, -0.07) for y, width, depth in sections]
    return _tube(Part.PACK, rings, 8, girth)


def _head(look: Look) -> list[Mesh]:
    crown = look.cap or look.hair
    rings = [
        Ring(Bone.HEAD, 0.166, 0.004, 0.004, crown, 0.006),
        Ring(Bone.HEAD, 0.158, 0.030, 0.036, crown, 0.006),
        Ring(Bone.HEAD, 0.141, 0.046, 0.054, crown, 0.007),
        Ring(Bone.HEAD, 0.122, 0.049, 0.058, look.skin, 0.008),  # forehead
        Ring(Bone.HEAD, 0.103, 0.048, 0.057, look.skin, 0.008),  # eyes
        Ring(Bone.HEAD, 0.091, 0.047, 0.055, look.skin, 0.008),
        Ring(Bone.HEAD, 0.066, 0.042, 0.053, look.skin, 0.012),  # mouth
        Ring(Bone.HEAD, 0.058, 0.039, 0.049, look.skin, 0.013),
        Ring(Bone.HEAD, 0.039, 0.030, 0.041, look.skin, 0.016),
        Ring(Bone.HEAD, 0.030, 0.027, 0.028, look.skin),
        Ring(Bone.HEAD, 0.004, 0.029, 0.029, look.skin),
    ]
    head = _tube(Part.HEAD, rings, 20)
    skin = np.array(look.skin)
    _paint(head, 20, slice(3, 5), range(4, 10), look.hair)
    _paint(head, 20, slice(5, 7), range(6, 10), look.hair)
    _paint(head, 20, slice(4, 5), range(1, 2), skin * 0.3)
    _paint(head, 20, slice(4, 5), range(2, 3), skin * 0.7)
    _paint(head, 20, slice(6, 7), range(1), skin * (0.7, 0.48, 0.5))
    nose = [
        Ring(Bone.HEAD, 0.100, 0.002, 0.002, look.skin, 0.063),
        Ring(Bone.HEAD, 0.078, 0.009, 0.011, look.skin, 0.065),
        Ring(Bone.HEAD, 0.073, 0.002, 0.002, look.skin, 0.063),
    ]
    tubes = [head, _tube(Part.HEAD, nose, 4)]
    if look.cap:
        peak = [
            Ring(Bone.HEAD, 0.134, 0.034, 0.012, look.cap, 0.046),
            Ring(Bone.HEAD, 0.119, 0.042, 0.034, look.cap, 0.066),
            Ring(Bone.HEAD, 0.116, 0.030, 0.010, look.cap, 0.046),
        ]
        tubes.append(_tube(Part.HEAD, peak, 8))
    return tubes


def _limbs(look: Look, side: int) -> list[Mesh]:
    thigh, knee, shin, foot, upper_arm, elbow, forearm = (
        bone + side * BONES_PER_SIDE for bone in range(Bone.THIGH, len(Bone))
    )
    leg_colour = look.shorts if look.long_legs else look.skin
    arm_colour = look.sleeves if look.long_sleeves else look.skin
    leg = [
        Ring(thigh, 0.035, 0.025, 0.030, look.shorts),
        Ring(thigh, -0.020, 0.049, 0.056, look.shorts),
        Ring(thigh, -0.135, 0.047, 0.052, look.shorts),
        Ring(thigh, -0.140, 0.041, 0.046, leg_colour),
        Ring(thigh, -0.210, 0.032, 0.035, leg_colour),
        Ring(knee, 0.000, 0.029, 0.033, leg_colour),
        Ring(shin, -0.030, 0.028, 0.030, leg_colour),
        Ring(shin, -0.085, 0.032, 0.036, leg_colour, -0.006),
        Ring(shin, -0.175, 0.021, 0.023, look.socks, -0.002),
        Ring(shin, -0.245, 0.018, 0.020, look.socks),
    ]
    shoe = [
        Ring(foot, 0.036, 0.004, 0.004, look.shoes, -0.018),
        Ring(foot, 0.028, 0.021, 0.023, look.shoes, -0.016),
        Ring(foot, -0.020, 0.025, 0.028, look.shoes, -0.012),
        Ring(foot, -0.090, 0.027, 0.015, look.shoes, -0.025),
        Ring(foot, -0.118, 0.006, 0.005, look.shoes, -0.027),
    ]
    arm = [
        Ring(upper_arm, 0.026, 0.006, 0.008, look.sleeves),
        Ring(upper_arm, 0.008, 0.027, 0.030, look.sleeves),
        Ring(upper_arm, -0.040, 0.031, 0.034, look.sleeves),
        Ring(upper_arm, -0.085, 0.028, 0.030, arm_colour),
        Ring(elbow, 0.000, 0.022, 0.025, arm_colour),
        Ring(forearm, -0.045, 0.023, 0.024, arm_colour),
        Ring(forearm, -0.140, 0.014, 0.015, look.skin),
        Ring(forearm, -0.175, 0.020, 0.025, look.skin),
        Ring(forearm, -0.205, 0.008, 0.011, look.skin),
    ]
    leg_part, arm_part = Part.FIRST_LEG + 2 * side, Part.FIRST_ARM + 2 * side
    shoe_tube = _tube(leg_part, shoe, 8)
    _paint(shoe_tube, 8, slice(None), range(3, 4), (214, 212, 204))  # the sole
    return [_tube(leg_part, leg, 10, look.girth), shoe_tube, _tube(arm_part, arm, 8, look.girth)]
