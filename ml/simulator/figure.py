"""Drawing one person: the mesh is posed, lit, and painted from far to near."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ml.simulator.body import Look, Mesh, Part, build_mesh
from ml.simulator.camera import LENS_HEIGHT_M, project
from ml.simulator.gait import Bone
from ml.simulator.light import Light
from ml.simulator.sprite import OVERSAMPLE, Sprite, develop

SUBPIXEL_BITS = 4
MARGIN_PX = 4
BIB_SIZE_PX = (96, 64)
# Clockwise from the top left as a viewer sees it, on the chest bone, in body heights.
BIB_CORNERS = np.array(
    [(0.08, 0.2, 0.07), (-0.08, 0.2, 0.07), (-0.08, 0.09, 0.066), (0.08, 0.09, 0.066)]
)


class Figure(NamedTuple):
    """A person placed in the world at one instant."""

    mesh: Mesh
    vertices_m: np.ndarray  # (v, 3)
    bib: str | None
    bib_corners_m: np.ndarray  # (4, 3)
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
    corners = (BIB_CORNERS * (1, 1, look.girth)) @ axes[Bone.CHEST].T + origins[Bone.CHEST]
    return Figure(mesh, vertices, bib, corners, bool(turn[:, 0] @ (x_m, 0.0, z_m) < 0))


def figure_box(figure: Figure) -> np.ndarray:
    """Left, top, right and bottom in pixels."""
    return _bounds(project(figure.vertices_m))


def draw_figure(figure: Figure, light: Light) -> Sprite:
    mesh = figure.mesh
    corners = figure.vertices_m.take(mesh.quads.T, axis=0)
    normals = np.cross(corners[2] - corners[0], corners[3] - corners[1])
    normals /= np.sqrt(np.einsum("qi,qi->q", normals, normals))[:, None]
    rays = (corners[0] + corners[2]) / 2 - (0.0, LENS_HEIGHT_M, 0.0)
    distances = np.sqrt(np.einsum("qi,qi->q", rays, rays))
    facing = -np.einsum("qi,qi->q", normals, rays) / distances
    colours = np.full((len(normals), 4), 255.0)
    colours[:, :3] = mesh.colours * _brightness(normals, facing, light)[:, None] * light.gain

    pixels = project(figure.vertices_m)
    canvas, origin = _canvas(pixels, OVERSAMPLE)
    outlines = _fixed_point((pixels - origin) * OVERSAMPLE).take(mesh.quads, axis=0)
    visible = np.flatnonzero(facing > 0)
    far_to_near = visible[np.argsort(-distances[visible])]
    parts = mesh.parts[far_to_near]
    for part in _painting_order(figure.first_side_is_near):
        quads = far_to_near[parts == part]
        for outline, colour in zip(outlines[quads], colours[quads].tolist(), strict=True):
            cv2.fillConvexPoly(canvas, outline, colour, cv2.LINE_8, SUBPIXEL_BITS)
        if part == Part.TRUNK and figure.bib:
            bib_pixels = (project(figure.bib_corners_m) - origin) * OVERSAMPLE
            _pin_bib(canvas, figure.bib, bib_pixels, light)
    return Sprite(develop(canvas), *origin.tolist())


def draw_shadow(figure: Figure, light: Light) -> Sprite:
    sun = np.array(light.towards_sun)
    # Without sunshine the shadow shrinks to a patch underfoot.
    slant = sun / sun[1] * (light.sunshine, 1.0, light.sunshine)
    pixels = project(figure.vertices_m - figure.vertices_m[:, 1:2] * slant)
    canvas, origin = _canvas(pixels, 1)
    points = _fixed_point(pixels - origin)
    shade = (0, 0, 0, 60 + 45 * light.sunshine)
    for part in Part:
        vertices = figure.mesh.quads[figure.mesh.parts == part, 0]
        if len(vertices):
            hull = cv2.convexHull(points.take(vertices, axis=0))
            cv2.fillConvexPoly(canvas, hull, shade, cv2.LINE_8, SUBPIXEL_BITS)
    return Sprite(cv2.blur(canvas, (7, 3)), *origin.tolist())


def _rotations(pitch: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    sin_p, cos_p, sin_y, cos_y = np.sin(pitch), np.cos(pitch), np.sin(yaw), np.cos(yaw)
    rows = [
        [cos_y, -sin_y * sin_p, sin_y * cos_p],
        [0 * pitch, cos_p, sin_p],
        [-sin_y, -cos_y * sin_p, cos_y * cos_p],
    ]
    return np.array(rows).transpose(2, 0, 1)


def _brightness(normals: np.ndarray, facing: np.ndarray, light: Light) -> np.ndarray:
    sky = 0.16 * normals[:, 1]
    sun = (0.3 + 0.15 * light.sunshine) * np.maximum(normals @ light.towards_sun, 0.0)
    # Darker edges make a limb look round even in flat light.
    return 0.46 + 0.3 * facing + sky + sun


def _painting_order(first_side_is_near: bool) -> tuple[Part, ...]:
    first, second = (Part.FIRST_LEG, Part.FIRST_ARM), (Part.SECOND_LEG, Part.SECOND_ARM)
    (near_leg, near_arm), (far_leg, far_arm) = (
        (first, second) if first_side_is_near else (second, first)
    )
    return far_arm, Part.PACK, far_leg, near_leg, Part.TRUNK, Part.HEAD, near_arm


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


def _pin_bib(canvas: np.ndarray, bib: str, corners: np.ndarray, light: Light) -> None:
    left, top, width, height = cv2.boundingRect(corners.astype(np.float32))
    # Shrunk first, because a warp alone would drop strokes of the digits.
    card = cv2.resize(_bib_card(bib, light), (width, height), interpolation=cv2.INTER_AREA)
    source = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    warp = cv2.getPerspectiveTransform(source, (corners - (left, top)).astype(np.float32))
    patch = canvas[top : top + height, left : left + width]
    cv2.warpPerspective(card, warp, patch.shape[1::-1], patch, borderMode=cv2.BORDER_TRANSPARENT)


@lru_cache(maxsize=32)
def _bib_card(bib: str, light: Light) -> np.ndarray:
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
    return cv2.cvtColor(np.clip(card * light.gain, 0, 255).astype(np.uint8), cv2.COLOR_RGB2RGBA)
