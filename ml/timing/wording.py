"""What a header or a cell of text says, whatever its case, accents and punctuation."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from ml.timing import vocabulary
from ml.timing.model import Meaning, Status

# The columns with which our exports begin.
OWN_HEADERS = ["Bib", "Name", "Status", "Race", "Wave", "Start time", "Start offset"]
OWN_HEADERS += ["Drop point", "Drop time (elapsed)"]
DISTANCE_LABEL, CUTOFF_LABEL = "Distance (km)", "Cut-off"
KM_PER_UNIT = {"km": 1.0, "miles": 1.609344, "metres": 0.001}
METRES_PER_FOOT = 0.3048

# camelCase, TIMEIN and letters beside digits are separate words, but ToD is one.
_WORD = re.compile(
    r"(?i:time(?=in\b|out\b))|ToD\b|\d+|[A-ZÀ-Þ]+(?![a-zß-ÿ])|[A-ZÀ-Þ]?[^\W\d_A-ZÀ-Þ]+"
)
_NUMBER = r"\d+(?:[.,]\d+)?"
_DISTANCE = re.compile(
    rf"(?<![\w.,])({_NUMBER}) ?(k|km|mi|miles?)\b|\b(km|pk|mile)[ .]?({_NUMBER})\b", re.IGNORECASE
)
_OWN_HEADER = re.compile(r"(.*) \(elapsed (in|out)\)", re.IGNORECASE | re.DOTALL)
_GARBLED = re.compile(r"[\ufffd¡-©¬¯±-³µ¶¸¹¼-¿×÷‚ƒ„†‡ˆ‰˜]|[À-ÿ]{4}|[a-z][ŠŽŒŸ]")
_STATUS_BY_PHRASE = {
    phrase: status for status, phrases in vocabulary.STATUSES.items() for phrase in phrases
}


def tidy(text: str) -> str:
    """One line with single spaces, and with accents spelled one way."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def looks_garbled(name: str) -> bool:
    """Taken for Western text, another code page gives symbols, or nothing but accented letters."""
    return bool(_GARBLED.search(name))


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.replace("°", "o"))
    return "".join(each for each in letters if not unicodedata.combining(each)).casefold()


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFKC", text.replace("°", "o"))
    return tuple(map(fold, _WORD.findall(text)))


def phrase(text: str) -> str:
    return "".join(words(text))


def mentions(text: str, wanted: frozenset[str]) -> bool:
    return not wanted.isdisjoint(words(text))


def unit_in(text: str, units: Mapping[str, frozenset[str]]) -> str:
    return next((unit for unit, spellings in units.items() if mentions(text, spellings)), "")


def is_placeholder(text: str) -> bool:
    """Whether a cell is a way of writing nothing, such as --:-- or n/a."""
    return not text.startswith("#") and (not words(text) or phrase(text) in vocabulary.NO_VALUE)


def status_in(text: str) -> Status | None:
    """Also reads a status that is followed by a remark, such as "DNF (Hut)"."""
    status = _STATUS_BY_PHRASE.get(phrase(text))
    if status is None and not vocabulary.REMARKED_STATUSES.isdisjoint(words(text)[:1]):
        return _STATUS_BY_PHRASE[words(text)[0]]
    return status


@lru_cache(maxsize=4096)
def header_meaning(header: str) -> Meaning | None:
    """The meaning that a header has by itself, before its column's values are looked at."""
    key = phrase(header)
    if "#" in header and f"{key}no" in vocabulary.TEXT_HEADERS[Meaning.BIB]:
        return Meaning.BIB
    for meaning, phrases in vocabulary.TEXT_HEADERS.items():
        if key in phrases:
            return meaning
    if key in vocabulary.START_TIME_HEADERS:
        return Meaning.START_TIME
    if key in vocabulary.UNUSED_HEADERS | vocabulary.OTHER_TIME_HEADERS:
        return Meaning.IGNORED
    if mentions(header, vocabulary.UNUSED_WORDS) or words(header)[-2:] == ("km", "h"):
        return Meaning.IGNORED
    if mentions(header, vocabulary.EMERGENCY_WORDS) and mentions(header, vocabulary.CONTACT_WORDS):
        return Meaning.IGNORED
    if total_preference(header) is not None:
        return Meaning.TOTAL
    if mentions(header, vocabulary.CUTOFF_WORDS):
        return Meaning.CUTOFF
    if not any(map(str.isdigit, words(header))) and (
        mentions(header, vocabulary.DISTANCE_WORDS)
        or (len(key) > 1 and any(key in each for each in vocabulary.DISTANCE_UNITS.values()))
    ):
        return Meaning.DISTANCE
    return None


