"""A crew's phone on the public page."""

import pytest
from playwright.sync_api import expect

from tests.live.test_accessibility import PHONE, origin
from tests.site.conftest import bare_race, team
from tests.site.support import imported, url
from webapp.actions.publishing import publish

__all__ = ["bare_race", "origin", "team"]


@pytest.fixture
def published(transactional_db, bare_race):
    short = bare_race.event.races.create(name="Short", start=bare_race.start)
    for race, name in ((bare_race, "Ana Ruiz"), (short, "Kim Soto")):
        imported(race, f"Bib,Name,Hut,Finish\n7,{name},2:00:00,5:00:00", {"time_kind": "elapsed"})
        publish(race, shows_names=True, allows_following=True, joins_event=True)
    return url("results", bare_race)


def test_a_crew_finds_their_runner_and_keeps_them(published, origin, page):
    page.set_viewport_size(PHONE)
    page.goto(origin + published)
    page.get_by_role("searchbox").fill("7")
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 runners wear bib 7")).to_be_visible()
    page.get_by_role("link", name="Kim Soto").click()
    expect(page.locator("tr", has_text="Hut")).to_contain_text("Fri 08:00")
    page.get_by_role("button", name="Keep bib 7 as a favourite").click()

    page.goto(origin + published)
    favourites = page.locator("#favourites li")
    expect(favourites).to_contain_text(["Kim Soto"])
    page.locator("tr", has_text="Ana Ruiz").get_by_role("button").click()
    expect(favourites).to_contain_text(["Kim Soto", "Ana Ruiz"])
    for left in (1, 0):
        favourites.first.get_by_role("button", pressed=True).click()
        expect(favourites).to_have_count(left)
    assert page.context.cookies() == []
