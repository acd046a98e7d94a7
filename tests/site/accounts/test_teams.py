import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.site.support import text
from webapp.accounts.models import Role, User
from webapp.actions.teams import invite

PASSWORD = "over the hills 117"
ACCOUNT = {"email": "New@example.org", "password1": PASSWORD, "password2": PASSWORD}


def roles(team):
    return dict(team.memberships.values_list("user__email", "role"))


def member_url(team, client):
    return reverse("member", args=[team.pk, client.user.memberships.get().pk])


def test_an_invitation_makes_one_account_with_its_role(team, owner, race):
    owner.post(team.get_absolute_url(), {"action": "invite", "role": Role.VIEWER})
    link, newcomer = team.invitations.get().get_absolute_url(), Client()
    assert link in text(owner.get(team.get_absolute_url()))
    assert "Join Home team" in text(newcomer.get(link))
    assert "Ultra" in text(newcomer.post(link, ACCOUNT, follow=True))
    assert roles(team)["new@example.org"] == Role.VIEWER
    assert Client().post(link, ACCOUNT | {"email": "second@example.org"}).status_code == 404


def test_an_account_joins_a_second_team(team, outsider):
    outsider.post(invite(team, Role.EDITOR).get_absolute_url())
    assert roles(team) == {"outsider@example.org": Role.EDITOR}


def test_an_invitation_cannot_take_over_an_account(team, outsider):
    link = invite(team, Role.EDITOR).get_absolute_url()
    assert "already exists" in text(
        Client().post(link, ACCOUNT | {"email": "OUTSIDER@example.org"})
    )
    assert roles(team) == {}


def test_a_member_neither_spends_an_invitation_nor_rises_by_it(team, viewer):
    viewer.post(invite(team, Role.OWNER).get_absolute_url())
    assert team.invitations.exists() and roles(team) == {"viewer@example.org": Role.VIEWER}


def test_an_old_invitation_opens_nothing(team):
    link = invite(team, Role.EDITOR).get_absolute_url()
    team.invitations.update(expires_at=timezone.now())
    assert Client().post(link, ACCOUNT).status_code == 404 and not User.objects.exists()


def test_only_owners_see_invitations(team, editor):
    assert invite(team, Role.OWNER).token not in text(editor.get(team.get_absolute_url()))


@pytest.mark.parametrize("form", [{"role": Role.EDITOR}, {"remove": ""}, None])
def test_the_last_owner_stays(team, owner, editor, form):
    path = member_url(team, owner) if form else reverse("leave_team", args=[team.pk])
    assert "A team needs an owner" in text(owner.post(path, form, follow=True))
    assert roles(team)["owner@example.org"] == Role.OWNER


def test_an_owner_who_hands_over_and_leaves_has_no_way_back(team, owner, editor, race):
    link = invite(team, Role.OWNER).get_absolute_url()
    owner.post(member_url(team, editor), {"role": Role.OWNER})
    owner.post(reverse("leave_team", args=[team.pk]))
    assert roles(team) == {"editor@example.org": Role.OWNER}
    assert owner.get(race.get_absolute_url()).status_code == owner.post(link).status_code == 404


def test_only_an_owner_makes_another_team(owner, editor):
    assert editor.post(reverse("new_team"), {"name": "Second"}).status_code == 403
    assert Client().get(reverse("new_team")).status_code == 302
    owner.post(reverse("new_team"), {"name": "Second"})
    assert owner.user.memberships.get(team__name="Second").role == Role.OWNER