def height_meaning(header: str) -> Meaning | None:
    """For a column of a course list. Trail races write the climb as D+ and the descent as D-."""
    if mentions(header, vocabulary.DESCENT_WORDS) or re.search(r"\bd ?[-−]", fold(header)):
        return None
    if mentions(header, vocabulary.CLIMB_WORDS) or re.search(r"\bd ?\+", fold(header)):
        return Meaning.CLIMB
    return Meaning.ALTITUDE if mentions(header, vocabulary.ALTITUDE_WORDS) else None


def total_preference(header: str) -> int | None:
    """Lower for a more official total time, and None for a header that is not one."""
    units = frozenset().union(*vocabulary.NUMBER_UNITS.values(), ("hh", "mm", "ss", "hms"))
    key = "".join(word for word in words(header) if word not in units)
    return vocabulary.TOTAL_HEADERS.index(key) if key in vocabulary.TOTAL_HEADERS else None


def is_bib(header: str) -> bool:
    return header_meaning(header) is Meaning.BIB


def unpadded(bib: str) -> str:
    """What 007 and 7 have in common, and A07 and A7."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", bib) if "0" in bib else bib


def are_different_names(one: str, other: str) -> bool:
    """Whatever the case and the order of their words. No name differs from a missing one."""
    return bool(one and other) and set(words(one)) != set(words(other))


def visit_name(place: str, visit: int) -> str:
    return place if visit == 1 else f"{place} (lap {visit})"


def is_known_header(cell: str) -> bool:
    return bool(header_meaning(cell) or is_finish(cell) or side_of(cell) or is_doubtful_bib(cell))


def is_doubtful_bib(header: str) -> bool:
    return header == "#" or phrase(header) in vocabulary.DOUBTFUL_BIB_HEADERS


def telling_words(name: str) -> list[str]:
    return [word for word in words(name) if word not in vocabulary.FILLER_WORDS]


def _unnumbered(name: str) -> list[str]:
    """The telling words of "010 - Start" are those of "Start"."""
    telling = telling_words(name)
    return telling[1:] if len(telling) > 1 and telling[0].isdigit() else telling


def is_start(name: str) -> bool:
    """Points that go by number count from zero."""
    telling = _unnumbered(name)
    return len(telling) == 1 and (
        telling[0] in vocabulary.START_WORDS or not "".join(telling_words(name)).strip("0")
    )


def is_finish(name: str) -> bool:
    return not vocabulary.FINISH_WORDS.isdisjoint(_unnumbered(name)[:1])


def km_in(name: str) -> float | None:
    """The distance in a point's name, such as 5k, Km 42 or Hut (12.5 mi)."""
    match = _DISTANCE.search(name)
    if not match:
        return None
    unit = unit_in(match[2] or match[3], vocabulary.DISTANCE_UNITS)
    return float((match[1] or match[4]).replace(",", ".")) * KM_PER_UNIT[unit]


def side_of(word: str) -> Meaning | None:
    if phrase(word) in vocabulary.IN_WORDS:
        return Meaning.TIME_IN
    return Meaning.TIME_OUT if phrase(word) in vocabulary.OUT_WORDS else None


def split_side(header: str) -> tuple[str, Meaning | None]:
    """The point and side in "Hut In", "Out - Hut" or "timeIn". The point may be empty."""
    found = [each for each in _WORD.finditer(header) if fold(each[0]) not in vocabulary.TIME_WORDS]
    if found and (side := side_of(found[-1][0])):
        end = found[-2].end() if len(found) > 1 else 0
        return header[: end + header[end:].startswith(")")], side
    if found and (side := side_of(found[0][0])):
        return header[found[1].start() :], side
    return header, None


def own_header(point: str, side: str) -> str:
    """The header of our exports. It leaves nothing to be inferred, whatever the point is called."""
    return f"{point} (elapsed {side})"


def split_own_header(header: str) -> tuple[str, Meaning | None]:
    match = _OWN_HEADER.fullmatch(header)
    return (match[1], side_of(match[2])) if match else (header, None)
