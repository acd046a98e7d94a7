"""Sentences in the reader's language. They are English until a caller supplies translations."""

from gettext import NullTranslations
from typing import Any

_translations: Any = NullTranslations()


def translate_with(translations: Any) -> None:
    """Takes anything that has `gettext` and `ngettext`."""
    global _translations
    _translations = translations


def gettext(message: str) -> str:
    return _translations.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translations.ngettext(singular, plural, count)


def gettext_noop(message: str) -> str:
    """Marks English that is kept, in a constant or a row, and translated when it is shown."""
    return message
