"""For migrations: turning English that an earlier release stored into codes and values.

Released migrations call these, so what they return must not change.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from string import Formatter
from typing import Any

from django.db import migrations

from webapp.base.codes import unparsed

# Gives the source of a sentence, or the same text if it knows no template for it.
Recode = Callable[[str], Any]


def _pattern(template: str) -> re.Pattern[str]:
    pattern = ""
    for literal, name, spec, _ in Formatter().parse(template):
        pattern += re.escape(literal)
        if name and f"(?P<{name}>" in pattern:
            pattern += f"(?P={name})"
        elif name:
            value = r"[-+]?\d[\d,]*(?:\.\d+)?%?" if spec or name == "count" else ".*?"
            pattern += f"(?P<{name}>{value})"
    return re.compile(pattern, re.DOTALL)


def _number(text: str) -> float:
    if text.endswith("%"):
        return _number(text[:-1]) / 100
    return (float if "." in text else int)(text.replace(",", ""))


def recoder(
    codes: Mapping[str, str] | None = None,
    messages: Iterable[str | tuple[str, str]] = (),
    **inner: Recode,
) -> Recode:
    """`codes` gives a code's name for each English template, and `messages` are stored as they are.

    A pair in `messages` is a singular and a plural that turn on `{count}`. A keyword names a
    placeholder that holds a sentence of its own. The template with the most fixed text wins.
    """
    heads: dict[str, dict[str, Any]] = {
        english: {"code": code} for english, code in (codes or {}).items()
    }
    for message in messages:
        if isinstance(message, str):
            heads[message] = {"message": message}
        else:
            heads |= {form: {"message": message[0], "plural": message[1]} for form in message}
    longest_first = sorted(heads, key=lambda english: -len(re.sub(r"\{.*?\}", "", english)))
    patterns = [(english, _pattern(english)) for english in longest_first]

    def recode(text: str) -> Any:
        for english, pattern in patterns:
            if not (match := pattern.fullmatch(text)):
                continue
            values: dict[str, Any] = match.groupdict()
            for name, value in values.items():
                if name == "count" or f"{{{name}:" in english:
                    values[name] = _number(value)
                elif name in inner:
                    values[name] = inner[name](value)
            head = heads[english]
            if "code" in head:
                return head | values
            count = {"count": values["count"]} if "plural" in head else {}
            return head | count | ({"values": values} if values else {})
        return text

    return recode


def listed(recode: Recode) -> Recode:
    """For phrases between commas, such as "3 new runners, 2 new times"."""

    def recode_each(text: str) -> Any:
        phrases = [recode(phrase) for phrase in text.split(", ")]
        return text if any(isinstance(phrase, str) for phrase in phrases) else phrases

    return recode_each


def recode_column(model: str, field: str, recode: Recode) -> migrations.RunPython:
    """Put it last in the migration, after the AlterField that makes the column a `WordsField`.

    Postgres alters no table that has changes pending in the same transaction.
    """

    def forwards(apps: Any, schema_editor: Any) -> None:
        rows = apps.get_model(model).objects.using(schema_editor.connection.alias)
        for pk, text in list(rows.exclude(**{field: ""}).values_list("pk", unparsed(field))):
            rows.filter(pk=pk).update(**{field: recode(text)})

    return migrations.RunPython(forwards)
