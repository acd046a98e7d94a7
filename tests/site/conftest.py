"""The cast: an owner, an editor, a viewer and an outsider, around one race."""

from concurrent.futures import Future
from datetime import UTC, datetime

import pytest
from django.core.cache import cache
from django.test import Client

from ml.timing.model import Point
from tests.site.stamps import checking_stamps
from tests.site.write_guard import guarding_writes
from webapp.accounts.models import Membership, Role, Team, User
from webapp.actions import stations
from webapp.races.course import add_point
from webapp.races.models import Event, Race
from webapp.stations import inbox


@pytest.fixture(autouse=True)
def own_folders(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    settings.UPLOADS_DIR = tmp_path / "uploads"
    cache.clear()


@pytest.fixture(autouse=True)
def stamps_follow_writes(monkeypatch):
    monkeypatch.setattr(Client, "request", guarding_writes(checking_stamps(Client.request)))


@pytest.fixture(autouse=True)
def entries_are_stored_at_once(monkeypatch, tmp_path):
    """Another thread would not see the test's transaction, which never commits."""

    def apply(event_id):
        stations.apply_inbox(event_id)
        for paths in inbox.waiting(event_id):
            inbox.remove(paths)
        done = Future()
        done.set_result(None)
        return done

    monkeypatch.setattr(inbox, "_folder", lambda: tmp_path / "inbox")
    monkeypatch.setattr(stations, "_apply_soon", apply)


@pytest.fixture
def team(db):
    return Team.objects.create(name="Home team")


def signed_in(email, team, role):
    user = User.objects.create(email=email)
    Membership.objects.create(team=team, user=user, role=role)
    client = Client()
    client.force_login(user)
    client.user = user
    return client


@pytest.fixture
def owner(team):
    return signed_in("owner@example.org", team, Role.OWNER)


@pytest.fixture
def editor(team):
    return signed_in("editor@example.org", team, Role.EDITOR)


@pytest.fixture
def viewer(team):
    return signed_in("viewer@example.org", team, Role.VIEWER)


@pytest.fixture
def outsider(db):
    return signed_in("outsider@example.org", Team.objects.create(name="Away team"), Role.OWNER)


@pytest.fixture
def bare_race(team):
    """No points and no runners."""
    event = Event.objects.create(team=team, name="Ultra", time_zone="Europe/Madrid")
    return Race.objects.create(event=event, name="Ultra", start=datetime(2024, 3, 1, 5, tzinfo=UTC))


@pytest.fixture
def race(bare_race):
    for order, point in enumerate([Point("Garañón", 84), Point("Roque Nublo", 100)], start=1):
        add_point(bare_race, point, order)
    return bare_race
