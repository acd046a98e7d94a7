"""Whether a short number is a whole bib, or what an arm or another runner leaves of one."""

import cv2
import numpy as np

from ml.bibs.ocr import Line

# Longer numbers may fill their paper from side to side.
_MOST_SHORT_CHARACTERS = 2
# The line is looked at with this height, and the other lengths are in such pixels.
_HEIGHT_PX = 32
# The blank is sought from just inside each end of the line, and is wider than between digits.
_INSIDE_PX, _OUTSIDE_PX, _BLANK_PX = 8, 14, 5
# How far paper may stray toward the ink's colour, or as far in any other direction.
_PAPER_SHARE = 0.35


def may_be_fragment(rgb: np.ndarray, line: Line) -> bool:
    """A whole number of one or two digits has blank paper on both sides."""
    if len(line.text) > _MOST_SHORT_CHARACTERS:
        return False
    scale = _HEIGHT_PX / line.letter_height_px
    size = round((line.box[2] - line.box[0]) * scale) + 2 * _OUTSIDE_PX, _HEIGHT_PX // 2
    placing = np.c_[scale * np.eye(2), np.divide(size, 2) - scale * line.centre]
    band = cv2.warpAffine(rgb, placing, size).astype(float)
    written = band[:, _OUTSIDE_PX:-_OUTSIDE_PX].reshape(-1, 3)
    by_brightness = written[np.argsort(written.sum(1))]
    dark, light = (np.median(third, axis=0) for third in np.array_split(by_brightness, 3)[::2])
    for paper in (light, dark):
        is_paper = np.linalg.norm(band - paper, axis=2) < _PAPER_SHARE * np.linalg.norm(
            light - dark
        )
        is_blank = is_paper.mean(0) >= 0.8
        ends = (each[: _OUTSIDE_PX + _INSIDE_PX] for each in (is_blank, is_blank[::-1]))
        if all(np.convolve(end, np.ones(_BLANK_PX)).max() == _BLANK_PX for end in ends):
            return False
    return True
