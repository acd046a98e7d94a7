"""Changing a password, and setting a forgotten one."""

from axes.utils import reset as forget_failures
from django.conf import settings
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy

from webapp.pages.accounts.forms import ChangePasswordForm, NewPasswordForm, ResetForm


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    form_class = ChangePasswordForm
    template_name = "accounts/password.html"
    success_url = reverse_lazy("home")
    success_message = gettext_lazy(
        "Your password is changed, and your other devices are signed out."
    )


class NewPassword(SuccessMessageMixin, views.PasswordResetConfirmView):
    form_class = NewPasswordForm
    template_name = "accounts/password.html"
    post_reset_login = True
    success_url = reverse_lazy("home")
    success_message = gettext_lazy("Your new password is set.")

    def form_valid(self, form: SetPasswordForm) -> HttpResponse:
        # Whoever forgot their password has likely locked themselves out by guessing it.
        forget_failures(username=form.user.get_username())
        return super().form_valid(form)


class _SendResetLink(SuccessMessageMixin, views.PasswordResetView):
    form_class = ResetForm
    template_name = "accounts/forgot_password.html"
    subject_template_name = "accounts/reset_subject.txt"
    email_template_name = "accounts/reset_message.txt"
    success_url = reverse_lazy("sign_in")
    success_message = gettext_lazy("If that address has an account, a link is on its way to it.")


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponseBase:
    if settings.SENDS_EMAIL:
        return _SendResetLink.as_view()(request)
    return render(request, _SendResetLink.template_name)
