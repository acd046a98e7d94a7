"""The sex in a cell or in a category's name, as F, M or X.

A letter alone can mean either: M is male beside F, "mujer" beside H, and "master" in M1. So a whole
column is read at once.
"""

import re
from collections.abc import Collection

from ml.timing import vocabulary, wording

_SIGNS = {"♀": "F", "♂": "M"}
_BY_WORD = {word: sex for sex, words in vocabulary.SEXES.items() for word in words}
_BY_LETTER = dict.fromkeys("fwvkdz", "F") | dict.fromkeys("mhu", "M") | {"x": "X"}
# SEH and ESF in France, SM40 in Italy, and FV50 and MSEN in Britain.
_JOINED = re.compile(r"(?:se|es|ju|ca|ve)([hfm])|s([mf])|([mfw])(?:v|sen|vet|u)")
_YOUNGEST_GROUP = 14


def sex_by_sign(text: str) -> str:
    return next((sex for sign, sex in _SIGNS.items() if sign in text), "")


def sexes_in_cells(cells: Collection[str]) -> dict[str, str]:
    """For each of a column's different cells that is a known word or letter."""
    return _settled({cell: wording.phrase(cell) for cell in cells})


def sexes_in_categories(categories: Collection[str]) -> dict[str, str]:
    """For each of a race's categories that is for one sex, such as W35, SE H or Senior Women."""
    names = {each: wording.words(re.sub(r"\(.*\)", "", each)) for each in categories}
    # Beside Master A and Master B, the F of Master F is no sex.
    are_lettered = any(words[-1:] in (("a",), ("b",), ("c",)) for words in names.values())
    marks = {each: _mark(words, are_lettered) for each, words in names.items()}
    if set(marks.values()) <= {"m", ""}:
        return {}  # M40 with no F40 may as well be Masters
    return _settled(marks)


def _mark(words: tuple[str, ...], are_lettered: bool) -> str:
    if spelt := [word for word in words if word in _BY_WORD]:
        return spelt[-1]
    if words and words[-1] in set("hfmwx") and not are_lettered:
        return words[-1]
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if joined := _JOINED.fullmatch(word):
            return "".join(joined.groups(""))
        is_age = following.isdecimal() and len(following) <= 4 and int(following) >= _YOUNGEST_GROUP
        if word in set("mfwhdkx") and (is_age or following[1:].isalpha()):
            return word
    return ""


def _settled(marks: dict[str, str]) -> dict[str, str]:
    used, known = set(marks.values()), _BY_WORD | _BY_LETTER
    if "h" in used and used.isdisjoint("fwd"):
        known["m"] = "F"  # hombre and mujer
    if not used.isdisjoint("wf"):
        known["d"] = "X"  # divers, where otherwise it is Damen or donna
    found = {text: sex_by_sign(text) or known.get(mark) for text, mark in marks.items()}
    return {text: sex for text, sex in found.items() if sex}
