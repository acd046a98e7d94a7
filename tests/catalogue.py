"""`python -m tests.catalogue` brings the Spanish catalogue up to date and compiles it.

It stands in for `makemessages` and `compilemessages`, which need GNU gettext's programs.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polib
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parent.parent
CATALOGUE = ROOT / "locale/es/LC_MESSAGES/django.po"
COMPILED = CATALOGUE.with_suffix(".mo")

_MARKER = re.compile(r"_|(n?p?)gettext(?:_lazy|_noop)?")
_LITERAL = r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_TEMPLATE_CALL = re.compile(rf"\b(?:_|n?p?gettext)\({_LITERAL}(?:, {_LITERAL})*(?:, ?count)?\)")


class Message(NamedTuple):
    context: str
    singular: str
    plural: str


def _marked_in(python: str) -> Iterator[Message]:
    for node in ast.walk(ast.parse(python)):
        if isinstance(node, ast.Call) and (marker := _MARKER.fullmatch(ast.unparse(node.func))):
            kind = marker[1] or ""
            wanted = node.args[: len(kind) + 1]
            texts = [each.value for each in wanted if isinstance(each, ast.Constant)]
            if len(texts) > len(kind):
                context = texts.pop(0) if "p" in kind else ""
                yield Message(context, texts[0], texts[1] if "n" in kind else "")


def marked_messages() -> dict[Message, list[str]]:
    """Each message, with the files that use it."""
    found: dict[Message, list[str]] = {}
    code = [path for name in ("ml", "webapp", "workers") for path in (ROOT / name).rglob("*.py")]
    for path in sorted([*code, *(ROOT / "templates").rglob("*.*")]):
        source = path.read_text()
        if path.suffix != ".py":
            source = "\n".join(_TEMPLATE_CALL.findall(templatize(source)))
        if "gettext" in source or path.suffix != ".py":
            for message in dict.fromkeys(_marked_in(source)):
                found.setdefault(message, []).append(str(path.relative_to(ROOT)))
    return found


def message_of(entry: polib.POEntry) -> Message:
    return Message(entry.msgctxt or "", entry.msgid, entry.msgid_plural)


def updated_catalogue() -> polib.POFile:
    """New messages come without Spanish, and those no longer used are gone."""
    catalogue = polib.pofile(CATALOGUE, wrapwidth=100)
    known = {message_of(entry): entry for entry in catalogue}
    catalogue.clear()
    for message, files in marked_messages().items():
        entry = known.get(message) or polib.POEntry(
            msgctxt=message.context or None,
            msgid=message.singular,
            msgid_plural=message.plural,
            msgstr_plural={0: "", 1: ""} if message.plural else {},
        )
        entry.occurrences = [(file, "") for file in files]
        catalogue.append(entry)
    return catalogue


def save(catalogue: polib.POFile) -> None:
    catalogue.save(CATALOGUE)
    catalogue.save_as_mofile(COMPILED)


if __name__ == "__main__":
    save(updated_catalogue())
