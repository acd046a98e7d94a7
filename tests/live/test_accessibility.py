"""axe-core on every page that the URL table has. `PAGES="board report"` checks only those."""

import os

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.contrib.auth.tokens import default_token_generator
from django.test import Client
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from tests.site.analysis.conftest import small_mlp  # noqa: F401
from tests.site.conftest import bare_race, own_folders, owner, race, team  # noqa: F401
from tests.site.direct_writes import timing_changed
from tests.site.support import embedded_clip, imported, run_jobs, url
from tests.site.test_access import ROUTES, is_api, path_to, things  # noqa: F401
from webapp.accounts.first_account import link_path
from webapp.actions.editions import add_edition
from webapp.analysis.models import Study
from webapp.jobs.models import Queue
from webapp.races.sightings import record_sighting

PHONE, DESKTOP = {"width": 375, "height": 800}, {"width": 1280, "height": 900}
NOT_IN_THINGS = {"first_account", "new_password", "upload", "volunteer_upload"}
# What a page shows only when asked.
QUERIES = {
    "leaderboard": ["?print=1"],
    "board": ["?at=36000&q=12"],
    "review_timing": ["?show=disputed", "?show=unknown"],
}
FIND_FAULTS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  const grave = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  const faults = grave.map(({ id, nodes }) => `${id} in ${nodes[0].html.slice(0, 160)}`);
  const isTooWide = document.documentElement.scrollWidth > innerWidth;
  return isTooWide ? [...faults, "wider than the window"] : faults;
}"""


@pytest.fixture
def filled(transactional_db, race, things, owner):  # noqa: F811
    """A race with something in every table, from stored rows."""
    first, last = race.points.all()
    race.points.update(cutoff_seconds=45000)
    for bib in range(11, 18):
        for point in (first, last):
            embedded_clip(race, str(bib), point, (11000 + 1500 * bib) * point.km / 84)
    splits = "Bib,Name,Garañón,Roque Nublo\n9,Runner C,10:30:00,9:00:00\n10,Runner D,5:00:00,\n"
    imported(race, splits, {"time_kind": "elapsed"})
    for bib in ("11", "999"):
        record_sighting(race, first.place, bib, "in", "video", elapsed_seconds=20000)
    add_edition(race, race.event.races.create(name="Last year"))
    timing_changed(race)
    run_jobs(Queue.DEFAULT)
    asked = {"action": "start", "preset": "quick", "protocols": ["by_runner"], "seed": 0}
    owner.post(url("study", race), asked)
    study = Study.objects.get()
    study.settings |= {"regressors": ["lr"], "repeats": 1}
    study.save()
    run_jobs(Queue.DEFAULT)
    return things


@pytest.fixture
def visits(filled, owner):  # noqa: F811
    """The name and address of each page, and the session that sees it."""
    names = [name for name in ROUTES if not is_api(name) or name == "api:documentation"]
    paths = {name: path_to(name, filled) for name in names if name not in NOT_IN_THINGS}
    user_id = urlsafe_base64_encode(str(owner.user.pk).encode())
    owner.user.refresh_from_db()
    token = default_token_generator.make_token(owner.user)
    paths["new_password"] = owner.get(reverse("new_password", args=[user_id, token]))["Location"]
    session = owner.cookies["sessionid"].value
    found = [("not_found", "/nowhere/", session)]
    for name, path in paths.items():
        for client, cookie in ((owner, session), (Client(), "none")):
            response = client.get(path)
            assert response.status_code not in (403, 404), f"{name} needs rows to be checked with"
            if response.status_code == 200 and b"<html" in getattr(response, "content", b""):
                found += [(name, path + query, cookie) for query in ["", *QUERIES.get(name, [])]]
                break
    wanted = os.environ.get("PAGES", "").split()
    return [visit for visit in found if not wanted or visit[0] in wanted]


@pytest.fixture
def origin(live_server):
    return live_server.url.replace("localhost", "127.0.0.1")


@pytest.fixture
def checked_page(page):
    """In Spanish, whose longer words are the harder test of a layout."""
    page.add_init_script(AXE_SCRIPT)
    page.set_extra_http_headers({"Accept-Language": "es"})
    return page


def faults_of(page, name):
    faults = set()
    for size, scheme in ((DESKTOP, "dark"), (PHONE, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        faults |= {f"{name}: {fault}" for fault in page.evaluate(FIND_FAULTS)}
    return sorted(faults)


def test_no_page_has_a_serious_fault(visits, origin, checked_page):
    page, faults = checked_page, []
    for name, path, session in visits:
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": origin}])
        assert page.goto(origin + path).status == (404 if name == "not_found" else 200)
        if name == "api:documentation":
            page.wait_for_selector(".opblock-tag")
        elif name == "timing":
            page.click("#paste")
            page.fill("#pasted", "Bib,Garañón\n9,10:40:00\n12,8:00:00\n13,soon\n")
            page.wait_for_selector(".outcome")
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        faults += faults_of(page, name)
    assert not faults, "\n".join(faults)


@pytest.fixture
def first_account(transactional_db):
    return link_path()


def test_nor_has_the_page_of_an_empty_site(first_account, origin, checked_page):
    assert checked_page.goto(origin + first_account).ok
    assert faults_of(checked_page, "first_account") == []
