"""Forms that make something new, and make it once however often they are sent."""

import json
import secrets
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.crypto import salted_hmac


class SentOnceForm(forms.Form):
    # New each time the page is shown, so that two alike can still be made on purpose.
    form_id = forms.CharField(
        widget=forms.HiddenInput, required=False, initial=lambda: secrets.token_urlsafe(32)
    )

    def __getitem__(self, name: str) -> forms.BoundField:
        # Django would repeat a field whose first value comes from a function.
        self.fields["form_id"].show_hidden_initial = False
        return super().__getitem__(name)

    def arguments(self, request: HttpRequest) -> dict[str, Any]:
        """The cleaned fields, with the `submission` of `MadeOnce`."""
        fields = dict(self.cleaned_data)
        if not fields.pop("form_id"):
            return fields
        sent = [request.user.pk, request.path, *map(request.POST.getlist, self.fields)]
        submission = salted_hmac("submission", json.dumps(sent), algorithm="sha256").hexdigest()
        return fields | {"submission": submission}
