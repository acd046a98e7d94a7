from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.core.cache import cache
from django.utils.translation import gettext, gettext_lazy

from webapp.accounts.models import Role, User
from webapp.pages.based_on import BasedOnForm
from webapp.pages.sent_once import SentOnceForm

_RESET_PAUSE_SECONDS = 300


class _ShortAdvice(forms.BaseForm):
    """In place of Django's list of password rules."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        *_, first, again = self.fields.values()
        first.help_text = gettext("At least 8 characters, and not a common password.")
        again.help_text = ""


class SignInForm(auth_forms.AuthenticationForm):
    # Marked here, since Django's own Spanish for it calls a password a key.
    error_messages = auth_forms.AuthenticationForm.error_messages | {
        "invalid_login": gettext_lazy(
            "Please enter a correct %(username)s and password."
            " Note that both fields may be case-sensitive."
        )
    }


class AccountForm(_ShortAdvice, auth_forms.BaseUserCreationForm):
    class Meta:
        model = User
        fields = ["email"]


class ChangePasswordForm(_ShortAdvice, auth_forms.PasswordChangeForm):
    pass


class NewPasswordForm(_ShortAdvice, auth_forms.SetPasswordForm):
    pass


class ResetForm(auth_forms.PasswordResetForm):
    def get_users(self, email: str) -> Iterable[User]:
        """One message every few minutes, so that the form cannot flood a mailbox."""
        key = f"reset-{sha256(email.lower().encode()).hexdigest()}"
        users = User.objects.filter(email=email.lower())
        return users if users and cache.add(key, True, _RESET_PAUSE_SECONDS) else []


class _TeamName(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=200)


class NewTeamForm(SentOnceForm, _TeamName):
    pass


class RenameTeamForm(BasedOnForm, _TeamName):
    pass


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        label=gettext_lazy("Role"),
        choices=Role.choices,
        coerce=lambda text: Role(int(text)),
        initial=Role.EDITOR,
    )


class InvitationForm(SentOnceForm, RoleForm):
    note = forms.CharField(label=gettext_lazy("Who it is for"), max_length=200, required=False)
    field_order = ["note", "role"]
