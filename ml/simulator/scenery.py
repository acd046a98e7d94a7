"""A point's surroundings: hills, ground, trail and trees, and a signpost to run behind."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from ml.simulator.camera import FOCAL_PX, HEIGHT_PX, HORIZON_PX, WIDTH_PX, ground_seen, project
from ml.simulator.layout import Layout, Trail, View, lay_out
from ml.simulator.sprite import OVERSAMPLE, Sprite, develop

TRAIL_HALF_WIDTH_M = 0.95

# Lush ground, dry ground, trail and foliage.
_LANDSCAPES = np.array(
    [
        ((84, 118, 58), (142, 150, 84), (172, 148, 116), (50, 88, 52)),
        ((140, 130, 76), (186, 164, 108), (196, 174, 146), (88, 106, 60)),
        ((98, 112, 78), (140, 134, 116), (166, 160, 150), (46, 78, 62)),
        ((116, 112, 66), (160, 116, 82), (186, 142, 110), (70, 98, 50)),
    ]
)


@dataclass(frozen=True, eq=False)
class Scenery:
    """Painted in white light, so that one painting serves every hour."""

    layout: Layout
    land: Sprite
    normals: np.ndarray  # (height, width, 3): which way the land faces at each pixel
    signpost: Sprite
    # Rows of x, y, z and radius in metres: balls that stand for whatever casts a shadow.
    casters_m: np.ndarray

    @property
    def trail(self) -> Trail:
        return self.layout.trail


@lru_cache(maxsize=32)
def paint_scenery(seed: int, sign: str, view: View) -> Scenery:
    rng = np.random.default_rng(seed)
    layout = lay_out(rng, view)
    lush, dry, dirt, foliage = rng.choice(_LANDSCAPES) * rng.uniform(0.92, 1.08, (4, 3))

    land = np.zeros((HEIGHT_PX, WIDTH_PX, 4), np.uint8)
    land[HORIZON_PX:, :, :3] = np.clip(_ground(rng, layout.trail, lush, dry, dirt), 0, 255)
    land[HORIZON_PX:, :, 3] = 255
    canvas = cv2.resize(land, None, fx=OVERSAMPLE, fy=OVERSAMPLE)
    _hills(canvas, rng, lush, foliage)
    bushes = _plants(canvas, rng, layout.trail, foliage, dry)
    post_x, post_z = layout.signpost_m
    post = [(post_x, y_m, post_z, 0.05) for y_m in np.arange(0, 2.2, 0.06)]
    return Scenery(
        layout,
        Sprite(develop(canvas), 0, 0),
        _normals(rng),
        _signpost(layout, rng, sign, foliage),
        np.concatenate([post, *bushes, *_trees_out_of_shot(rng)]),
    )


def _normals(rng: np.random.Generator) -> np.ndarray:
    """Hills that slope towards the camera, with spurs and gullies, above nearly level ground."""
    hilly = np.interp(np.arange(HEIGHT_PX), (HORIZON_PX, HORIZON_PX + 14), (1, 0))[:, None]
    x = (0.04 + 0.25 * hilly) * cloudy_noise(rng, HEIGHT_PX, WIDTH_PX, 50, 70)
    z = -0.55 * hilly + (0.03 + 0.12 * hilly) * cloudy_noise(rng, HEIGHT_PX, WIDTH_PX, 20, 120)
    normals = np.stack([x, np.ones_like(x), z], axis=-1).astype(np.float32)
    return normals / np.linalg.norm(normals, axis=-1, keepdims=True)


def _trees_out_of_shot(rng: np.random.Generator) -> list[np.ndarray]:
    """Trees on both sides of the picture, whose shadows swing across it."""
    trees = []
    for z_m in rng.uniform(2, 22, 6):
        x_m, height_m = rng.choice((-1, 1)) * (0.36 * z_m + rng.uniform(1.6, 4)), rng.uniform(4, 8)
        trunk = [(x_m, y_m, z_m, 0.13) for y_m in np.arange(0, 0.6 * height_m, 0.16)]
        leaves = rng.normal((x_m, 0.72 * height_m, z_m), (0.6, 0.13 * height_m, 0.6), (40, 3))
        trees += [np.array(trunk), np.c_[leaves, rng.uniform(0.12, 0.4, len(leaves))]]
    return trees


def cloudy_noise(
    rng: np.random.Generator, height: int, width: int, rows: int, columns: int
) -> np.ndarray:
    """Cloudy noise of deviation near 1, whose largest features span `rows` by `columns`."""
    total = np.zeros((height, width), np.float32)
    for octave in range(4):
        shape = (2 + (height << octave) // rows, 2 + (width << octave) // columns)
        grid = rng.standard_normal(shape, np.float32)
        total += 0.55**octave * cv2.resize(grid, (width, height), interpolation=cv2.INTER_CUBIC)
    return total


def _ground(
    rng: np.random.Generator, trail: Trail, lush: np.ndarray, dry: np.ndarray, dirt: np.ndarray
) -> np.ndarray:
    x_m, z_m = ground_seen()

    def texture(texels_per_m: float) -> np.ndarray:
        tile = cloudy_noise(rng, 256, 256, 16, 16)
        x, z = x_m * texels_per_m, z_m * texels_per_m
        seen = cv2.remap(tile, x % 510, z % 510, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        # Detail fades with distance, where it would turn to speckle.
        return seen * np.minimum(1.0, 14 / z_m)

    patches, clumps, grit = texture(7), texture(36), texture(130)
    grass = lush + np.clip(0.45 + 0.3 * patches, 0, 1)[..., None] * (dry - lush)
    grass *= (1 + 0.06 * clumps + 0.09 * grit)[..., None]
    path = dirt * (1 + 0.035 * clumps + 0.045 * grit)[..., None]
    inside_m = TRAIL_HALF_WIDTH_M - trail.distance_m(x_m, z_m) + 0.08 * clumps + 0.05 * grit
    return grass + np.clip(0.5 + 4 * inside_m, 0, 1)[..., None] * (path - grass)


def _hills(
    canvas: np.ndarray, rng: np.random.Generator, lush: np.ndarray, foliage: np.ndarray
) -> None:
    height, width = (HORIZON_PX + 6) * OVERSAMPLE, canvas.shape[1]
    rows = np.arange(height)[:, None]
    haze = np.array((150, 168, 194))
    # Mirrored, so that each range can take its own stretch with no seam.
    relief = np.pad(cloudy_noise(rng, height, width, 44, 64), ((0, 0), (0, height)), "reflect")
    for rise, hazy, colour in ((0.52, 0.85, foliage), (0.32, 0.5, foliage), (0.14, 0.2, lush)):
        skyline = height * (1 - rise * (1 + 0.3 * cloudy_noise(rng, 1, width, 8, 330)))
        below = rows > np.minimum(skyline, height - 8 * OVERSAMPLE)
        tone = 1 + 0.09 * (1.15 - hazy) * relief[:, rng.integers(height) :][:, :width]
        rgb = cv2.transform(tone, (colour + hazy * (haze - colour))[:, None])
        layer = cv2.cvtColor(cv2.convertScaleAbs(rgb), cv2.COLOR_RGB2RGBA)
        cv2.copyTo(layer, below.astype(np.uint8), canvas[:height])


def _plants(
    canvas: np.ndarray, rng: np.random.Generator, trail: Trail, foliage: np.ndarray, dry: np.ndarray
) -> list[np.ndarray]:
    """Paint trees, bushes, stones and grass, from far to near. Returns the bushes as casters."""
    bushes = []
    pine_share = rng.choice((0.0, 0.7, 1.0))
    depths = np.concatenate(
        [
            rng.uniform(42, 130, rng.integers(10, 36)),
            rng.uniform(16, 40, 12),
            rng.uniform(5, 16, 260),
        ]
    )
    for z_m in np.sort(depths)[::-1]:
        x_m = z_m * rng.uniform(-0.38, 0.38)
        if trail.distance_m(x_m, z_m) < TRAIL_HALF_WIDTH_M + (0.8 if z_m > 16 else -0.1):
            continue
        foot, px_per_m = _canvas_spot(x_m, z_m)
        colour = foliage * rng.uniform(0.85, 1.25) + min(z_m, 100) * np.array((0.16, 0.18, 0.26))
        if z_m > 40:
            tree = _pine if rng.random() < pine_share else _broadleaf
            tree(canvas, rng, foot, px_per_m * rng.uniform(3.5, 7), colour)
        elif z_m > 16:
            size_m = rng.uniform(0.3, 0.7)
            _bush(canvas, rng, foot, px_per_m * size_m, colour * 1.1)
            bushes.append(np.array([(x_m, 0.6 * size_m, z_m, 0.7 * size_m)]))
        elif rng.random() < 0.1:
            _stone(canvas, rng, foot, px_per_m * rng.uniform(0.04, 0.15))
        else:
            _tuft(canvas, rng, foot, px_per_m * rng.uniform(0.05, 0.14), (colour + dry) / 2)
    return bushes


def _canvas_spot(x_m: float, z_m: float) -> tuple[np.ndarray, float]:
    """Where a spot on the ground is on the canvas, and the pixels to a metre there."""
    return OVERSAMPLE * project(np.array((x_m, 0.0, z_m))), OVERSAMPLE * FOCAL_PX / z_m


def _fill(canvas: np.ndarray, outline: np.ndarray, colour: np.ndarray) -> None:
    cv2.fillPoly(canvas, [outline.astype(np.int32)], (*colour.tolist(), 255))


def _leaves(canvas: np.ndarray, centres: np.ndarray, radius: float, colours: np.ndarray) -> None:
    for centre, colour in zip(centres.astype(int).tolist(), colours.tolist(), strict=True):
        cv2.circle(canvas, centre, max(1, round(radius)), (*colour, 255), cv2.FILLED)


def _bush(
    canvas: np.ndarray, rng: np.random.Generator, foot: np.ndarray, size: float, colour: np.ndarray
) -> None:
    count = 150 + int(9 * size)
    angles, reach = rng.uniform(0, np.pi, count), np.sqrt(rng.random(count))
    reach *= 1 + 0.13 * np.sin(7 * angles + rng.uniform(0, 6))
    offsets = np.stack([np.cos(angles), -np.sin(angles)], axis=1) * reach[:, None]
    tones = 0.65 - 0.55 * offsets[:, 1] + rng.normal(0, 0.13, count)
    _leaves(canvas, foot + size * offsets, min(0.1 * size, 3.0), colour * tones[:, None])


def _broadleaf(
    canvas: np.ndarray, rng: np.random.Generator, foot: np.ndarray, size: float, colour: np.ndarray
) -> None:
    _trunk(canvas, foot, size)
    for x, y in ((0.0, -0.55), (-0.17, -0.36), (0.17, -0.38), (0.0, -0.27)):
        _bush(canvas, rng, foot + size * np.array((x, y)), size * rng.uniform(0.2, 0.3), colour)


def _pine(
    canvas: np.ndarray, rng: np.random.Generator, foot: np.ndarray, size: float, colour: np.ndarray
) -> None:
    _trunk(canvas, foot, size)
    count = 200 + int(4 * size)
    down, across = np.sqrt(rng.random(count)), rng.uniform(-1, 1, count)
    boughs = 0.6 + 0.4 * (7 * down % 1)
    offsets = np.stack([0.24 * across * down * boughs, 0.86 * down - 1], axis=1)
    tones = 0.5 + 0.45 * boughs + 0.15 * across + rng.normal(0, 0.11, count)
    _leaves(canvas, foot + size * offsets, 0.011 * size, colour * tones[:, None])


def _trunk(canvas: np.ndarray, foot: np.ndarray, size: float) -> None:
    outline = np.array([(-0.022, 0), (-0.01, -0.6), (0.01, -0.6), (0.022, 0)])
    _fill(canvas, foot + size * outline, np.array((78, 64, 54)))


def _stone(canvas: np.ndarray, rng: np.random.Generator, foot: np.ndarray, size: float) -> None:
    angles = np.linspace(-0.2, np.pi + 0.2, 7)
    outline = np.stack([np.cos(angles), -0.7 * np.sin(angles)], axis=1)
    outline *= size * rng.uniform(0.75, 1.15, (7, 1))
    grey = np.array((150, 144, 134)) * rng.uniform(0.8, 1.1)
    _fill(canvas, foot + outline, 0.68 * grey)
    _fill(canvas, foot + outline[1:6], grey)


def _tuft(
    canvas: np.ndarray, rng: np.random.Generator, foot: np.ndarray, size: float, colour: np.ndarray
) -> None:
    for spread, rise, tone in rng.uniform((-0.6, 0.5, 0.6), (0.6, 1.0, 1.35), (7, 3)):
        blade = np.array([(0.4 * spread - 0.05, 0), (spread, -rise), (0.4 * spread + 0.05, 0)])
        _fill(canvas, foot + size * blade, colour * tone)


def _signpost(layout: Layout, rng: np.random.Generator, sign: str, foliage: np.ndarray) -> Sprite:
    canvas = np.zeros((HEIGHT_PX * OVERSAMPLE, WIDTH_PX * OVERSAMPLE, 4), np.uint8)
    foot, px_per_m = _canvas_spot(*layout.signpost_m)
    wood = np.array((126, 96, 66))
    for left_m, tone in ((-0.03, 0.7), (-0.015, 1.0), (0.012, 0.8)):
        post = np.array([(left_m, 0), (left_m, -2.18), (0.03, -2.18), (0.03, 0)])
        _fill(canvas, foot + px_per_m * post, wood * tone)
    arrow = np.array([(-0.4, -2.13), (0.38, -2.13), (0.47, -2.04), (0.38, -1.95), (-0.4, -1.95)])
    _fill(canvas, foot + px_per_m * arrow * (layout.trail.side, 1), wood * 0.72)
    scale = px_per_m / 286
    (width, height), _ = cv2.getTextSize(sign, cv2.FONT_HERSHEY_SIMPLEX, scale, 2)
    origin = (int(foot[0] - width / 2), int(foot[1] - 2.05 * px_per_m + 0.4 * height))
    rgb = cv2.cvtColor(canvas, cv2.COLOR_RGBA2RGB)
    cv2.putText(rgb, sign, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, (240, 230, 204), 2)
    canvas[..., :3] = rgb
    _bush(canvas, rng, foot, 0.3 * px_per_m, foliage * 1.15)

    rgba = develop(canvas)
    left, top, width, height = cv2.boundingRect(cv2.extractChannel(rgba, 3))
    return Sprite(rgba[top : top + height, left : left + width].copy(), left, top)
