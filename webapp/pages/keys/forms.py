from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy, pgettext

from ml.errors import InputError
from webapp.accounts.models import Role, Team
from webapp.pages.sent_once import SentOnceForm
from webapp.races.models import NAME_LENGTH, Race
from webapp.webhooks.addresses import checked_url
from webapp.webhooks.models import URL_LENGTH, Topic

KEY_ROLES = {
    Role.VIEWER: gettext_lazy("Read only"),
    Role.EDITOR: gettext_lazy("Read and change"),
    Role.OWNER: gettext_lazy("Also publish, erase and delete"),
}


class _ForRaces(SentOnceForm):
    def __init__(self, team: Team, data: Any) -> None:
        super().__init__(data)
        races = Race.objects.filter(event__team=team).order_by("-pk")
        self.fields["race"] = forms.ModelChoiceField(
            races,
            label=pgettext("which races", "For"),
            required=False,
            empty_label=gettext("Every race of the team"),
        )


class KeyForm(_ForRaces):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        max_length=NAME_LENGTH,
        help_text=gettext_lazy("The program that will use it."),
    )
    role = forms.TypedChoiceField(
        label=gettext_lazy("It may"),
        choices=list(KEY_ROLES.items()),
        coerce=lambda value: Role(int(value)),
        initial=Role.EDITOR,
    )


class WebhookForm(_ForRaces):
    url = forms.CharField(
        label=gettext_lazy("Address"), max_length=URL_LENGTH, widget=forms.URLInput
    )
    topics = forms.MultipleChoiceField(
        label=gettext_lazy("Call it when"),
        choices=Topic.choices,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": gettext_lazy("Choose at least one.")},
    )
    includes_steps = forms.BooleanField(
        label=gettext_lazy("Also for the small steps of a job"),
        help_text=gettext_lazy("Such as each preview. A long recording has thousands."),
        required=False,
    )

    def clean_url(self) -> str:
        try:
            checked_url(self.cleaned_data["url"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return self.cleaned_data["url"]
