from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import BaseUserCreationForm
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from webapp.accounts.first_account import first_team, is_open
from webapp.accounts.models import Membership, Role, User


class AccountForm(BaseUserCreationForm):
    class Meta:
        model = User
        fields = ["email"]


sign_in = LoginView.as_view(
    template_name="accounts/sign_in.html",
    extra_context={"has_accounts": lambda: User.objects.exists()},
)


@login_not_required
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    if not is_open(token):
        if User.objects.exists():
            return redirect("home")
        raise Http404
    form = AccountForm(request.POST or None, label_suffix="")
    form.fields["password1"].help_text = "At least 8 characters, and not a common password."
    form.fields["password2"].help_text = ""
    if form.is_valid():
        with transaction.atomic():
            user = form.save()
            Membership.objects.create(team=first_team(), user=user, role=Role.OWNER)
        login(request, user)
        return redirect("home")
    return render(request, "accounts/first_account.html", {"form": form})
