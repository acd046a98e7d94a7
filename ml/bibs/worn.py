"""Which text on a person could be their bib."""

import re
from dataclasses import replace

import numpy as np

from ml.bibs.ocr import Line, read_lines

_BIB = re.compile(r"[A-Z]?[0-9]{1,6}")
# Digits on a bib are some 5 to 10 cm high. Smaller ones are a sponsor's, or the year.
_LEAST_LETTER_HEIGHTS = 0.025
# A box that is wider than this for its height has lost the legs, so the bib is lower in it.
_WHOLE_BODY_ASPECT = 0.55


def bib_lines(lines: list[Line]) -> list[Line]:
    """The lines that are shaped like a bib, without the specks that are read around them."""
    tidied = (replace(line, text=re.sub(r"^\W+|\W+$| ", "", line.text)) for line in lines)
    return [line for line in tidied if _BIB.fullmatch(line.text)]


def torso(box: np.ndarray) -> np.ndarray:
    """Where a bib can be: from the shoulders to the thighs."""
    width, height = box[2:4] - box[:2]
    bottom = box[3] if width > _WHOLE_BODY_ASPECT * height else box[1] + 0.75 * height
    return np.array([box[0], box[1] + 0.12 * height, box[2], bottom])


def inside(point: np.ndarray, box: np.ndarray) -> bool:
    return bool((box[:2] <= point).all() and (point <= box[2:4]).all())


def off_centre(point: np.ndarray, box: np.ndarray) -> float:
    """Sideways, in widths of the box."""
    return float(abs(point[0] - (box[0] + box[2]) / 2) / (box[2] - box[0]))


def is_worn(line: Line, box: np.ndarray) -> bool:
    large = line.letter_height_px >= _LEAST_LETTER_HEIGHTS * (box[3] - box[1])
    return large and inside(line.centre, torso(box))


def read_worn(rgb: np.ndarray, box: np.ndarray, crop_px: int) -> list[Line]:
    """What could be a bib on the person in this box."""
    # A margin keeps the first and last digits of a bib that is worn to one side.
    margin = 0.08 * (box[2] - box[0]) * np.array([-1, 0, 1, 0])
    return bib_lines(read_lines(rgb, torso(box) + margin, crop_px, lambda line: is_worn(line, box)))
