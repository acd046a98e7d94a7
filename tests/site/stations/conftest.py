from datetime import timedelta

import pytest

from tests.site.support import url


@pytest.fixture
def place(race):
    race.runners.create(bib="007", name="Runner A")
    return race.points.first().place


@pytest.fixture
def send(race, place, editor):
    def post(*entries, query=""):
        address = url("station_entries", race, place.pk) + query
        return editor.post(address, list(entries), "application/json")

    return post


@pytest.fixture
def entry(race):
    def make(key, hours, **fields):
        at_ms = round((race.start + timedelta(hours=hours)).timestamp() * 1000)
        return {"key": key, "bib": "007", "side": "in", "at_ms": at_ms} | fields

    return make
