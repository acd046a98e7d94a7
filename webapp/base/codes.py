"""Messages that are stored as a code with values, and put into words for each reader.

No logic depends on a message's wording, and rewording one changes old rows too. Each app lists
its codes in its own `codes.py`. A code that has been released keeps its name and its values' names.

A sentence from `ml.language` can be stored as well. Its code is its English message, so after a
rewording the old rows keep the old English.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.models.functions import Cast
from django.utils import translation
from django.utils.module_loading import autodiscover_modules

from ml.language import Sentence

# What `Code` makes: its name under "code", beside its values. It is plain JSON.
Coded = dict[str, Any]
# A plain string is a user's own text, or a number written out, and is never translated.
Text = Coded | Sequence[Coded | str] | str

_templates: dict[str, Any] = {}


class Code:
    def __init__(self, name: str, template: Any) -> None:
        """`template` is a lazy translation, with placeholders in braces."""
        assert name not in _templates, f"two codes are called {name}"
        self.name, _templates[name] = name, template

    def __call__(self, **values: Text | float) -> Coded:
        return {"code": self.name, **source_of(values)}


def source_of(text: Any) -> Any:
    """As plain JSON, with each sentence replaced by what it was made from."""
    if isinstance(text, list | tuple):
        return [source_of(item) for item in text]
    if isinstance(text, dict):
        return {name: source_of(value) for name, value in text.items()}
    return text.source if isinstance(text, Sentence) else text


@cache
def _all_templates() -> dict[str, Any]:
    autodiscover_modules("codes")
    return _templates


def _code_template(name: str) -> str:
    return str(_all_templates()[name])


def _words(source: Any, template_of: Callable[[str], str] = _code_template) -> Any:
    if isinstance(source, list):
        return ", ".join([_words(item, template_of) for item in source])
    if not isinstance(source, dict):
        return source
    values: Any
    if "code" in source:
        template, values = template_of(source["code"]), source
    elif "plural" in source:
        template = translation.ngettext(source["message"], source["plural"], source["count"])
        values = source.get("values")
    else:
        template, values = translation.gettext(source["message"]), source.get("values")
    if values is None:
        return template
    return template.format_map(
        {n: v if isinstance(v, str) else _words(v, template_of) for n, v in values.items()}
    )


def in_words(text: Any) -> Any:
    """In the active language. A list reads as its items between commas."""
    source = source_of(text)
    return Sentence.of(_words(source), source) if isinstance(source, list | dict) else source


def all_in_words(sources: Iterable[Any]) -> list[str]:
    """`in_words` of thousands of `parsed` texts, which translates each code once."""
    template_of = cache(_code_template)
    return [str(_words(source, template_of)) for source in sources]


def parsed(stored: str) -> Any:
    """What a `WordsField`'s column holds. Text written past the field reads as it stands."""
    try:
        return json.loads(stored)
    except ValueError:
        return stored


def all_parsed(stored: Sequence[str]) -> list[Any]:
    """All at once, which is several times faster, unless one was written past the field."""
    together = parsed(f"[{','.join(stored)}]")
    is_whole = isinstance(together, list) and len(together) == len(stored)
    return together if is_whole else list(map(parsed, stored))


if TYPE_CHECKING:
    _TextField = models.TextField[Text, str]
else:
    _TextField = models.TextField


class WordsField(_TextField):
    """Takes any `Text`, and reads as a string in the language that is active as the row is loaded.

    The column holds JSON, or "" for no text, so a query can test it only for equality.
    """

    def from_db_value(self, stored: str | None, *_: Any) -> str | None:
        return stored and in_words(parsed(stored))

    def to_python(self, text: Any) -> Any:
        return text

    def get_prep_value(self, text: Any) -> str | None:
        if not text:
            return None if text is None else ""
        return json.dumps(source_of(text), ensure_ascii=False, sort_keys=True)


def unparsed(field: str) -> Cast:
    """In a query, the text that a `WordsField`'s column holds."""
    return Cast(field, models.TextField())
