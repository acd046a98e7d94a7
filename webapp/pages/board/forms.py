from typing import Any

from django import forms
from django.utils.translation import gettext

from webapp.board.editions import Matches, is_in_course_order, matched_points, possible_editions
from webapp.races.models import Race


class EditionForm(forms.Form):
    def __init__(self, race: Race, data: Any = None) -> None:
        super().__init__(data)
        self.others = possible_editions(race).exclude(later_editions=race)
        self.fields["edition"] = forms.ModelChoiceField(
            self.others, empty_label=None, label=gettext("Race")
        )


class MatchesForm(forms.Form):
    """For each of a race's points, the same point of one earlier edition."""

    def __init__(self, race: Race, edition: Race, data: Any = None) -> None:
        super().__init__(data, prefix=str(edition.pk))
        self.edition, theirs = edition, edition.points.in_bulk()
        choices = [
            ("", gettext("No such point")),
            *((pk, point.name) for pk, point in theirs.items()),
        ]
        matches = matched_points(race, edition)
        self.matched_count = sum(map(bool, matches))
        self.is_in_order = is_in_course_order(matches)
        for point, match in zip(race.points.all(), matches, strict=True):
            self.fields[str(point.pk)] = forms.TypedChoiceField(
                label=point.name,
                choices=choices,
                coerce=lambda pk: theirs[int(pk)],
                initial=match and match.pk,
                empty_value=None,
                required=False,
            )

    def matches(self) -> Matches:
        return [self.cleaned_data[name] for name in self.fields]
