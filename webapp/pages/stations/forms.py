import json
import re
from datetime import UTC, datetime

from django import forms
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.stations.inbox import Typed
from webapp.stations.models import KEY_LENGTH

MOST_ENTRIES = 50
_LARGEST_ID = 2**53
_YEAR_3000_MS = 32_503_680_000_000
# Control characters, and half an emoji. No drop is refused for what a keyboard put in its note.
_UNSTORABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class _EntryForm(forms.Form):
    """Only the shape. A bad bib or side is refused later, and alone."""

    key = forms.SlugField(max_length=KEY_LENGTH)
    bib = forms.Field(required=False)
    side = forms.CharField()
    at_ms = forms.IntegerField(min_value=0, max_value=_YEAR_3000_MS)
    taken_back = forms.BooleanField(required=False)
    race = forms.IntegerField(required=False, min_value=1, max_value=_LARGEST_ID)
    reason = forms.Field(required=False)
    answer = forms.Field(required=False)
    note = forms.Field(required=False)
    # Ids, with commas between them.
    points = forms.RegexField(r"^[0-9]{1,15}(,[0-9]{1,15}){0,499}\Z", required=False)


def read_batch(body: bytes) -> list[Typed]:
    try:
        entries = json.loads(body)
    except (ValueError, RecursionError):
        entries = None
    if not isinstance(entries, list) or len(entries) > MOST_ENTRIES:
        raise InputError(
            gettext("Send a JSON list of at most {most_entries} entries.").format(
                most_entries=MOST_ENTRIES
            )
        )
    return [_typed(entry) for entry in entries]


def _typed(entry: object) -> Typed:
    form = _EntryForm(entry if isinstance(entry, dict) else {})
    if not form.is_valid():
        raise InputError(
            gettext("An entry has no valid {fields}.").format(fields=" or ".join(form.errors))
        )
    fields = form.cleaned_data
    at = datetime.fromtimestamp(fields["at_ms"] / 1000, UTC)
    texts = {name: str(fields[name] or "") for name in ("bib", "reason", "answer", "note")}
    return Typed(
        key=fields["key"],
        side=fields["side"],
        at=at,
        taken_back=fields["taken_back"],
        race_id=fields["race"],
        point_ids=tuple(int(pk) for pk in fields["points"].split(",") if pk),
        **texts | {"note": " ".join(_UNSTORABLE.sub(" ", texts["note"]).split())},
    )
