from datetime import timedelta

import pytest
from django.utils import timezone

from webapp.accounts.models import Role
from webapp.actions.keys import create_key
from webapp.keys import rates


@pytest.fixture
def admitted(team, settings):
    """Sends some requests, and says how many got in."""
    settings.API_REQUESTS_PER_MINUTE = 20
    create_key(team, "Timer", Role.VIEWER)
    return lambda count: sum(rates.admit(team.keys.get()) is None for _ in range(count))


def test_processes_share_one_limit_until_the_minute_is_over(team, admitted, monkeypatch):
    assert admitted(15) == 15
    rates.store_counts()
    monkeypatch.setattr(rates, "_windows", {})
    assert admitted(15) == 5
    team.keys.update(counted_since=timezone.now() - timedelta(seconds=61))
    assert admitted(10) == 10


def test_the_limit_holds_and_ends_while_no_count_can_be_stored(admitted, monkeypatch):
    assert admitted(30) == 20
    later = rates.monotonic() + 61
    monkeypatch.setattr(rates, "monotonic", lambda: later)
    assert admitted(30) == 20


def test_a_clock_set_back_locks_no_key_out(team, admitted):
    team.keys.update(counted_since=timezone.now() + timedelta(hours=1), request_count=20)
    assert admitted(5) == 5
    rates.store_counts()
    assert team.keys.get().request_count == 5


def test_counting_a_request_touches_no_table(team, admitted, django_assert_num_queries):
    key = team.keys.get()
    with django_assert_num_queries(0):
        assert [rates.admit(key) is None for _ in range(21)] == [True] * 20 + [False]
    rates.store_counts()
    assert team.keys.get().used_at
