from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from webapp.pages.based_on import BasedOnForm
from webapp.pages.sent_once import SentOnceForm
from webapp.races.models import NAME_LENGTH, Place, Race


class VolunteerLinkForm(SentOnceForm):
    note = forms.CharField(
        label=gettext_lazy("Who it is for"), max_length=NAME_LENGTH, required=False
    )

    def __init__(self, race: Race, data: Any = None) -> None:
        super().__init__(data)
        places = Place.objects.filter(pk__in=race.points.values("place")).order_by("pk")
        self.fields["place"] = forms.ModelChoiceField(
            places, empty_label=None, label=gettext("Place")
        )
        self.order_fields(["place"])


class RetentionForm(BasedOnForm):
    last_day = forms.DateField(
        label=gettext_lazy("Keep it until the end of"),
        required=False,
        error_messages={"invalid": gettext_lazy("That is not a date.")},
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )
