"""Double clicks, reloads, and pages that another owner's change has made stale."""

import re
from datetime import date, timedelta
from ipaddress import ip_network

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from ml.errors import InputError
from tests.site.accounts.test_teams import ACCOUNT, member_url, roles
from tests.site.conftest import signed_in
from tests.site.support import text, url
from webapp.accounts.first_account import link_path
from webapp.accounts.models import Invitation, Role, Team, User
from webapp.actions import teams
from webapp.actions.links import link_volunteer
from webapp.actions.publishing import publish, unpublish
from webapp.actions.retention import keep_footage_until
from webapp.keys.models import Key
from webapp.pages.accounts.forms import AccountForm
from webapp.sharing.models import Publication, Retention, VolunteerLink
from webapp.webhooks.models import Webhook


def hidden(client, path):
    """The page's hidden fields, as a browser would send them back."""
    inputs = re.findall(r'type="hidden" name="([\w-]+)" value="([^"]*)"', text(client.get(path)))
    return dict(reversed(inputs))


@pytest.mark.parametrize("model", [Key, Webhook, Invitation, VolunteerLink, Team])
def test_a_form_makes_one_however_often_it_is_sent(model, team, race, owner, settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    path, typed = {
        Key: (reverse("keys", args=[team.pk]), {"name": "Mat", "role": Role.EDITOR}),
        Webhook: (
            reverse("webhooks", args=[team.pk]),
            {"url": "http://127.0.0.1:9/", "topics": ["job.finished"]},
        ),
        Invitation: (team.get_absolute_url(), {"action": "invite", "role": Role.EDITOR}),
        VolunteerLink: (url("sharing", race), {"place": race.points.first().place_id}),
        Team: (reverse("new_team"), {"name": "Second"}),
    }[model]
    before, form = model.objects.count(), hidden(owner, path) | typed
    first, second = owner.post(path, form), owner.post(path, form)
    assert model.objects.count() == before + 1 and first.get("Location") == second.get("Location")
    owner.post(path, hidden(owner, path) | typed)
    assert model.objects.count() == before + 2


@pytest.mark.parametrize("since", ["created_at", "used_at", "revoked_at"])
def test_a_reload_shows_the_same_key_until_it_is_old_used_or_revoked(since, team, owner):
    path = reverse("keys", args=[team.pk])
    form = hidden(owner, path) | {"name": "Mat", "role": Role.EDITOR}
    secret = owner.post(path, form).context["secret"]
    assert secret in text(owner.post(path, form))
    team.keys.update(**{since: timezone.now() - timedelta(minutes=3)})
    page = text(owner.post(path, form))
    assert secret not in page and "already made the key Mat" in page and team.keys.count() == 1


def test_another_owner_cannot_replay_a_form_to_see_its_key(team, owner):
    path, other = reverse("keys", args=[team.pk]), signed_in("other@example.org", team, Role.OWNER)
    form = hidden(owner, path) | {"name": "Mat", "role": Role.EDITOR}
    assert owner.post(path, form).context["secret"] != other.post(path, form).context["secret"]


@pytest.fixture(params=["first account", "invitation"])
def account_link(request, team):
    if request.param == "invitation":
        return teams.invite(team, Role.OWNER).get_absolute_url()
    return link_path()


@pytest.mark.parametrize("has_first_answer", [False, True])
def test_a_second_click_on_making_an_account_ends_signed_in(account_link, has_first_answer, team):
    first, second = (Client(enforce_csrf_checks=True) for _ in range(2))
    form = hidden(first, account_link) | ACCOUNT
    second.cookies.load({name: cookie.value for name, cookie in first.cookies.items()})
    first.post(account_link, form)
    browser = first if has_first_answer else second
    assert browser.post(account_link, form)["Location"] == reverse("home")
    assert browser.get(team.get_absolute_url()).status_code == 200
    assert roles(team) == {"new@example.org": Role.OWNER}


def test_two_clicks_that_both_pass_the_form_make_one_account(account_link, team, monkeypatch):
    def save_after_the_other_click(form, commit):
        monkeypatch.undo()
        Client().post(account_link, ACCOUNT)
        return form.save(commit)

    monkeypatch.setattr(AccountForm, "save", save_after_the_other_click)
    (browser := Client()).post(account_link, ACCOUNT)
    assert browser.get(team.get_absolute_url()).status_code == 200 and User.objects.count() == 1


def test_a_used_link_needs_the_password_and_an_unused_one_a_csrf_token(account_link, team):
    assert Client(enforce_csrf_checks=True).post(account_link, ACCOUNT).status_code == 403
    Client().post(account_link, ACCOUNT)
    (stranger := Client()).post(account_link, ACCOUNT | {"password1": "a guess"})
    assert stranger.get(team.get_absolute_url()).status_code == 302


def test_two_invitations_cannot_make_the_same_account(team):
    first, second = (teams.invite(team, Role.VIEWER) for _ in range(2))
    teams.accept(first, User(email="new@example.org"))
    with pytest.raises(InputError, match="sign in first"):
        teams.accept(second, User(email="new@example.org"))
    assert list(teams.open_invitations(team)) == [second]


def test_a_dead_invitation_says_to_ask_for_a_new_one(team, owner):
    used, revoked, old = (teams.invite(team, Role.VIEWER) for _ in range(3))
    Client().post(used.get_absolute_url(), ACCOUNT)
    teams.revoke_invitation(revoked)
    team.invitations.filter(pk=old.pk).update(expires_at=timezone.now())
    for link in (*(each.get_absolute_url() for each in (used, revoked, old)), "/join/cut-short/"):
        page = Client().get(link)
        assert page.status_code == 404 and "Ask whoever sent it for a new one" in text(page)
    late = owner.post(reverse("revoke_invitation", args=[team.pk, used.pk]), follow=True)
    assert "new@example.org has already used that invitation" in text(late)


@pytest.mark.parametrize("change", [{"role": Role.EDITOR}, {"remove": ""}])
def test_a_stale_page_does_not_undo_a_change_of_role(change, team, owner, viewer):
    teams.set_role(viewer.user.memberships.get(), Role.OWNER)
    page = owner.post(member_url(team, viewer), change | {"shown_role": Role.VIEWER}, follow=True)
    assert "Someone made viewer@example.org “Owner”" in text(page)
    assert roles(team)["viewer@example.org"] == Role.OWNER


def test_a_stale_page_does_not_undo_a_new_name(team, owner):
    path = team.get_absolute_url()
    form = hidden(owner, path) | {"action": "rename", "name": "Mine"}
    teams.rename_team(team, {"name": "Theirs"})
    page = text(owner.post(path, form))
    assert "It is now “Theirs”" in page and 'value="Mine"' in page
    owner.post(path, form | {"initial-name": "Theirs"})
    assert list(team.changes.values_list("old", "new")) == [
        ("Theirs", "Mine"),
        ("Home team", "Theirs"),
    ]


def test_a_stale_page_does_not_publish_what_was_made_private(race, owner):
    publish(race)
    form = hidden(owner, url("sharing", race)) | {"action": "publish", "shows_names": "on"}
    unpublish(race)
    page = text(owner.post(url("set_publication", race), form, follow=True))
    assert "“Private”" in page and "“Public, with names”" in page
    assert not Publication.objects.exists()


def test_a_stale_page_does_not_undo_another_date_for_the_footage(race, owner):
    form = hidden(owner, url("sharing", race)) | {"initial-last_day": "", "last_day": "2090-01-01"}
    keep_footage_until(race, date(2095, 6, 1))
    page = text(owner.post(url("set_retention", race), form))
    assert "It is now “2095-06-01”" in page and 'value="2090-01-01"' in page
    owner.post(url("set_retention", race), form | {"last_day": ""})
    assert Retention.objects.get().last_day == date(2095, 6, 1)


def test_revoking_what_is_already_gone_says_so(race, owner):
    address = url("volunteer_link", race, link_volunteer(race, race.points.first().place).pk)
    first, second = owner.post(address), owner.post(address)
    assert (first.status_code, second.status_code) == (302, 404)
    assert "already been deleted or revoked" in text(second)
