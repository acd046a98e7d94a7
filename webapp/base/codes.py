"""Messages that are stored as a code with values, and put into words for each reader.

No logic depends on a message's wording, and rewording one changes old rows too. Each app lists
its codes in its own `codes.py`. A code that has been released keeps its name and its values' names.
"""

from functools import cache
from typing import Any

from django.utils.module_loading import autodiscover_modules

# What `Code` makes: its name under "code", beside its values. It is plain JSON.
Coded = dict[str, Any]
# A plain string is a user's own text, or a number written out, and is never translated.
Text = Coded | list[Coded] | str

_templates: dict[str, Any] = {}


class Code:
    def __init__(self, name: str, template: Any) -> None:
        """`template` is a lazy translation, with placeholders in braces."""
        assert name not in _templates, f"two codes are called {name}"
        self.name, _templates[name] = name, template

    def __call__(self, **values: Text | float) -> Coded:
        return {"code": self.name, **values}


@cache
def _all_templates() -> dict[str, Any]:
    autodiscover_modules("codes")
    return _templates


def in_words(text: Any) -> Any:
    """In the active language. A list reads as its items between commas."""
    if isinstance(text, list):
        return ", ".join(map(in_words, text))
    if isinstance(text, dict):
        values = {name: in_words(value) for name, value in text.items()}
        return _all_templates()[values.pop("code")].format(**values)
    return text
