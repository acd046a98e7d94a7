"""Writes to timing that arrive together on Postgres: both are kept, or one is refused."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import requests

from tests.formats.stored import answer_of
from tests.live.servers import postgres, site_alone

ROUNDS = 5
NEW_KEY = """
import json
from webapp.accounts.models import Role, Team
from webapp.actions.keys import create_key
print(json.dumps(create_key(Team.objects.create(name="Team"), "Test", Role.OWNER)[1]))
"""


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    home = tmp_path_factory.mktemp("at_once") / "home"
    with postgres() as database, site_alone(home, DATABASE_URL=database) as started:
        key = answer_of(NEW_KEY, home, DATABASE_URL=database)

        def call(method, path, body=None, headers=None, **options):
            headers = {"Authorization": f"Bearer {key}", **(headers or {})}
            address = f"{started.address}/api/v1/{path}"
            return requests.request(
                method, address, json=body, headers=headers, timeout=60, **options
            )

        yield call


@pytest.fixture
def race(api):
    made = api("POST", "races/", {"name": "Ultra", "points": [{"name": "Hut"}]}).json()
    return f"races/{made['id']}/"


def at_once(api, *calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        answers = [pool.submit(partial(api, *call)) for call in calls]
    return [answer.result().status_code for answer in answers]


def new_runner(api, race, bib):
    runner_id = api("POST", f"{race}runners/", {"bib": str(bib)}).json()["id"]
    return runner_id, f"{race}runners/{runner_id}/"


def test_patches_of_different_fields_are_both_kept(api, race):
    point = f"{race}points/{api('GET', f'{race}points/').json()['results'][0]['id']}/"
    for turn in range(1, ROUNDS + 1):
        for path, one, other in (
            (new_runner(api, race, turn)[1], {"name": "Ana"}, {"status": "DNF"}),
            (race, {"name": f"Ultra {turn}"}, {"start": f"2024-03-0{turn}T06:00:00Z"}),
            (point, {"km": turn}, {"cutoff_seconds": turn}),
        ):
            assert at_once(api, ("PATCH", path, one), ("PATCH", path, other)) == [200, 200]
            assert api("GET", path).json().items() >= (one | other).items()


def test_of_two_patches_with_one_etag_one_is_refused(api, race):
    for turn in range(ROUNDS):
        _, path = new_runner(api, race, turn)
        based_on = {"If-Match": api("GET", path).headers["ETag"]}
        patches = (("PATCH", path, {"name": name}, based_on) for name in "AB")
        assert sorted(at_once(api, *patches)) == [200, 412]


def test_a_split_posted_as_its_runner_is_deleted(api, race):
    point_id = api("GET", f"{race}points/").json()["results"][0]["id"]
    for turn in range(ROUNDS):
        runner_id, path = new_runner(api, race, turn)
        split = {"runner": runner_id, "point": point_id, "in_seconds": 3600}
        statuses = at_once(api, ("DELETE", path), ("POST", f"{race}splits/", split))
        assert statuses in ([204, 200], [204, 400])
    assert api("GET", f"{race}splits/").json()["results"] == []


def test_an_import_undone_twice(api, race):
    for _ in range(ROUNDS):
        files = {"file": ("times.csv", "Bib,Hut\n7,26:00:00")}
        record = api("POST", f"{race}timing-imports/", files=files).json()
        undo = ("DELETE", f"{race}timing-imports/{record['id']}/")
        assert sorted(at_once(api, undo, undo)) == [204, 404]
