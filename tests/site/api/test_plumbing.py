"""What holds for every resource."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.site.analysis.steps import film_runners
from tests.site.api.steps import at, listed, program, send
from tests.site.support import imported, run_jobs
from webapp.api.documentation import SCHEMA_PATH
from webapp.api.urls import OF_A_RACE

ONCE = {"Idempotency-Key": "first try"}


def test_the_committed_schema_is_valid_and_current(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    hint = "run ./run spectacular --file docs/openapi.yaml"
    assert (tmp_path / "schema.yaml").read_bytes() == SCHEMA_PATH.read_bytes(), hint


def test_a_hidden_thing_and_a_missing_one_get_the_same_answer(api, outsider):
    theirs = outsider.user.memberships.get().team.events.create(name="A").races.create(name="A")
    paths = [at(theirs), "/api/v1/races/999/", f"/api/v1/races/{10**30}/", "/api/v1/nothing/"]
    answers = [api.get(path) for path in paths]
    assert {answer.status_code for answer in answers} == {404}
    assert all(answer.json() == answers[0].json() for answer in answers)


def test_an_id_too_large_for_the_database_is_missing(api, race):
    for name in OF_A_RACE:
        assert api.get(at(race, f"{name}/{10**30}/")).status_code == 404, name


def test_an_id_in_a_body_must_be_of_the_race(api, race, outsider):
    event = outsider.user.memberships.get().team.events.create(name="Theirs")
    body = {"bib": "7", "elapsed_seconds": 5, "place": event.places.create(name="Hut").pk}
    assert list(send(api, "post", at(race, "sightings/"), body, 400)["problems"]) == ["place"]


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("runners/", "{", "body"),
        ("runners/", "[]", "body"),
        ("runners/", "[" * 100_000, "body"),
        ("runners/", b"\xff", "body"),
        ("runners/", '{"bib": "a\\u0000"}', "bib"),
        ("runners/", '{"bib": "7", "name": "\\ud800"}', "name"),
        ("runners/", '{"bib": "7", "own_start": "2024-03-01T05:00"}', "own_start"),
        ("runners/", '{"bib": "7", "own_start": "0001-01-01T00:00+14:00"}', "own_start"),
        ("runners/", '{"bib": "7", "drop_seconds": "nan"}', "drop_seconds"),
        ("runners/", '{"bib": "7", "drop_point": 1e40}', "drop_point"),
        ("points/", '{"name": "Hut", "km": 1e999}', "km"),
        ("points/", '{"name": "GARAÑÓN"}', "name"),
        ("sightings/bulk/", '{"sightings": [{"bib": "7"}]}', "sightings.0.place"),
        ("sightings/bulk/", '{"sightings": [null]}', "sightings.0"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_names_its_field(api, race, path, body, field):
    answer = send(api, "post", at(race, path), body, 400)
    assert answer["code"] == "invalid"
    assert list(answer["problems"]) == [field]


@pytest.mark.parametrize("query", ["limit=501", "cursor=x", "cursor=1_2", "wave=x", "bib=%00"])
def test_a_bad_query_names_its_parameter(api, race, query):
    response = api.get(at(race, f"runners/?{query}"))
    assert (response.status_code, list(response.json()["problems"])) == (400, [query.split("=")[0]])


def test_the_size_of_a_body_and_of_a_bulk_is_limited(api, race):
    assert (
        send(api, "post", at(race, "runners/"), {"name": "a" * 10**6}, 413)["code"] == "too_large"
    )
    row = {"place": race.points.first().place_id, "bib": "7", "elapsed_seconds": 1}
    answer = send(api, "post", at(race, "sightings/bulk/"), {"sightings": [row] * 1001}, 400)
    assert "1000" in answer["problems"]["sightings"][0]


def test_each_key_has_its_own_rate(api, team, settings):
    settings.API_REQUESTS_PER_MINUTE = 2
    answers = [api.get("/api/v1/races/") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert 0 < int(answers[2]["Retry-After"]) <= 60
    assert program(team).get("/api/v1/races/").status_code == 200


def test_deleting_a_row_between_pages_skips_no_other(api, race):
    ids = [race.runners.create(bib=str(bib)).pk for bib in range(5)]
    first = api.get(at(race, "runners/?limit=2")).json()
    race.runners.filter(pk__in=ids[:2]).delete()
    assert [row["id"] for row in first["results"] + listed(api, first["next"])] == ids


def test_a_poll_gets_304_until_something_changes(api, race):
    unchanged = {"If-None-Match": api.get(at(race, "runners/"))["ETag"]}
    assert api.get(at(race, "runners/"), headers=unchanged).status_code == 304
    race.runners.create(bib="7")
    assert api.get(at(race, "runners/"), headers=unchanged).status_code == 200


def test_a_repeated_write_gets_the_first_answer(api, team):
    answers = [send(api, "post", "/api/v1/races/", {"name": "Ultra"}, 201, **ONCE) for _ in "12"]
    assert answers[0] == answers[1]
    assert team.events.count() == 1
    refusal = send(api, "post", "/api/v1/races/", {"name": "Other"}, 422, **ONCE)
    assert refusal["code"] == "idempotency_key_reused"
    send(program(team), "post", "/api/v1/races/", {"name": "Other"}, 201, **ONCE)


def test_a_repeated_write_may_order_its_fields_differently(api, race):
    bodies = ({"bib": "", "name": "Runner A"}, {"name": "Runner A", "bib": ""})
    for body in bodies:
        send(api, "post", at(race, "runners/"), body, 201, **{"Idempotency-Key": "once"})
    assert race.runners.count() == 1


def test_a_misspelt_filter_is_refused(api, race):
    assert list(api.get(at(race, "runners/?bibs=7&limit=1")).json()["problems"]) == ["bibs"]


def test_a_refused_write_can_be_put_right_and_a_deletion_repeated(api, race):
    send(api, "post", at(race, "runners/"), {"bib": ""}, 400, **ONCE)
    send(api, "post", at(race, "runners/"), {"bib": "7"}, 201, **ONCE)
    path = at(race, f"runners/{race.runners.get().pk}/")
    for _ in "12":
        send(api, "delete", path, None, 204, **{"Idempotency-Key": "second"})


def test_a_repeated_upload_is_known_by_its_content(api, race):
    def post(content):
        file = SimpleUploadedFile("7.mp4", content)
        return api.post(at(race, "clips/"), {"file": file}, headers=ONCE)

    assert post(b"one").status_code == 202
    assert post(b"one")["Idempotent-Replayed"] == "true"
    assert post(b"two").status_code == 422
    assert race.clips.get().recording.file.read() == b"one"


def test_a_key_needs_no_csrf_token(api, race):
    strict = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {api.secret}"})
    send(strict, "post", at(race, "runners/"), {"bib": "7"}, 201)


def test_no_list_takes_more_queries_for_more_rows(api, trained):
    def counts():
        run_jobs()
        found = {}
        for name in OF_A_RACE.keys() - {"uploads", "privacy", "route"}:
            api.get(at(trained, f"{name}/"))
            with CaptureQueriesContext(connection) as queries:
                assert api.get(at(trained, f"{name}/")).status_code == 200, name
            # Now and then a request also writes down how often its key was used.
            found[name] = sum(not each["sql"].startswith("UPDATE") for each in queries)
        return found

    imported(trained, "Bib,Name\n20,Runner B")
    before = counts()
    imported(trained, "Bib,Name\n21,Runner C")
    film_runners(trained, range(8, 11))
    assert counts() == before
