import re

import pytest
from django.test import Client

from tests.site.support import imported, text, url
from webapp.actions.erasure import erase_runner
from webapp.actions.publishing import publish
from webapp.board.ranking import Selection, ranking_of
from webapp.pages.sharing import results
from webapp.races.models import Split

TIMES = """Bib,Name,Status,Garañón,Roque Nublo
1,Runner A,,25:00:00,30:00:00
2,Runner B,,24:30:00,
3,Runner C,,25:00:00,29:30:00
4,Runner D,DNF,24:10:00,
5,Runner E,,,
"""


@pytest.fixture(autouse=True)
def timed(race, monkeypatch):
    monkeypatch.setattr(results, "KEPT_SECONDS", 10**12)
    imported(race, TIMES)


def order(race, point_id=None):
    rows = ranking_of(race, point_id).results(Selection(), timed_only=True)
    return [(row.position, row.bib) for row in rows]


def test_the_order_overall_and_at_a_point(race):
    assert order(race) == [(1, "3"), (2, "1"), (3, "2"), (None, "4")]
    assert order(race, race.points.first().pk) == [(1, "4"), (2, "2"), (3, "1"), (3, "3")]


def test_a_doubted_split_wins_nothing(race):
    imported(race, "Bib,Roque Nublo\n2,24:31:00")
    assert Split.objects.filter(runner__bib="2", doubt__gt=0).exists()
    assert order(race)[0] == (1, "3")


def test_it_is_private_until_published_and_names_are_a_second_choice(race, owner):
    def publicly(**form):
        owner.post(url("set_publication", race), form)
        return Client().get(url("results", race))

    assert Client().get(url("results", race)).status_code == 404
    assert "Runner A" in text(publicly(action="publish", shows_names="on"))
    page = text(publicly(action="publish"))
    assert "29:30:00" in page and "Runner A" not in page
    assert "30:00:00" not in text(Client().get(url("results", race), {"q": "Runner A"}))
    assert all(link.startswith("/static/") for link in re.findall(r'(?:href|src)="([^"]*)', page))
    assert publicly(action="unpublish").status_code == 404


def test_it_can_be_framed_and_kept_and_holds_nothing_of_the_visitor(
    race, owner, django_assert_num_queries
):
    publish(race)
    first = owner.get(url("results", race))
    assert "frame-ancestors" not in first["Content-Security-Policy"]
    assert (
        "public" in first["Cache-Control"]
        and not first.cookies
        and "Cookie" not in first.get("Vary", "")
    )
    assert "owner@" not in text(first)
    with django_assert_num_queries(1):
        again = owner.get(url("results", race), headers={"If-None-Match": first["ETag"]})
    assert again.status_code == 304


def test_an_erased_runner_leaves_the_kept_page_at_once(race):
    publish(race, shows_names=True)
    assert "Runner A" in text(Client().get(url("results", race)))
    erase_runner(race.runners.get(bib="1"))
    assert "Runner A" not in text(Client().get(url("results", race)))


def test_an_odd_address_or_an_empty_race_is_no_error(race):
    empty = race.event.races.create(name="Short")
    for each in (race, empty):
        publish(each)
        query = {"page": "9" * 5000, "point": "²", "q": "\0"}
        assert Client().get(url("results", each), query).status_code == 200


def test_each_language_has_its_own_kept_page_and_none_sets_a_cookie(race, client):
    publish(race)
    spanish = client.get(url("results", race), {"language": "es"})
    assert "Clasificación" in text(spanish) and not spanish.cookies
    assert "Leaderboard" in text(client.get(url("results", race)))
    client.get("/sign-in/", {"language": "es"})
    by_cookie = client.get(url("results", race))
    assert by_cookie.content == spanish.content and "private" in by_cookie["Cache-Control"]
