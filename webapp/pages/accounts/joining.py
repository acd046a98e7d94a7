"""Signing in, and the two ways to get an account.

A double click sends an account's form twice, and the browser shows only the second answer. That
one must end signed in too. If the first answer's cookies have arrived by then, the second request
is signed in already and its CSRF token is out of date. It is sent on before the token is checked.
"""

from contextlib import suppress

from django.contrib import messages
from django.contrib.auth import authenticate, login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from ml.errors import InputError
from webapp.accounts.first_account import is_token
from webapp.accounts.models import Invitation, User
from webapp.actions import teams
from webapp.pages.accounts.forms import AccountForm, SignInForm

sign_in = LoginView.as_view(
    form_class=SignInForm,
    template_name="accounts/sign_in.html",
    extra_context={"has_accounts": lambda: User.objects.exists()},
)


def _sign_in_again(request: HttpRequest, users: QuerySet[User]) -> bool:
    """Signs in one of these users, if the form holds their address and password."""
    email, password = (request.POST.get(name, "") for name in ("email", "password1"))
    email = email.replace("\0", "").strip().lower()
    if users.filter(email=email).exists() and (
        user := authenticate(request, username=email, password=password)
    ):
        login(request, user)
        return True
    return False


@login_not_required
@csrf_exempt
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("home")
    return _first_account(request, token)


@csrf_protect
def _first_account(request: HttpRequest, token: str) -> HttpResponse:
    if not is_token(token):
        if User.objects.exists():
            return redirect("home")
        raise Http404
    form = AccountForm(request.POST or None)
    if form.is_valid():
        with suppress(InputError):
            teams.create_first_account(user := form.save(commit=False))
            login(request, user)
            return redirect("home")
    if User.objects.exists():
        _sign_in_again(request, User.objects.all())
        return redirect("home")
    return render(request, "accounts/first_account.html", {"form": form})


def _dead_invitation(request: HttpRequest) -> HttpResponse:
    """The same for a wrong token as for one that has ended."""
    context = {"days": teams.INVITATION_DAYS}
    return render(request, "accounts/dead_invitation.html", context, status=404)


def _joined(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    messages.success(request, gettext("You are now in {team}.").format(team=invitation.team))
    return redirect("home")


@login_not_required
@csrf_exempt
def invitation(request: HttpRequest, invitation_token: str) -> HttpResponse:
    try:
        found = Invitation.opened_by(invitation_token)
    except Http404:
        return _dead_invitation(request)
    if request.user.is_authenticated and found.used_by == request.user:
        return redirect("home")
    return _invitation(request, found)


@csrf_protect
def _invitation(request: HttpRequest, found: Invitation) -> HttpResponse:
    """Only a POST accepts it, since mail programs open links to preview them."""
    form, problem = AccountForm(request.POST or None), ""
    account = request.user if isinstance(request.user, User) else None
    if request.method == "POST" and (account or form.is_valid()):
        user = account or form.save(commit=False)
        try:
            teams.accept(found, user)
        except InputError as error:
            problem = str(error)
        else:
            if not account:
                login(request, user)
            return _joined(request, found)
    if not teams.open_invitations(found.team).filter(pk=found.pk).exists():
        used_by = User.objects.filter(used_invitations=found)
        if (account and used_by.contains(account)) or _sign_in_again(request, used_by):
            return _joined(request, found)
        return _dead_invitation(request)
    if problem:
        messages.error(request, problem)
        return redirect("home" if account else request.path)
    return render(request, "accounts/invitation.html", {"invitation": found, "form": form})
