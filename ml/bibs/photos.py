"""The bibs in a photo, with no start list to help."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from ml.bibs.margins import may_be_fragment
from ml.bibs.ocr import Line, read_lines
from ml.bibs.worn import bib_lines, inside, is_worn, off_centre, read_worn, torso
from ml.errors import InputError
from ml.tracking.detection import Detector

_WHOLE_PHOTO_PX, _MARGIN_PX = 960, 32
_CROP_PX, _STARK_CROP_PX = 288, 192
_LEAST_PERSON_SCORE, _CLEARLY_SEEN_SCORE = 0.25, 0.4
_LEAST_PERSON_PX = 100
_LEAST_SCORE = 0.97
_OUTNUMBERING = 3
# Smaller digits are read as confidently, and often wrongly.
_LEAST_LETTER_PX = 12


def open_photo(path: Path) -> np.ndarray:
    """Upright RGB pixels."""
    if not path.is_file():
        raise InputError(f"There is no file {path}; check its name and folder.")
    try:
        with Image.open(path, formats=["JPEG", "PNG", "WEBP", "TIFF", "BMP", "AVIF"]) as image:
            return np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is not a photo that can be read; use a JPEG or PNG.") from error


def read_photo(rgb: np.ndarray, detector: Detector) -> list[str]:
    """Each bib once, from left to right. It takes one core, and threads may call it at once."""
    people = detector(rgb)
    people = people[people[:, 4] > _LEAST_PERSON_SCORE]
    # The whole photo finds bibs that a box cuts through, and a crop finds the small ones.
    lines = bib_lines(_lines_on_anyone(rgb, people))
    stark = _stark(rgb)
    for box in people[people[:, 3] - people[:, 1] >= _LEAST_PERSON_PX]:
        lines += read_worn(rgb, box, _CROP_PX) + read_worn(stark, box, _STARK_CROP_PX)
    bibs = [
        line
        for line in _one_for_each_spot(lines)
        if line.score >= _LEAST_SCORE and line.letter_height_px >= _LEAST_LETTER_PX
        if not (_is_half_hidden(line, people) or _is_disputed(line, lines))
        if not may_be_fragment(rgb, line)
    ]
    return list(dict.fromkeys(line.text for line in sorted(bibs, key=lambda line: line.box[0])))


def _lines_on_anyone(rgb: np.ndarray, people: np.ndarray) -> list[Line]:
    whole = np.array([0, 0, *rgb.shape[1::-1]])
    # With nobody to be found, the photo is a close-up, not a street full of signs and clocks.
    if not len(people):
        return read_lines(rgb, whole, _WHOLE_PHOTO_PX, lambda _: True)
    torsos, scale = np.array([torso(box) for box in people]), _WHOLE_PHOTO_PX / whole.max()
    margin = _MARGIN_PX / scale
    region = np.r_[torsos[:, :2].min(0) - margin, torsos[:, 2:].max(0) + margin]
    region = region.clip(0, np.tile(whole[2:], 2))
    long_side_px = scale * max(region[2:] - region[:2])
    return read_lines(
        rgb, region, long_side_px, lambda line: any(is_worn(line, box) for box in people)
    )


def _stark(rgb: np.ndarray) -> np.ndarray:
    """Grey with local contrast raised, for bibs in shadow and on coloured paper."""
    grey = cv2.createCLAHE(3, (16, 16)).apply(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def _one_for_each_spot(lines: list[Line]) -> list[Line]:
    """Of several readings of one bib, the one that most agree on; a digit is more often lost."""

    def support(line: Line) -> float:
        return len(line.text) * sum(other.score**4 for other in lines if other.text == line.text)

    kept: list[Line] = []
    for line in sorted(lines, key=lambda line: (-support(line), -line.score)):
        # Folds and logos pass for a single digit, but seldom for the same one twice.
        if support(line) > 1 and not any(inside(line.centre, other.box) for other in kept):
            kept.append(line)
    return kept


def _is_disputed(line: Line, lines: list[Line]) -> bool:
    """Whether another look found one more digit there, and is not well outnumbered."""
    here = [each.text for each in lines if inside(each.centre, line.box) and line.text in each.text]
    return here.count(line.text) < _OUTNUMBERING * (len(here) - here.count(line.text))


def _is_half_hidden(line: Line, people: np.ndarray) -> bool:
    """Someone whom the detector barely sees is behind another, as a digit of theirs often is."""
    wearers = [person for person in people if is_worn(line, person)]
    wearer = min(wearers, key=lambda box: off_centre(line.centre, box) - box[4] / 5, default=None)
    return wearer is not None and bool(wearer[4] < _CLEARLY_SEEN_SCORE)
