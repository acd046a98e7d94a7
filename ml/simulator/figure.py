"""Drawing one person: the mesh is posed, lit, and painted from far to near."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ml.simulator.body import build_mesh
from ml.simulator.camera import FOCAL_PX, HEIGHT_PX, LENS_HEIGHT_M, WIDTH_PX, Aim, project
from ml.simulator.light import Illumination
from ml.simulator.look import Look
from ml.simulator.mesh import Mesh, Part
from ml.simulator.pose import BONES_PER_SIDE, Bone
from ml.simulator.sprite import OVERSAMPLE, Sprite, develop

SUBPIXEL_BITS = 4
MARGIN_PX = 4
BIB_SIZE_PX = (96, 64)
# Clockwise from the top left as a viewer sees it, in body heights on the chest or the pelvis.
# They are about 24 and 18 cm wide.
CHEST_BIB = np.array(
    [(0.07, 0.2, 0.07), (-0.07, 0.2, 0.07), (-0.07, 0.1, 0.066), (0.07, 0.1, 0.066)]
)
WAIST_BIB = np.array(
    [(0.052, 0.05, 0.066), (-0.052, 0.046, 0.066), (-0.05, -0.028, 0.072), (0.052, -0.022, 0.072)]
)
_FOREHEAD = np.array((0.0, 0.125, 0.07))
_GEAR_BONES = (Bone.GROUND, Bone.POLE, Bone.POLE + BONES_PER_SIDE)
_GLARE_M = 0.3


class Figure(NamedTuple):
    """A person placed in the world at one instant."""

    look: Look
    mesh: Mesh
    vertices_m: np.ndarray  # (v, 3)
    bib: str | None
    bib_corners_m: np.ndarray  # (4, 3)
    spot_m: tuple[float, float]  # x and z
    forward: np.ndarray
    forehead_m: np.ndarray
    first_side_is_near: bool


def place_figure(
    look: Look, bib: str | None, pose: np.ndarray, x_m: float, z_m: float, heading: float
) -> Figure:
    """`heading` is in radians: 0 faces away from the camera, and pi / 2 to the right."""
    mesh = build_mesh(look)
    turn = _rotations(np.zeros(1), np.array([heading]))[0]
    axes = look.height_m * turn @ _rotations(pose[:, 3], pose[:, 4])
    origins = look.height_m * pose[:, :3] @ turn.T + (x_m, 0.0, z_m)
    vertices = np.einsum("vij,vj->vi", axes.take(mesh.bones, axis=0), mesh.vertices)
    vertices += origins.take(mesh.bones, axis=0)
    bone, corners = (Bone.PELVIS, WAIST_BIB) if look.bib_at_waist else (Bone.CHEST, CHEST_BIB)
    return Figure(
        look,
        mesh,
        vertices,
        bib,
        (corners * (1, 1, look.girth)) @ axes[bone].T + origins[bone],
        (x_m, z_m),
        turn[:, 2],
        axes[Bone.HEAD] @ _FOREHEAD + origins[Bone.HEAD],
        bool(turn[:, 0] @ (x_m, 0.0, z_m) < 0),
    )


def figure_box(figure: Figure, aim: Aim) -> np.ndarray:
    """Left, top, right and bottom in pixels, without poles or bicycle."""
    return _bounds(project(figure.vertices_m[~np.isin(figure.mesh.bones, _GEAR_BONES)], aim))


def draw_figure(figure: Figure, light: Illumination, aim: Aim) -> Sprite:
    mesh = figure.mesh
    corners = figure.vertices_m.take(mesh.quads.T, axis=0)
    normals = np.cross(corners[2] - corners[0], corners[3] - corners[1])
    normals /= np.sqrt(np.einsum("qi,qi->q", normals, normals))[:, None]
    rays = (corners[0] + corners[2]) / 2 - (0.0, LENS_HEIGHT_M, 0.0)
    distances = np.sqrt(np.einsum("qi,qi->q", rays, rays))
    facing = -np.einsum("qi,qi->q", normals, rays) / distances
    colours = np.full((len(normals), 4), 255.0)
    colours[:, :3] = mesh.colours * light.gains(normals, facing)

    pixels = project(figure.vertices_m, aim)
    canvas, origin = _canvas(pixels, OVERSAMPLE)
    outlines = _fixed_point((pixels - origin) * OVERSAMPLE).take(mesh.quads, axis=0)
    visible = np.flatnonzero(facing > 0)
    far_to_near = visible[np.argsort(-distances[visible])]
    parts = mesh.parts[far_to_near]
    for part in _painting_order(figure.first_side_is_near):
        quads = far_to_near[parts == part]
        for outline, colour in zip(outlines[quads], colours[quads].tolist(), strict=True):
            cv2.fillConvexPoly(canvas, outline, colour, cv2.LINE_8, SUBPIXEL_BITS)
        if part == Part.TRUNK and figure.bib and _squareness(figure) > 0.1:
            card = _bib_card(figure.bib, figure.look.bib_at_waist)
            bib_pixels = (project(figure.bib_corners_m, aim) - origin) * OVERSAMPLE
            _pin_bib(canvas, card, bib_pixels, light.gains(figure.forward[None], np.ones(1))[0])
    return Sprite(develop(canvas), *origin.tolist())


def draw_shadow(figure: Figure, light: Illumination, aim: Aim) -> Sprite:
    towards, darkness = light.shadow()
    ground_m = figure.vertices_m - figure.vertices_m[:, 1:2] * towards / max(towards[1], 0.2)
    # A long shadow may reach behind the lens, where there is nothing to project it on.
    ground_m[:, 1], ground_m[:, 2] = 0.0, np.maximum(ground_m[:, 2], 3.0)
    pixels = np.clip(project(ground_m, aim), -MARGIN_PX, (WIDTH_PX + 8, HEIGHT_PX + 8))
    canvas, origin = _canvas(pixels, 1)
    points = _fixed_point(pixels - origin)
    for part in range(Part.PACK):
        hull = cv2.convexHull(points.take(figure.mesh.quads[figure.mesh.parts == part, 0], axis=0))
        cv2.fillConvexPoly(canvas, hull, (0, 0, 0, 255 * darkness), cv2.LINE_8, SUBPIXEL_BITS)
    return Sprite(cv2.blur(canvas, (5, 3)), *origin.tolist())


def draw_headlamp(figure: Figure, darkness: float, aim: Aim) -> Sprite:
    """A lamp on the forehead and its bloom in the lens, which grows as it points at the camera."""
    bloom = darkness * (0.3 + 0.7 * max(0.0, _squareness(figure)) ** 2)
    radius_px = round(_GLARE_M * FOCAL_PX / figure.forehead_m[2])
    reach = np.hypot(*np.mgrid[-1 : 1 : 2j * radius_px, -1 : 1 : 2j * radius_px])
    core = 1.6 * np.exp(-((reach / (0.07 + 0.09 * bloom)) ** 2))
    glow = np.clip(core + 0.45 * bloom * (1 - reach).clip(0) ** 2, 0, 1)
    left, top = project(figure.forehead_m, aim).astype(int) - radius_px
    return Sprite((glow[..., None] * (245, 250, 255, 255)).astype(np.uint8), left, top)


def _squareness(figure: Figure) -> float:
    """1 when the person faces the lens, and 0 in profile."""
    return float(-figure.forward[::2] @ figure.spot_m / np.hypot(*figure.spot_m))


def _rotations(pitch: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    sin_p, cos_p, sin_y, cos_y = np.sin(pitch), np.cos(pitch), np.sin(yaw), np.cos(yaw)
    rows = [
        [cos_y, -sin_y * sin_p, sin_y * cos_p],
        [0 * pitch, cos_p, sin_p],
        [-sin_y, -cos_y * sin_p, cos_y * cos_p],
    ]
    return np.array(rows).transpose(2, 0, 1)


def _painting_order(first_side_is_near: bool) -> tuple[Part, ...]:
    first = (Part.FIRST_LEG, Part.FIRST_POLE, Part.FIRST_ARM)
    second = (Part.SECOND_LEG, Part.SECOND_POLE, Part.SECOND_ARM)
    (near_leg, *near_arm), (far_leg, *far_arm) = (
        (first, second) if first_side_is_near else (second, first)
    )
    return *far_arm, Part.PACK, far_leg, Part.BICYCLE, near_leg, Part.TRUNK, Part.HEAD, *near_arm


def _bounds(pixels: np.ndarray) -> np.ndarray:
    x, y = pixels.T
    return np.array([x.min(), y.min(), x.max(), y.max()])


def _canvas(pixels: np.ndarray, scale: int) -> tuple[np.ndarray, np.ndarray]:
    """A clear canvas that holds the points, and where its corner lies in the frame."""
    bounds = np.floor(_bounds(pixels)).astype(int)
    width, height = (bounds[2:] - bounds[:2] + 2 * MARGIN_PX) * scale
    return np.zeros((height, width, 4), np.uint8), bounds[:2] - MARGIN_PX


def _fixed_point(pixels: np.ndarray) -> np.ndarray:
    return (pixels * 2**SUBPIXEL_BITS).astype(np.int32)


def _pin_bib(canvas: np.ndarray, card: np.ndarray, corners: np.ndarray, gain: np.ndarray) -> None:
    left, top, width, height = cv2.boundingRect(corners.astype(np.float32))
    # Shrunk first, because a warp alone would drop strokes of the digits.
    card = cv2.resize(card, (width, height), interpolation=cv2.INTER_AREA)
    card = cv2.transform(card, np.diag([*gain, 1.0]))
    source = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    warp = cv2.getPerspectiveTransform(source, (corners - (left, top)).astype(np.float32))
    patch = canvas[top : top + height, left : left + width]
    cv2.warpPerspective(card, warp, patch.shape[1::-1], patch, borderMode=cv2.BORDER_TRANSPARENT)


@lru_cache(maxsize=32)
def _bib_card(bib: str, is_creased: bool) -> np.ndarray:
    width, height = BIB_SIZE_PX
    card = np.full((height, width, 3), 240, np.uint8)
    card[:9] = (200, 52, 44)
    digits = np.zeros((80, 60 * len(bib)), np.uint8)
    cv2.putText(digits, bib, (4, 64), cv2.FONT_HERSHEY_SIMPLEX, 2.0, (255,), 2, cv2.LINE_AA)
    left, top, text_width, text_height = cv2.boundingRect(digits)
    ink = cv2.resize(
        digits[top : top + text_height, left : left + text_width], (width - 14, height - 22)
    )
    card[15:-7, 7:-7] = 240 - 0.92 * ink[..., None]
    if is_creased:
        rows, columns = np.mgrid[:height, :width].astype(np.float32)
        folds = np.sin(0.17 * columns + 0.09 * rows + sum(bib.encode()))
        bent = cv2.remap(
            card, columns, rows + 1.5 * folds, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        card = (bent * (0.86 + 0.12 * folds[..., None])).astype(np.uint8)
    return cv2.cvtColor(card, cv2.COLOR_RGB2RGBA)
