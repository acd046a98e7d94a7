from typing import Any

from django import forms

from ml.errors import InputError
from webapp.accounts.models import Role, Team
from webapp.races.models import NAME_LENGTH, Race
from webapp.webhooks.addresses import checked_url
from webapp.webhooks.models import URL_LENGTH, Topic

KEY_ROLES = {
    Role.VIEWER: "Read only",
    Role.EDITOR: "Read and change",
    Role.OWNER: "Also publish, erase and delete",
}


class _ForRaces(forms.Form):
    def __init__(self, team: Team, data: Any) -> None:
        super().__init__(data)
        races = Race.objects.filter(event__team=team).order_by("-pk")
        self.fields["race"] = forms.ModelChoiceField(
            races, label="For", required=False, empty_label="Every race of the team"
        )


class KeyForm(_ForRaces):
    name = forms.CharField(max_length=NAME_LENGTH, help_text="The program that will use it.")
    role = forms.TypedChoiceField(
        label="It may",
        choices=list(KEY_ROLES.items()),
        coerce=lambda value: Role(int(value)),
        initial=Role.EDITOR,
    )


class WebhookForm(_ForRaces):
    url = forms.CharField(label="Address", max_length=URL_LENGTH, widget=forms.URLInput)
    topics = forms.MultipleChoiceField(
        label="Call it when",
        choices=Topic.choices,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )

    def clean_url(self) -> str:
        try:
            checked_url(self.cleaned_data["url"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return self.cleaned_data["url"]
