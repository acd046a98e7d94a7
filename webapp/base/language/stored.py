"""Rows keep their sentences in English, since one team may read them in both languages.

A stored sentence is translated when it is shown, by finding the message that it was made from.
"""

import re
from functools import cache
from pathlib import Path

import polib
from django.conf import settings
from django.template import Library
from django.utils.translation import get_language

from ml.language import Sentence
from webapp.base.codes import in_words

register = Library()
register.filter(in_words)

_PLACEHOLDER = re.compile(r"\{(\w+)[^{}]*\}")


def catalogue_path(language: str) -> Path:
    return settings.LOCALE_PATHS[0] / language / "LC_MESSAGES" / "django.po"


def _pattern(message: str) -> re.Pattern[str]:
    pieces = _PLACEHOLDER.split(message)
    pattern = re.escape(pieces[0])
    for name, text in zip(pieces[1::2], pieces[2::2], strict=True):
        value = r"[\d,]+" if name == "count" else ".*?"
        pattern += f"(?P={name})" if f"(?P<{name}>" in pattern else f"(?P<{name}>{value})"
        pattern += re.escape(text)
    return re.compile(pattern, re.DOTALL)


@cache
def _messages(language: str) -> tuple[dict[str, str], list[tuple[re.Pattern[str], str]]]:
    """All messages, and the patterns of those with placeholders, the most specific first."""
    messages = {}
    path = catalogue_path(language).with_suffix(".mo")
    for entry in polib.mofile(path) if path.exists() else []:
        if entry.msgid_plural:
            messages[entry.msgid], messages[entry.msgid_plural] = entry.msgstr_plural.values()
        elif not entry.msgctxt:
            messages[entry.msgid] = entry.msgstr
    open_ended = [message for message in messages if _PLACEHOLDER.search(message)]
    open_ended.sort(key=lambda message: -len(_PLACEHOLDER.sub("", message)))
    return messages, [(_pattern(message), messages[message]) for message in open_ended]


def _filled(translation: str, values: dict[str, str]) -> str:
    if "sentence" in values:
        values["sentence"] = translated(values["sentence"])
    if "count" in values:
        # A comma between thousands would read as a decimal one.
        values["count"] = values["count"].replace(",", "")
    return _PLACEHOLDER.sub(lambda placeholder: values[placeholder[1]], translation)


def _translation(sentence: str) -> str | None:
    messages, patterns = _messages(get_language() or settings.LANGUAGE_CODE)
    if sentence in messages:
        return messages[sentence]
    for pattern, translation in patterns:
        if match := pattern.fullmatch(sentence):
            return _filled(translation, match.groupdict())
    return None


@register.filter
def translated(sentence: str) -> str:
    """One message, or several between commas. Unknown text stays as it is.

    The values in a message pass through untranslated, except a `{sentence}`.
    """
    if isinstance(sentence, Sentence):
        return in_words(sentence)
    sentence = str(sentence)
    if whole := _translation(sentence):
        return whole
    phrases = [_translation(phrase) or "" for phrase in sentence.split(", ")]
    return ", ".join(phrases) if all(phrases) else sentence
