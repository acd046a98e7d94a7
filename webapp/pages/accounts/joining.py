"""Signing in, and the two ways to get an account."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.accounts.first_account import first_team, is_open
from webapp.accounts.models import Invitation, Membership, Role, User
from webapp.actions.teams import accept, open_invitations
from webapp.pages.accounts.forms import AccountForm, SignInForm

sign_in = LoginView.as_view(
    form_class=SignInForm,
    template_name="accounts/sign_in.html",
    extra_context={"has_accounts": lambda: User.objects.exists()},
)


@login_not_required
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    if not is_open(token):
        if User.objects.exists():
            return redirect("home")
        raise Http404
    form = AccountForm(request.POST or None)
    if form.is_valid():
        with transaction.atomic():
            user = form.save()
            Membership.objects.create(team=first_team(), user=user, role=Role.OWNER)
        login(request, user)
        return redirect("home")
    return render(request, "accounts/first_account.html", {"form": form})


@login_not_required
def invitation(request: HttpRequest, invitation_token: str) -> HttpResponse:
    """Only a POST accepts it, since mail programs open links to preview them."""
    found = Invitation.opened_by(invitation_token)
    get_object_or_404(open_invitations(found.team), pk=found.pk)
    form = AccountForm(request.POST or None)
    if request.method != "POST" or not (request.user.is_authenticated or form.is_valid()):
        return render(request, "accounts/invitation.html", {"invitation": found, "form": form})
    is_new = not request.user.is_authenticated
    try:
        with transaction.atomic():
            user = request.user if isinstance(request.user, User) else form.save()
            # The audit trail names whoever the request is from.
            request.user = user
            accept(found, user)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("home")
    if is_new:
        login(request, user)
    messages.success(request, gettext("You are now in {team}.").format(team=found.team))
    return redirect("home")
