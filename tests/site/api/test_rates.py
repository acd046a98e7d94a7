from collections import Counter
from datetime import timedelta

from django.utils import timezone

from webapp.accounts.models import Role
from webapp.actions.keys import create_key
from webapp.api import rates


def test_processes_share_one_limit_until_the_minute_is_over(team, settings, monkeypatch):
    settings.API_REQUESTS_PER_MINUTE = 200
    create_key(team, "Timer", Role.VIEWER)
    memories, admitted = [Counter() for _ in range(3)], 0
    for request in range(300):
        monkeypatch.setattr(rates, "_held_back", memories[request % 3])
        admitted += rates.admit(team.keys.get()) is None
    assert 200 <= admitted <= 208
    team.keys.update(counted_since=timezone.now() - timedelta(seconds=61))
    assert [rates.admit(team.keys.get()) for _ in range(20)] == [None] * 20


def test_most_requests_write_nothing(team, django_assert_num_queries):
    key, _ = create_key(team, "Timer", Role.VIEWER)
    with django_assert_num_queries(0):
        assert [rates.admit(key) for _ in range(20)] == [None] * 20
