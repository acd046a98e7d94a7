"""A point's scenery in the light of one moment, as an automatic camera records it."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ml.simulator.camera import (
    FOCAL_PX,
    HEIGHT_PX,
    HORIZON_PX,
    WIDTH_PX,
    Aim,
    ground_seen,
    project,
)
from ml.simulator.layout import Spot
from ml.simulator.light import Illumination, Light
from ml.simulator.scenery import Scenery, cloudy_noise
from ml.simulator.sprite import Sprite

# The camera aims for this mean grey level, and cannot amplify light by more than this.
_METERED_GREY, _MOST_EXPOSURE = 122.0, 2500.0
# The share of the light's colour that white balance takes out, and of the scenery's own.
_BALANCED_LIGHT, _BALANCED_SCENERY = 0.7, 0.15
# About 25 lux at 6 m, and somewhat warm.
_FLOODLIGHT, _FLOODLIGHT_HEIGHT_M = np.array((0.019, 0.016, 0.012)), 2.8
# The share of a beam that the ground throws back at whoever stands on it.
_BOUNCED = 0.22
_POOL_AHEAD_M, _POOL_RADIUS_M = 2.2, 0.9
# The map of shadows on the ground is a square with the camera at the middle of its first row.
_MAP_PX, _MAP_PX_PER_M = 720, 20


@dataclass(frozen=True, eq=False)
class Backdrop:
    scenery: Scenery
    light: Light
    aim: Aim
    rgb: np.ndarray  # the frame behind everyone
    exposure: np.ndarray  # on each of R, G and B, so with the white balance
    sunlit: np.ndarray  # a map of the ground: 255 in the sun, 0 in shadow

    @property
    def darkness(self) -> float:
        """0 by day, and 1 once the camera can amplify no more."""
        return math.sqrt(min(1.0, self.exposure[1] / _MOST_EXPOSURE))

    @property
    def noise_sigma(self) -> float:
        """Sensor noise in grey levels."""
        return 1.6 + 2.6 * self.darkness

    def illumination(self, spot_m: Spot) -> Illumination:
        """The light on someone who stands there."""
        x_m, z_m = spot_m
        layout, light = self.scenery.layout, self.light
        sun = light.towards_sun(layout.bearing)
        # A chest is in the shadow that would fall behind it.
        shade_m = np.array(spot_m) - sun[::2] / max(sun[1], 0.1)
        sunlit = cv2.getRectSubPix(self.sunlit, (17, 17), _on_map(shade_m).tolist()).mean() / 255
        lamp_x, lamp_z = layout.floodlight_m
        lamp = np.array((lamp_x - x_m, _FLOODLIGHT_HEIGHT_M - 1.0, lamp_z - z_m))
        distance_m = float(np.linalg.norm(lamp))
        flood = light.is_floodlit * _FLOODLIGHT / max(distance_m, 5.0) ** 2
        ambient = light.skylight + _BOUNCED * (light.sunlight * max(sun[1], 0.0) + 0.5 * flood)
        beams = np.array([light.sunlight * sunlit, flood]) * self.exposure
        return Illumination(ambient * self.exposure, beams, np.array([sun, lamp / distance_m]))

    def signpost(self) -> Sprite:
        post = self.scenery.signpost
        light = self.illumination(self.scenery.layout.signpost_m)
        gain = light.gains(np.array([(0.0, 0.0, -1.0)]), np.ones(1))[0]
        matrix = self.aim.matrix
        matrix[:, 2] += matrix[:, :2] @ (post.left, post.top)
        lit = cv2.transform(post.rgba, np.diag([*gain, 1.0]))
        whole = cv2.warpAffine(lit, matrix, (WIDTH_PX, HEIGHT_PX))
        left, top, width, height = cv2.boundingRect(cv2.extractChannel(whole, 3))
        return Sprite(whole[top : top + height, left : left + width].copy(), left, top)

    def pool_of_light(self, spot_m: Spot, forward: np.ndarray) -> Sprite:
        """The ground that a headlamp lights, ahead of its wearer."""
        x_m, z_m = np.array(spot_m) + _POOL_AHEAD_M * forward[::2]
        z_m = max(z_m, 3.0)
        reach_m = 2 * _POOL_RADIUS_M
        corners_m = np.array([(x_m - reach_m, 0, z_m), (x_m + reach_m, 0, z_m)])
        (left, row), (right, _) = project(corners_m, self.aim)
        half_rows = (right - left) / 2 * (row - HORIZON_PX) / FOCAL_PX + 2
        rows, columns = (
            np.arange(max(0, int(start)), min(int(stop), size))
            for start, stop, size in (
                (row - half_rows, row + half_rows, HEIGHT_PX),
                (left, right, WIDTH_PX),
            )
        )
        down = np.exp(-4 * ((rows - row) / half_rows) ** 2)
        across = np.exp(-4 * ((2 * columns - left - right) / (right - left)) ** 2)
        glow = (0.55 * self.darkness**2 * np.outer(down, across)).astype(np.float32)
        left, top = max(0, int(left)), max(0, int(row - half_rows))
        ground = self.scenery.land.rgba[top : top + len(rows), left : left + len(columns)]
        rgba = (ground * glow[..., None]).astype(np.uint8)
        # With no alpha, a sprite adds its light to what is behind it.
        rgba[..., 3] = 0
        return Sprite(rgba, left, top)


def light_scenery(scenery: Scenery, light: Light, aim: Aim) -> Backdrop:
    sun = light.towards_sun(scenery.layout.bearing)
    sunlit = _sunlit_map(scenery.casters_m, sun)
    on_land = _light_on_land(scenery, light, sun, sunlit)
    land = scenery.land.rgba.astype(np.float32) / 255
    # Pixel values are the square root of the light, which is near enough to a camera's curve.
    picture = cv2.cvtColor(land, cv2.COLOR_RGBA2RGB) * cv2.sqrt(on_land)
    picture[:HORIZON_PX] += (1 - land[:HORIZON_PX, :, 3:]) * cv2.sqrt(_sky(light, sun))
    exposure = _exposure(picture, on_land)
    rgb = cv2.convertScaleAbs(cv2.transform(picture, np.diag(255 * np.sqrt(exposure))))
    rgb = cv2.warpAffine(rgb, aim.matrix, (WIDTH_PX, HEIGHT_PX), borderMode=cv2.BORDER_REFLECT)
    return Backdrop(scenery, light, aim, rgb, exposure, sunlit)


def _exposure(picture: np.ndarray, on_land: np.ndarray) -> np.ndarray:
    """Automatic exposure and white balance, which leave only a part of the light's colour."""
    mean = np.array(cv2.mean(picture)[:3]) ** 2
    illuminant = np.array(cv2.mean(on_land)[:3])
    cast = illuminant**_BALANCED_LIGHT * (mean / illuminant) ** _BALANCED_SCENERY
    balance = cast[1] / cast
    return balance * min((_METERED_GREY / 255) ** 2 / (mean * balance).mean(), _MOST_EXPOSURE)


