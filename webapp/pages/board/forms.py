from typing import Any

from django import forms
from django.utils.translation import gettext

from webapp.actions.editions import match_points
from webapp.board.editions import is_in_course_order, matched_points, possible_editions
from webapp.pages.based_on import BasedOnForm
from webapp.pages.sent_once import SentOnceForm
from webapp.races.models import Place, Race, Runner
from webapp.stations.models import NOTE_LENGTH, TOKEN_PATTERN, Drop, Note


class EditionForm(forms.Form):
    def __init__(self, race: Race, data: Any = None) -> None:
        super().__init__(data)
        self.others = possible_editions(race).exclude(later_editions=race)
        self.fields["edition"] = forms.ModelChoiceField(
            self.others, empty_label=None, label=gettext("Race")
        )


class _PointField(forms.TypedChoiceField):
    def prepare_value(self, value: Any) -> Any:
        return str(getattr(value, "pk", value or ""))


class MatchesForm(BasedOnForm):
    """For each of a race's points, the same point of one earlier edition."""

    def __init__(self, race: Race, edition: Race, data: Any = None) -> None:
        super().__init__(data, prefix=str(edition.pk))
        self.race, self.edition = race, edition
        theirs = {str(point.pk): point for point in edition.points.all()}
        choices = [("", gettext("No such point")), *((pk, its.name) for pk, its in theirs.items())]
        self._stored = matched_points(race, edition)
        self.matched_count = sum(map(bool, self._stored))
        self.is_in_order = is_in_course_order(self._stored)
        for point, match in zip(race.points.all(), self._stored, strict=True):
            self.fields[str(point.pk)] = _PointField(
                label=point.name,
                choices=choices,
                coerce=theirs.get,
                initial=match,
                empty_value=None,
                required=False,
            )

    def _in_words(self, name: str, value: Any) -> str:
        return value.name if value else gettext("No such point")

    def save(self) -> bool:
        return self.saved_by(lambda *_: self._match())

    def _match(self) -> None:
        matches, seen = [], []
        for name, stored in zip(self.fields, self._stored, strict=True):
            shown = self.data.get(self[name].html_initial_name, str(stored.pk if stored else ""))
            matches.append(self.cleaned_data[name])
            seen.append(int(shown[:18]) if shown.isdecimal() else None)
        match_points(self.race, self.edition, matches, seen)


class DropForm(forms.Form):
    reason = forms.ChoiceField(choices=Drop.Reason.choices)
    seen_status = forms.ChoiceField(choices=Runner.Status.choices, required=False)


class NoteForm(SentOnceForm):
    kind = forms.ChoiceField(choices=[c for c in Note.Kind.choices if c[0] != Note.Kind.ANSWER])
    text = forms.CharField(max_length=NOTE_LENGTH, required=False)
    # With spaces between them.
    tokens = forms.RegexField(
        rf"^{TOKEN_PATTERN}( {TOKEN_PATTERN}){{0,19}}\Z", strip=True, required=False
    )

    def __init__(self, data: Any = None, race: Race | None = None) -> None:
        super().__init__(data)
        places = Place.objects.filter(event=race.event_id if race else 0)
        self.fields["place"] = forms.ModelChoiceField(places, required=False)

    def clean_tokens(self) -> list[str]:
        return self.cleaned_data["tokens"].split()
