"""A person and their gear, as a mesh on the skeleton."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from ml.simulator.look import DARKS, Colour, Look
from ml.simulator.mesh import Mesh, Part, Ring, joined, paint, rod, tube_of
from ml.simulator.pose import BONES_PER_SIDE, CRANK, POLE_LENGTH, Bone

_ALLOY = (150, 152, 158)
_WHEEL_RADIUS = 0.2


@lru_cache(maxsize=32)
def build_mesh(look: Look) -> Mesh:
    tubes = [_trunk(look), *_head(look)]
    for side in (0, 1):
        tubes += _limbs(look, side)
        if look.poles:
            tubes.append(_pole(side))
    if look.pack:
        tubes.append(_pack(look.pack, look.girth))
    if look.bicycle:
        tubes += _bicycle(look.bicycle)
    mesh = joined(tubes)
    # Uneven tones read as folds. Detectors miss figures of flat colour.
    folds = np.random.default_rng(0).normal(0.0, 1.0, (len(mesh.quads), 1))
    return mesh._replace(colours=np.abs(mesh.colours * (1 + 0.025 * folds) + 2.5 * folds))


def _pole(side: int) -> Mesh:
    bone = Bone.POLE + side * BONES_PER_SIDE
    return rod(Part.FIRST_POLE + side, bone, (0, 0.03, 0), (0, -POLE_LENGTH, 0), 0.004, _ALLOY)


def _bicycle(colour: Colour) -> list[Mesh]:
    rear, front = (0, _WHEEL_RADIUS, -0.16), (0, _WHEEL_RADIUS, 0.48)
    crank, saddle, stem = (0, *CRANK), (0, 0.52, 0), (0, 0.6, 0.36)
    frame = ((rear, crank), (rear, saddle), (crank, saddle), (crank, stem), (saddle, stem))
    rods = [
        rod(Part.BICYCLE, Bone.GROUND, start, end, 0.012, colour)
        for start, end in (*frame, (stem, front))
    ]
    rods.append(rod(Part.BICYCLE, Bone.GROUND, (-0.18, 0.6, 0.36), (0.18, 0.6, 0.36), 0.01, _ALLOY))
    angles = np.linspace(0, 2 * np.pi, 15)
    rim = _WHEEL_RADIUS * np.stack([0 * angles, np.sin(angles), np.cos(angles)], axis=1)
    for hub in (rear, front):
        rods += [
            rod(Part.BICYCLE, Bone.GROUND, a, b, 0.016, DARKS[0]) for a, b in pairwise(rim + hub)
        ]
    return rods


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
    tube = tube_of(Part.TRUNK, rings, 20, look.girth)
    if look.pack:
        paint(tube, 20, slice(1, 4), range(2, 3), look.pack)
        paint(tube, 20, slice(3, 4), range(3, 10), look.pack)
    return tube


def _pack(colour: Colour, girth: float) -> Mesh:
    sections = ((0.30, 0.02, 0.01), (0.28, 0.06, 0.035), (0.17, 0.068, 0.045), (0.12, 0.04, 0.01))
    rings = [Ring(Bone.CHEST, y, width, depth, colour, -0.07) for y, width, depth in sections]
    return tube_of(Part.PACK, rings, 8, girth)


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
    head = tube_of(Part.HEAD, rings, 20)
    skin = np.array(look.skin)
    paint(head, 20, slice(3, 5), range(4, 10), look.hair)
    paint(head, 20, slice(5, 7), range(6, 10), look.hair)
    paint(head, 20, slice(4, 5), range(1, 2), skin * 0.3)
    paint(head, 20, slice(4, 5), range(2, 3), skin * 0.7)
    paint(head, 20, slice(6, 7), range(1), skin * (0.7, 0.48, 0.5))
    nose = [
        Ring(Bone.HEAD, 0.100, 0.002, 0.002, look.skin, 0.063),
        Ring(Bone.HEAD, 0.078, 0.009, 0.011, look.skin, 0.065),
        Ring(Bone.HEAD, 0.073, 0.002, 0.002, look.skin, 0.063),
    ]
    tubes = [head, tube_of(Part.HEAD, nose, 4)]
    if look.cap:
        peak = [
            Ring(Bone.HEAD, 0.134, 0.034, 0.012, look.cap, 0.046),
            Ring(Bone.HEAD, 0.119, 0.042, 0.034, look.cap, 0.066),
            Ring(Bone.HEAD, 0.116, 0.030, 0.010, look.cap, 0.046),
        ]
        tubes.append(tube_of(Part.HEAD, peak, 8))
    return tubes


def _limbs(look: Look, side: int) -> list[Mesh]:
    thigh, knee, shin, foot, upper_arm, elbow, forearm = (
        bone + side * BONES_PER_SIDE for bone in range(Bone.THIGH, Bone.POLE)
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
    shoe_tube = tube_of(leg_part, shoe, 8)
    paint(shoe_tube, 8, slice(None), range(3, 4), (214, 212, 204))  # the sole
    return [
        tube_of(leg_part, leg, 10, look.girth),
        shoe_tube,
        tube_of(arm_part, arm, 8, look.girth),
    ]
