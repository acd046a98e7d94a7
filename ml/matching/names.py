"""The bib and point in a video's name, such as `RP2/0417.mp4` or `417_roque-nublo.MOV`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Generic, Protocol, TypeVar

# Numbers that cameras, phones and file managers put in names, and that are not bibs.
_NOT_BIBS = re.compile(
    r"""(?<![^\W_])(?:
          (?:IMG|MVI|VID|MOV|DSC[FN]?|DJI|PXL|GOPR|G[HXLP]|MAH|WA|clip|video|take)[\W_]?E?\d[\d_-]*
        | C\d{4} | (?:RP|CP|km)[\W_]?\d+ | \d+(?:km?|fps|p)
        | \d{4}[-_.]\d\d[-_.]\d\d | \d\d?[-_.]\d\d?[-_.]\d{4} | \d\d?[-.:]\d\d[-.:]\d\d
        )(?![^\W_])
        | \(\d+\) | \ copy(?:\ \d+)?""",
    re.IGNORECASE | re.VERBOSE,
)
_WHOLE_WORDS = r"(?<![^\W_]){}(?![^\W_])"
_BIB = re.compile(r"(?:bib|dorsal|dossard|pettorale|nr)?([a-z]{0,2}\d{1,6}[a-z]?)", re.IGNORECASE)


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _unpadded(bib: str) -> str:
    return re.sub(r"^0+(?=\d)", "", bib.casefold())


class NamedPoint(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def former_names(self) -> Sequence[str]: ...
    @property
    def folder_names(self) -> Sequence[str]: ...


Point = TypeVar("Point", bound=NamedPoint)


class NameReader(Generic[Point]):
    def __init__(self, points: Sequence[Point], bibs: Iterable[str]) -> None:
        self._by_folder = {name: point for point in points for name in point.folder_names}
        # A folder may still have the name that its point had, unless another point has it now.
        in_use = {point.name for point in points}
        # Any separator, or none, may stand between the words and numbers of a point's name.
        self._patterns = [
            (point, re.compile(_WHOLE_WORDS.format(r"[\W_]*".join(words)), re.IGNORECASE))
            for point in points
            for name in {point.name, *(set(point.former_names) - in_use)}
            if (words := re.findall(r"\d+|[^\W\d_]+", _unaccented(name)))
        ]
        self._bibs = set(bibs)
        self._by_spelling = defaultdict(list)
        for bib in self._bibs:
            self._by_spelling[_unpadded(bib)].append(bib)

    def entered_bib(self, text: str) -> str | None:
        """The very bib, or else the only one that differs just in case or leading zeros."""
        alike = [text] if text in self._bibs else self._by_spelling.get(_unpadded(text), [])
        return alike[0] if len(alike) == 1 else None

    def read(self, name: str) -> tuple[str, Point | None]:
        """The bib ("" if none is clear) and the point."""
        path = PurePosixPath(name)
        # The file's own name first, then its folders, from the inside out.
        parts = [_unaccented(part) for part in (path.stem, *reversed(path.parent.parts))]
        point = None
        # Camcorders number their files 00001.MTS.
        if re.fullmatch(r"\d{5}\.(mts|m2ts)", path.name, re.IGNORECASE):
            parts[0] = ""
        for index, part in enumerate(parts):
            found = [(match, p) for p, pattern in self._patterns if (match := pattern.search(part))]
            # A file called 21.mp4 is a bib, even where a point is called 21.
            found = [(m, p) for m, p in found if index or m[0] != part or not part.isdigit()]
            if found:
                match, named = max(found, key=lambda pair: len(pair[0][0]))
                if all(other[0] in match[0] or own is named for other, own in found):
                    point = named
                    parts[index] = f"{part[: match.start()]} {part[match.end() :]}"
                break
        # A folder is asked about only for the clips whose own names give no point.
        point = point or self._by_folder.get(path.parent.name)
        return self._bib(parts[0]) or self._bib_folder(parts[1:]), point

    def _bib(self, text: str) -> str:
        words = re.findall(r"[^\W_]+", _NOT_BIBS.sub(" ", text))
        entered = {bib for word in words if (bib := self.entered_bib(_without_prefix(word)))}
        found = entered or {match[1] for word in words if (match := _BIB.fullmatch(word))}
        return found.pop() if len(found) == 1 else ""

    def _bib_folder(self, folders: list[str]) -> str:
        """Only a folder that is called just a bib on the start list: others hold days and years."""
        bibs = (self.entered_bib(_without_prefix(folder.strip())) for folder in folders[:2])
        return next(filter(None, bibs), "")


def _without_prefix(word: str) -> str:
    match = _BIB.fullmatch(word)
    return match[1] if match else word
