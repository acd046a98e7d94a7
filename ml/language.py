"""Sentences in the reader's language. They are English until a caller supplies translations.

Each sentence remembers the message and the values that it was made from. A failure in a worker can
therefore be stored, and read later in another language.
"""

from gettext import NullTranslations
from numbers import Integral, Real
from string import Formatter
from typing import Any

_translations: Any = NullTranslations()


class Sentence(str):
    """Text that knows its `source`, which is plain JSON. Joining or slicing it gives plain text."""

    source: Any

    @classmethod
    def of(cls, text: str, source: Any) -> "Sentence":
        sentence = cls(text)
        sentence.source = source
        return sentence

    def format(self, *positional: Any, **values: Any) -> str:
        text = super().format(*positional, **values)
        # Only numbers and text are kept, and neither can fill `{day:%d}` or `{race.name}`.
        needs_objects = any(
            name not in values or (spec and not isinstance(values[name], Real))
            for _, name, spec, _ in Formatter().parse(self)
            if name is not None
        )
        if needs_objects:
            return text
        plain = {name: _plain(value) for name, value in values.items()}
        return self.of(text, self.source | {"values": plain})


def _plain(value: Any) -> Any:
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    return value.source if isinstance(value, Sentence) else str(value)


def is_made_from(text: str, message: str) -> bool:
    """Whether the text is that message, in any language and with any values."""
    source = text.source if isinstance(text, Sentence) else None
    return isinstance(source, dict) and source.get("message") == message


def translate_with(translations: Any) -> None:
    """Takes anything that has `gettext` and `ngettext`."""
    global _translations
    _translations = translations


def gettext(message: str) -> str:
    return Sentence.of(_translations.gettext(message), {"message": str(message)})


def ngettext(singular: str, plural: str, count: int) -> str:
    source = {"message": singular, "plural": plural, "count": int(count)}
    return Sentence.of(_translations.ngettext(singular, plural, int(count)), source)


def gettext_noop(message: str) -> str:
    """For a constant, which stays English here and is translated when it is shown."""
    return Sentence.of(message, {"message": message})
