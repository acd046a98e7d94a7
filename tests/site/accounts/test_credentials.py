"""What ends when someone leaves a team, or loses a role."""

import re
from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.site.accounts.test_teams import member_url, roles
from tests.site.conftest import signed_in
from tests.site.support import text
from webapp.accounts.codes import CREDENTIAL_KEPT
from webapp.accounts.models import Role
from webapp.actions.feeds import open_feed
from webapp.actions.keys import create_key
from webapp.actions.links import link_runner, link_volunteer
from webapp.actions.teams import invite, set_role
from webapp.keys.rates import store_counts

NEWS = {"url": "http://127.0.0.1:9/news", "topics": ["job.finished"]}


@pytest.fixture
def leaver(team, owner, settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    return signed_in("leaver@example.org", team, Role.OWNER)


def key_made_by(client, team, name, role=Role.EDITOR):
    page = client.post(reverse("keys", args=[team.pk]), {"name": name, "role": role})
    return Client(headers={"Authorization": f"Bearer {page.context['secret']}"})


def works(program):
    return program.get("/api/v1/races/").status_code == 200


def preselected(page):
    return dict(re.findall(r'name="([\w-]+)" value="(\w+)" required checked', text(page)))


def test_their_keys_webhooks_and_links_end_and_nobody_else_s(team, owner, leaver, race):
    theirs = key_made_by(leaver, team, "Script", Role.OWNER)
    others = key_made_by(owner, team, "Mat")
    command_key, _ = create_key(team, "From the command", Role.OWNER)
    for client in (leaver, owner):
        client.post(reverse("webhooks", args=[team.pk]), NEWS)
    theirs.post("/api/v1/webhooks/", NEWS, "application/json")
    team.keys.update(used_at=timezone.now() - timedelta(days=8))
    runner = race.runners.create(bib="7")
    links = [link_runner(runner), link_volunteer(race, race.points.first().place)]
    links.append(open_feed(race, "Timer"))

    path = member_url(team, leaver)
    question = owner.post(path, {"remove": ""})
    assert "leaver@example.org" in roles(team) and "Runners&#x27; links of Ultra" in text(question)
    owner.post(path, {"remove": "", **preselected(question)})

    assert "leaver@example.org" not in roles(team) and not works(theirs) and works(others)
    assert team.keys.get(pk=command_key.pk).revoked_at is None
    assert [each.is_active for each in team.webhooks.order_by("pk")] == [False, True, False]
    assert {Client().get(link.get_absolute_url()).status_code for link in links} == {404}


def test_a_timing_feed_needs_an_answer_and_can_be_kept(team, owner, leaver, race):
    feed = key_made_by(leaver, team, "Mat")
    race.start = timezone.now()
    race.save()
    link_volunteer(race, race.points.first().place)
    assert works(feed)
    store_counts()

    path = member_url(team, leaver)
    question = owner.post(path, {"remove": ""})
    assert not preselected(question) and text(question).count("A race may depend on it") == 2
    answers = {"remove": "", f"key-{team.keys.get().pk}": "keep"}
    assert owner.post(path, answers).status_code == 200 and "leaver@example.org" in roles(team)
    owner.post(path, answers | {f"volunteers-{race.pk}": "end"})

    assert "leaver@example.org" not in roles(team)
    assert works(feed) and not race.volunteer_links.exists()
    assert (
        team.changes.get(new=CREDENTIAL_KEPT(email="leaver@example.org")).who == "owner@example.org"
    )


def test_each_step_down_ends_only_what_the_new_role_could_not_do(team, leaver, race):
    programs = [key_made_by(leaver, team, role.label, role) for role in Role]
    link_volunteer(race, race.points.first().place)
    member, left = leaver.user.memberships.get(), []
    for role in (Role.EDITOR, Role.VIEWER, None):
        set_role(member, role)
        left.append((sum(map(works, programs)), race.volunteer_links.count()))
    assert left == [(2, 1), (1, 0), (0, 0)]


def test_a_viewer_takes_nothing_with_them(team, owner, viewer, race):
    link_volunteer(race, race.points.first().place)
    owner.post(member_url(team, viewer), {"remove": ""})
    assert roles(team) == {"owner@example.org": Role.OWNER} and race.volunteer_links.exists()


def test_someone_who_leaves_is_asked_too(team, leaver):
    script, path = key_made_by(leaver, team, "Script"), reverse("leave_team", args=[team.pk])
    leaver.post(path, preselected(leaver.post(path)))
    assert "leaver@example.org" not in roles(team) and not works(script)


def test_a_key_is_its_makers_whatever_it_is_called(team, owner, leaver):
    theirs, namesake = (key_made_by(client, team, "Mat") for client in (leaver, owner))
    team.changes.all().delete()
    set_role(leaver.user.memberships.get(), None)
    assert not works(theirs) and works(namesake)


def test_a_webhook_that_they_pointed_elsewhere_is_theirs_too(team, owner, leaver):
    for _ in range(2):
        owner.post(reverse("webhooks", args=[team.pk]), NEWS)
    moved, untouched = team.webhooks.order_by("pk")
    script, body = key_made_by(leaver, team, "Script", Role.OWNER), {"url": NEWS["url"] + "/mine"}
    script.patch(f"/api/v1/webhooks/{moved.pk}/", body, "application/json")
    assert team.changes.first().new == "Another address at 127.0.0.1"
    set_role(leaver.user.memberships.get(), None)
    assert list(team.webhooks.filter(is_active=True)) == [untouched]


def test_a_request_that_waited_while_its_owner_was_removed_makes_no_way_in(team, owner):
    leaver = signed_in("leaver@example.org", team, Role.OWNER).user
    set_role(leaver.memberships.get(), None)
    with pytest.raises(PermissionDenied):
        create_key(team, "Late", Role.OWNER, user_id=leaver.pk)
    with pytest.raises(PermissionDenied):
        invite(team, Role.OWNER, user_id=leaver.pk)
    assert not team.keys.exists() and not team.invitations.exists()
