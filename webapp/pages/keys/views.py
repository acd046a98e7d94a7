"""The pages on which a team's owners keep its keys and webhooks."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache

from ml.errors import InputError
from webapp.accounts.access import require_role
from webapp.accounts.models import Role, Team
from webapp.actions import subscriptions
from webapp.actions.keys import create_key, revoke_key
from webapp.base.paging import page_of
from webapp.pages.keys.forms import KEY_ROLES, KeyForm, WebhookForm
from webapp.webhooks import outbox


def _owned_team(request: HttpRequest, team_id: int) -> Team:
    require_role(request, team_id, Role.OWNER)
    return Team.objects.get(pk=team_id)


@never_cache
def key_list(request: HttpRequest, team_id: int) -> HttpResponse:
    team, secret = _owned_team(request, team_id), ""
    form = KeyForm(team, request.POST or None)
    if form.is_valid():
        try:
            # No redirect: the secret would have to be stored to outlive one.
            _, secret = create_key(team, user_id=request.user.pk, **form.arguments(request))
        except InputError as error:
            messages.error(request, str(error))
        form = KeyForm(team, None)
    keys = team.keys.filter(revoked_at=None).select_related("race").order_by("-pk")
    rows = [(key, KEY_ROLES[Role(key.role)]) for key in keys]
    context = {"team": team, "form": form, "secret": secret, "rows": rows}
    return render(request, "api/keys.html", context)


def revoke(request: HttpRequest, team_id: int, key_id: int) -> HttpResponse:
    key = get_object_or_404(_owned_team(request, team_id).keys, pk=key_id)
    if request.method == "POST":
        revoke_key(key)
        messages.success(request, gettext("The key {name} is revoked.").format(name=key))
    return redirect("keys", team_id)


def webhook_list(request: HttpRequest, team_id: int) -> HttpResponse:
    team = _owned_team(request, team_id)
    form = WebhookForm(team, request.POST or None)
    if form.is_valid():
        made = subscriptions.subscribe(team, user_id=request.user.pk, **form.arguments(request))
        return redirect("webhook", team.pk, made.pk)
    webhooks = team.webhooks.select_related("race").order_by("-pk")
    return render(request, "api/webhooks.html", {"team": team, "form": form, "webhooks": webhooks})


def webhook_page(request: HttpRequest, team_id: int, webhook_id: int) -> HttpResponse:
    team = _owned_team(request, team_id)
    webhook, action = get_object_or_404(team.webhooks, pk=webhook_id), request.POST.get("action")
    if action == "delete":
        subscriptions.unsubscribe(webhook)
        return redirect("webhooks", team.pk)
    if action in ("on", "off"):
        subscriptions.change(webhook, user_id=request.user.pk, is_active=action == "on")
    elif (again := request.POST.get("again", "")).isdecimal():
        subscriptions.send_again(get_object_or_404(webhook.deliveries, pk=again[:18]))
    if request.method == "POST":
        return redirect("webhook", team.pk, webhook.pk)
    page = page_of(request, webhook.deliveries.prefetch_related("attempts").order_by("-pk"))
    context = {"team": team, "webhook": webhook, "page": page, "kept_days": outbox.KEPT_FOR.days}
    return render(request, "api/webhook.html", context)


urlpatterns = [
    path("keys/", key_list, name="keys"),
    path("keys/<int:key_id>/revoke/", revoke, name="revoke_key"),
    path("webhooks/", webhook_list, name="webhooks"),
    path("webhooks/<int:webhook_id>/", webhook_page, name="webhook"),
]
