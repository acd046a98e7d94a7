"""Two lines of text in a clip's lower left corner."""

import unicodedata
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

_LETTER_SHARE_OF_SHORT_SIDE = 0.05
_BACKING_RGBA = (0, 0, 0, 150)
# The font has no Chinese, for one, and the scripts that join or run leftwards need shaping.
_DRAWN_SCRIPTS = (
    "LATIN",
    "GREEK",
    "CYRILLIC",
    "ARMENIAN",
    "GEORGIAN",
    "MODIFIER",
    "FEMININE",
    "MASCULINE",
)


class Caption(NamedTuple):
    """Each line's parts."""

    first: tuple[str, ...]
    second: tuple[str, ...]


def _line(parts: Iterable[str]) -> str:
    """A part that cannot be drawn is left out, which looks better than a row of boxes."""

    def can_draw(part: str) -> bool:
        letters = filter(str.isalpha, part)
        return all(unicodedata.name(each, "").startswith(_DRAWN_SCRIPTS) for each in letters)

    return " · ".join(" ".join(part.split()) for part in parts if part and can_draw(part))


def _font(name: str, text: str, height_px: float, most_width_px: float) -> ImageFont.FreeTypeFont:
    font = ImageFont.truetype(
        str(files("matplotlib") / f"mpl-data/fonts/ttf/{name}.ttf"), height_px
    )
    shrink = min(1, most_width_px / max(font.getlength(text), 1))
    return font.font_variant(size=max(1, height_px * shrink))


def _drawn(caption: Caption, size: tuple[int, int]) -> Image.Image:
    letter_px = max(2, round(min(size) * _LETTER_SHARE_OF_SHORT_SIDE))
    pad_px, room_px = letter_px // 2, size[0] - 3 * letter_px
    first, second = map(_line, caption)
    lines = [
        (first, _font("DejaVuSans-Bold", first, letter_px, room_px), 0.3),
        (second, _font("DejaVuSans", second, 0.7 * letter_px, room_px), 1.6),
    ]
    width_px = round(max(font.getlength(text) for text, font, _ in lines)) + 2 * pad_px
    label = Image.new("RGBA", (width_px, round(2.8 * letter_px)), _BACKING_RGBA)
    for text, font, top in lines:
        ImageDraw.Draw(label).text((pad_px, top * letter_px), text, "white", font)
    return label


def captioned(
    frames: Iterable[np.ndarray], caption: Caption, size: tuple[int, int]
) -> Iterator[np.ndarray]:
    label = np.asarray(_drawn(caption, size), np.float32)
    gap_px = min(size) // 30
    left, bottom = gap_px, size[1] - gap_px
    label = label[-bottom:, : size[0] - left]
    opacity = label[..., 3:] / 255
    for rgb in frames:
        corner = rgb[bottom - len(label) : bottom, left : left + label.shape[1]]
        corner[:] = corner * (1 - opacity) + label[..., :3] * opacity
        yield rgb