def _light_on_land(
    scenery: Scenery, light: Light, sun: np.ndarray, sunlit: np.ndarray
) -> np.ndarray:
    x_m, z_m = _ground_m()
    direct = np.maximum(cv2.transform(scenery.normals, sun[None]), 0)
    columns, rows = x_m * _MAP_PX_PER_M + _MAP_PX / 2, z_m * _MAP_PX_PER_M
    direct[HORIZON_PX:] *= (
        cv2.remap(sunlit, columns, rows, cv2.INTER_LINEAR, borderValue=(255,)) / 255
    )
    flood = np.zeros_like(direct)
    if light.is_floodlit:
        lamp_x, lamp_z = scenery.layout.floodlight_m
        squared_m = (x_m - lamp_x) ** 2 + (z_m - lamp_z) ** 2 + _FLOODLIGHT_HEIGHT_M**2
        flood[HORIZON_PX:] = _FLOODLIGHT_HEIGHT_M / (squared_m * np.sqrt(squared_m))
    colours = np.stack([light.sunlight, _FLOODLIGHT, light.skylight], axis=1)
    return cv2.transform(cv2.merge([direct, flood, np.ones_like(direct)]), colours)


@cache
def _ground_m() -> tuple[np.ndarray, np.ndarray]:
    return ground_seen()


def _on_map(spots_m: np.ndarray) -> np.ndarray:
    return spots_m * _MAP_PX_PER_M + (_MAP_PX / 2, 0)


def _sunlit_map(casters_m: np.ndarray, sun: np.ndarray) -> np.ndarray:
    sunlit = np.full((_MAP_PX, _MAP_PX), 255, np.uint8)
    up = max(sun[1], 0.05)
    centres = _on_map(casters_m[:, :3:2] - casters_m[:, 1:2] * sun[::2] / up)
    radii = casters_m[:, 3] * _MAP_PX_PER_M
    degrees = math.degrees(math.atan2(sun[2], sun[0]))
    for centre, radius in zip(centres.tolist(), radii.tolist(), strict=True):
        cv2.ellipse(sunlit, (centre, (2 * radius / up, 2 * radius), degrees), (0,), cv2.FILLED)
    return cv2.blur(sunlit, (3, 3))


def _sky(light: Light, sun: np.ndarray) -> np.ndarray:
    """Blue above and pale at the horizon, with a glow near the sun and clouds that drift by."""
    rows, columns = HORIZON_PX // 2, WIDTH_PX // 2
    low = np.linspace(0, 1, rows, dtype=np.float32)[:, None, None] ** 2
    ahead = sun[2] + sun[0] * np.linspace(-0.35, 0.35, columns, dtype=np.float32)[:, None]
    warmth = math.exp(-(((light.sun_degrees - 1) / 8) ** 2))
    glow = (0.25 + np.maximum(ahead, 0) ** 4) * (1 + warmth * np.array((1.2, 0.0, -0.7)))
    clear = np.array((0.7, 1.3, 2.3)) * (1 - 0.6 * warmth) + (0.5 + 2 * low) * light.haze * glow
    # The same bank of cloud slides past for a quarter of an hour.
    quarter, share = divmod(4 * light.hours, 1)
    rng = np.random.default_rng([light.seed, int(quarter)])
    shapes = cloudy_noise(rng, rows, 3 * columns, 16, 80)[:, int(2 * columns * share) :]
    shapes = shapes[:, :columns, None]
    cloudy = np.clip(0.6 * shapes + 3.2 * light.cover - 1.1, 0, 1)
    cloud = (2.6 - 1.5 * light.cover) * (1 - 0.12 * shapes) * (1 + 0.3 * glow) * (1.1, 1.0, 0.88)
    sky = light.skylight * (clear + cloudy * (cloud - clear))
    return cv2.resize(sky.astype(np.float32), (WIDTH_PX, HORIZON_PX))
