"""What a scene says of the hour: its light and shadows, whatever the camera's exposure or aim."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from ml.encoders import scene

# Added before taking logarithms, so that noise in the dark stays small. In levels.
_BLACK = 8.0
# A scene is compared on this grid, as width and height, with the edges that a nudge moves cut off.
_GRID, _COLOUR_GRID, _EDGE_SHARE = (32, 18), (8, 5), 0.03
# Shading that is wider than this is taken for cloud, in the grid's cells.
_WIDE_CELLS = 2.0
# The sky, the distance and the near ground each have shadows of their own strength.
_BANDS = 3
# The nudges that are looked for, in the scene's cells.
_SHIFTS = np.arange(-5, 5.01, 0.25)
# Shifts whose correlations differ by less than this are averaged, so the answer never jumps.
_CORRELATION_STEP = 0.01
# A scene that matches the view less well than the first is not moved. Night is one.
_MATCHES = (0.25, 0.5)
# What copying a clip does to its scene, as deviations: to all levels, to each cell's level, to the
# colours, and to each edge of the picture as a share of its size.
_COPY_LEVELS, _COPY_GRAIN, _COPY_TINT, _COPY_CROP = 1.5, 0.5, 0.15, 0.006


def _levels(scenes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Log brightness, and colour as a share of brightness: exposure adds a constant at most."""
    brightness, colour = scene.planes(scenes)
    brightness = brightness.clip(min=0) + _BLACK
    count, height, width, _ = colour.shape
    coarse = brightness.reshape(count, height, -1, width, brightness.shape[2] // width)
    return np.log(brightness), np.moveaxis(colour / coarse.mean((2, 4))[..., None], 3, 1)


def _edges(pictures: np.ndarray) -> np.ndarray:
    """The spectra of the pictures' fine detail, of unit length."""
    height, width = pictures.shape[-2:]
    window = np.sqrt(np.outer(np.hanning(height), np.hanning(width)))
    spectra = np.fft.fft2((pictures - pictures.mean((-2, -1), keepdims=True)) * window)
    frequencies = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.fftfreq(width))
    spectra *= frequencies * np.exp(-((frequencies / 0.3) ** 2))
    return spectra / np.linalg.norm(spectra, axis=(-2, -1), keepdims=True).clip(min=1e-6)


def _nudges(pictures: np.ndarray, template: np.ndarray) -> np.ndarray:
    """How far each picture lies from the template, across and down, in shares of its size."""
    down, across = (
        np.exp(2j * np.pi * np.outer(_SHIFTS, np.fft.fftfreq(size))) for size in template.shape
    )
    matches = (down @ (_edges(pictures) * _edges(template).conj()) @ across.T).real
    best = matches.max((1, 2), keepdims=True)
    weights = np.exp((matches - best) / _CORRELATION_STEP)
    weights *= np.interp(best, _MATCHES, (0, 1)) / weights.sum((1, 2), keepdims=True)
    return np.c_[weights.sum(1) @ _SHIFTS, weights.sum(2) @ _SHIFTS] / scene.CELLS


def _resampled(
    pictures: np.ndarray, nudges: np.ndarray, grid: tuple[int, int], edge_share: float = _EDGE_SHARE
) -> np.ndarray:
    """Each picture moved back by its nudge, and averaged into the cells of the grid."""

    def weights(axis: int) -> np.ndarray:
        size, cells = pictures.shape[-1 - axis], grid[axis]
        wanted = edge_share + (1 - 2 * edge_share) * (np.arange(cells) + 0.5) / cells
        gaps = (wanted + nudges[:, [axis]]).clip(0, 1)[..., None] - (np.arange(size) + 0.5) / size
        near = np.exp(-2 * (gaps * cells) ** 2)
        return near / near.sum(-1, keepdims=True)

    return weights(1) @ pictures @ weights(0).mT


def template_of(scenes: np.ndarray) -> np.ndarray:
    """A camera's usual picture, averaged over its clips once they are lined up."""
    pictures = _levels(scenes)[0]
    return _resampled(pictures, _nudges(pictures, pictures.mean(0)), scene.CELLS, 0).mean(0)


def copied(scenes: np.ndarray) -> np.ndarray:
    """Each scene as it might be had its clip been cropped a little and encoded again."""
    rng, size = np.random.default_rng(0), np.array(scene.CELLS)
    copies = []
    for brightness, colour in zip(*scene.planes(scenes), strict=True):
        near, far = rng.normal(0, _COPY_CROP, (2, 2))
        crop = np.c_[np.diag(1 - near - far), near * size]
        moved = cv2.warpAffine(brightness, crop, scene.CELLS, borderMode=cv2.BORDER_REPLICATE)
        moved += rng.normal(rng.normal(0, _COPY_LEVELS), _COPY_GRAIN, moved.shape)
        copies.append(np.r_[moved.ravel(), (colour + rng.normal(0, _COPY_TINT, 2)).ravel()])
    return np.array(copies)


def _overall(pictures: np.ndarray, colours: np.ndarray) -> np.ndarray:
    flat = pictures.reshape(len(pictures), -1)
    level = flat.mean(1, keepdims=True)
    contrasts = np.quantile(flat - level, [0.03, 0.25, 0.75, 0.97], axis=1).T
    # A tint of a tenth is as plain to see as a doubling of the brightness.
    return np.c_[level, contrasts, 7 * colours.mean((2, 3))]


def _usual(template: np.ndarray) -> np.ndarray:
    usual = _resampled(template[None], np.zeros((1, 2)), _GRID)
    return usual - usual.mean()


def _shapes(pictures: np.ndarray, faintest: float) -> np.ndarray:
    """Cloud makes a shadow fainter, and leaves it where it is."""
    return pictures / np.sqrt((pictures**2).mean((1, 2), keepdims=True) + faintest**2)


def in_view(scenes: np.ndarray, template: np.ndarray) -> list[np.ndarray]:
    """What differs from the template: the shading, the shadows' shapes, and the colours."""
    pictures, colours = _levels(scenes)
    nudges = _nudges(pictures, template)
    shading = _resampled(pictures, nudges, _GRID) - _usual(template)
    shading -= shading.mean((1, 2), keepdims=True)
    # A cloud's own shadow is wide and soft, and those that turn with the sun are narrow.
    narrow = shading - gaussian_filter(shading, _WIDE_CELLS, axes=(1, 2))
    bands = [_shapes(b - b.mean(2, keepdims=True), 0.01) for b in np.split(narrow, _BANDS, axis=1)]
    tints = np.hstack([_resampled(colours[:, each], nudges, _COLOUR_GRID) for each in (0, 1)])
    blocks = [shading, _shapes(shading, 0.02), *bands, tints]
    return [*(block.reshape(len(scenes), -1) for block in blocks), _overall(pictures, colours)]


def anywhere(blocks: list[np.ndarray], template: np.ndarray) -> list[np.ndarray]:
    """From `in_view`: the lined-up picture, which also shows the place, and the overall light."""
    return [blocks[0] + _usual(template).ravel(), blocks[-1]]
