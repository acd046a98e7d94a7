"""Finding and sorting runners by name, whatever the case and accents, on either database."""

from typing import Any

from django.db import models
from django.db.models import Q

from ml.timing.wording import fold, tidy

# Letters that Unicode does not split into a plain letter and an accent, and the curly apostrophe.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i"}
    | {"æ": "ae", "œ": "oe", "þ": "th", "\u2019": "'"}
)


def folded(text: str) -> str:
    """`Núñez` and `NUNEZ` both give `nunez`. For searching or sorting names in Python."""
    plain = fold(tidy(text))
    return plain if plain.isascii() else plain.translate(_PLAIN)


def runners_named(query: str, via: str = "") -> Q:
    """Each word is in the name, in any order. `via` is the path to the runner, as `runner__`."""
    return Q(*(Q(**{f"{via}folded_name__contains": word}) for word in folded(query).split()))


def runners_matching(query: str, via: str = "") -> Q:
    """For a search box: the very bib, or the name. An empty query matches every row."""
    named = runners_named(query, via)
    return named and Q(**{f"{via}bib__iexact": query.strip()}) | named


class FoldedNameField(models.TextField):
    """Follows the row's `name` on `save` and `bulk_create`."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        setattr(model_instance, self.attname, text := folded(model_instance.name))
        return text
