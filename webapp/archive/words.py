"""Stored messages, which travel as their codes and values so that they can still be translated.

A message's text is used as a format string, so one from an archive may do no more than fill in its
own values.
"""

import re
from string import Formatter
from typing import Annotated, Any

from django.conf import settings
from django.utils import translation
from pydantic import AfterValidator

from webapp.archive.values import LONGEST_TEXT, require, storable
from webapp.base.codes import in_words, source_of

_MOST_PLACEHOLDERS = 20
# Such as `,` and `.1f`. A width could ask for any amount of memory.
_NUMBER_FORMAT = re.compile(r"\+?,?(\.\d)?[dfg%]?")


def _check_template(template: Any) -> None:
    require(isinstance(template, str), "a message is not text")
    places = [part for part in Formatter().parse(template) if part[1] is not None]
    require(len(places) <= _MOST_PLACEHOLDERS, "a message has too many placeholders")
    for _, name, spec, conversion in places:
        is_plain = name and name.isidentifier() and _NUMBER_FORMAT.fullmatch(spec or "")
        require(is_plain and not conversion, "a message has a placeholder that is not a plain name")


def _check_parts(source: Any) -> None:
    """From the inside out, so that nothing is put into words before its parts are known to fit."""
    if isinstance(source, list):
        require(all(isinstance(part, str | dict) for part in source), "a list holds no words")
        parts = source
    elif isinstance(source, dict) and "code" in source:
        parts = [*source.values()]
    elif isinstance(source, dict):
        require(isinstance(source["message"], str), "a message is not text")
        if "values" in source:
            _check_template(source["message"])
            _check_template(source.get("plural", ""))
        parts = [*source.get("values", {}).values()]
    else:
        parts = []
    for part in parts:
        _check_parts(part)
    for language, _ in settings.LANGUAGES:
        with translation.override(language):
            length = len(str(in_words(source)))
        require(length <= LONGEST_TEXT, f"it has more than {LONGEST_TEXT} characters")


def _checked_source(words: Any) -> Any:
    source = storable(source_of(words))
    require(isinstance(source, str | list | dict), "it is neither text nor a message")
    try:
        _check_parts(source)
    except (ArithmeticError, AttributeError, LookupError, TypeError) as error:
        raise ValueError("it is a message that cannot be put into words") from error
    return source


WORDS: Any = Annotated[Any, AfterValidator(_checked_source)]
