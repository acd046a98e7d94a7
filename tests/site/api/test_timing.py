"""Races, their course, runners and times."""

import json
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.site.api.steps import at, listed, send
from tests.site.support import imported
from webapp.races.models import Race, Sighting

TIMES = """Bib,Name,Garañón,Roque Nublo
007,Runner A,10:00:00,12:30:00
7,Runner B,11:00:00,""".encode()


def post_file(api, race, content, path="", **fields):
    file = SimpleUploadedFile("splits.csv", content)
    return api.post(at(race, f"timing-imports/{path}"), {"file": file, **fields})


def test_a_race_comes_with_its_event_and_course_and_goes_with_them(api, team):
    points = [{"name": "Hut", "km": 10}, {"name": "Hut (lap 2)", "km": 20}]
    body = {"name": "Ultra", "time_zone": "Europe/Madrid", "points": points}
    made = send(api, "post", "/api/v1/races/", body | {"start": "2024-03-01T06:00+01:00"}, 201)
    assert (made["start"], made["time_zone"]) == ("2024-03-01T05:00:00Z", "Europe/Madrid")
    race = Race.objects.get()
    assert [place["name"] for place in listed(api, at(race, "places/"))] == ["Hut"]
    send(api, "delete", at(race), None, 204)
    assert not team.events.exists()


def test_a_point_is_put_in_its_place_in_the_course(api, race):
    def names():
        return [point["name"] for point in listed(api, at(race, "points/?limit=1"))]

    hut = send(api, "post", at(race, "points/"), {"name": "Hut", "order": 1}, 201)
    assert names() == ["Hut", "Garañón", "Roque Nublo"]
    moved = send(api, "patch", at(race, f"points/{hut['id']}/"), {"order": 2, "name": "Barn"})
    assert (moved["place"], moved["place_name"]) == (hut["place"], "Barn")
    assert names() == ["Garañón", "Barn", "Roque Nublo"]
    imported(race, "Bib,Barn\n7,10:00:00", {"time_kind": "elapsed"})
    assert (
        "has splits" in send(api, "delete", at(race, f"points/{hut['id']}/"), None, 409)["message"]
    )


def test_a_bib_is_worn_once_and_a_correction_outlasts_the_next_file(api, race):
    assert post_file(api, race, TIMES).status_code == 201
    assert (
        "taken"
        in send(api, "post", at(race, "runners/"), {"bib": "007"}, 400)["problems"]["bib"][0]
    )
    (runner,) = listed(api, at(race, "runners/?bib=007"))
    send(api, "patch", at(race, f"runners/{runner['id']}/"), {"name": "Runner C"})
    assert post_file(api, race, TIMES).status_code == 204
    assert race.runners.get(bib="007").name == "Runner C"
    assert post_file(api, race, TIMES, overwrite="true").status_code == 201
    assert race.runners.get(bib="007").name == "Runner A"


def test_a_file_is_previewed_imported_and_undone(api, race):
    assert post_file(api, race, TIMES, "preview/").json()["summary"]
    assert not race.runners.exists()
    record = post_file(api, race, TIMES).json()
    splits = listed(api, at(race, "splits/?bib=007"))
    assert [split["in_seconds"] for split in splits] == [36000, 45000]
    assert post_file(api, race, api.get(at(race, "splits/export/")).getvalue()).status_code == 204
    send(api, "delete", at(race, f"timing-imports/{record['id']}/"), None, 204)
    assert not race.runners.exists()


def test_a_files_question_can_be_answered(api, race):
    content = b"Bib,Time\n7,10:00:00\n8,10:20:00"
    answers = {}
    while questions := post_file(
        api, race, content, "preview/", answers=json.dumps(answers)
    ).json()["questions"]:
        assert list(
            post_file(api, race, content, answers=json.dumps(answers)).json()["problems"]
        ) == ["file"]
        assert questions[0]["field"] not in answers
        answers[questions[0]["field"]] = next(iter(questions[0]["choices"]), "Garañón")
    assert answers
    assert post_file(api, race, content, answers=json.dumps(answers)).status_code == 201
    assert list(post_file(api, race, content, answers="[1]").json()["problems"]) == ["answers"]


def test_a_file_without_a_header_shows_its_rows_and_takes_their_meanings(api, bare_race):
    content = b"7,Hill AC,3:00:00\n12,Dale AC,3:20:00"
    preview = post_file(api, bare_race, content, "preview/").json()
    assert [each["field"] for each in preview["questions"]] == ["columns"]
    assert preview["first_rows"][:2] == [
        ["Column A", "Column B", "Column C"],
        ["7", "Hill AC", "3:00:00"],
    ]
    answers = json.dumps(
        {"column:Column A": "bib", "column:Column C": "total", "time_kind": "elapsed"}
    )
    preview = post_file(api, bare_race, content, "preview/", answers=answers).json()
    assert (preview["questions"], preview["left_out"]) == ([], ["Column B"])


def test_a_clock_sighting_is_stored_once_and_follows_the_start(api, race):
    race.runners.create(bib="7")
    report = {"place": race.points.first().place_id, "bib": "7", "clock_time": "2024-03-01T15:00Z"}
    first, second = (send(api, "post", at(race, "sightings/"), report, 201) for _ in "12")
    assert first == second
    send(api, "patch", at(race), {"start": "2024-03-01T06:00Z"})
    assert [split["in_seconds"] for split in listed(api, at(race, "splits/"))] == [9 * 3600]


def test_a_bulk_is_stored_whole_or_not_at_all(api, race):
    race.runners.create(bib="7")
    good = {"place": race.points.first().place_id, "bib": "7", "elapsed_seconds": 36000}
    rows = [good, good | {"bib": "a\u200bb"}]
    refusal = send(api, "post", at(race, "sightings/bulk/"), {"sightings": rows}, 400)
    assert list(refusal["problems"]) == ["sightings.1.bib"]
    assert not Sighting.objects.exists()
    rows = [good, good | {"elapsed_seconds": 39000}, good | {"bib": "1"}, good]
    stored = send(api, "post", at(race, "sightings/bulk/"), {"sightings": rows})["sightings"]
    assert [row["standing"] for row in stored] == ["open", "disputed", "open", "open"]
    assert stored[0] == stored[3]
    send(api, "post", at(race, f"sightings/{stored[1]['id']}/choose/"))
    assert listed(api, at(race, "splits/"))[0]["in_seconds"] == 39000

    (unknown,) = listed(api, at(race, "sightings/?unknown_bib=true"))
    meant = race.runners.create(bib="11")
    send(api, "post", at(race, f"sightings/{unknown['id']}/settle/"), {"runner": meant.pk})
    assert meant.splits.get().in_seconds == 36000


def test_a_larger_bulk_takes_no_more_queries_and_reads_no_clips_name(api, race, monkeypatch):
    monkeypatch.delattr("webapp.footage.derived.match_clips")
    place = race.points.first().place_id

    def queries_for(bibs):
        rows = [
            {"place": place, "bib": race.runners.create(bib=bib).bib, "elapsed_seconds": 36000}
            for bib in map(str, bibs)
        ]
        with CaptureQueriesContext(connection) as queries:
            send(api, "post", at(race, "sightings/bulk/"), {"sightings": rows})
        return len(queries)

    assert queries_for(range(2)) >= queries_for(range(2, 40))


def test_a_settled_sighting_is_not_given_to_another_runner(api, race):
    first, second = (race.runners.create(bib=bib) for bib in "78")
    report = {"place": race.points.first().place_id, "bib": "1", "elapsed_seconds": 36000}
    path = at(race, f"sightings/{send(api, 'post', at(race, 'sightings/'), report)['id']}/settle/")
    for runner, status in ((first.pk, 200), (first.pk, 200), (second.pk, 409), (None, 409)):
        send(api, "post", path, {"runner": runner}, status)


def test_the_last_row_for_a_split_holds_however_often_the_bulk_is_sent(api, race):
    visit = {"runner": race.runners.create(bib="7").pk, "point": race.points.first().pk}
    rows = [visit | {"in_seconds": seconds} for seconds in (9000, 8000)]
    for _ in "12":
        send(api, "post", at(race, "splits/bulk/"), {"splits": rows})
        assert [split["in_seconds"] for split in listed(api, at(race, "splits/"))] == [8000]
    refusal = send(api, "post", at(race, "splits/"), visit | {"seconds": 1}, 400)
    assert list(refusal["problems"]) == ["in_seconds"]


def test_a_clock_time_can_be_cleared_in_a_race_without_a_start(api, race):
    runner, point = race.runners.create(bib="7"), race.points.first()
    send(api, "patch", at(race), {"start": None})
    report = {"place": point.place_id, "bib": "7", "clock_time": "2024-03-01T15:00Z"}
    send(api, "post", at(race, "sightings/"), report)
    cleared = {"runner": runner.pk, "point": point.pk, "in_seconds": None}
    send(api, "post", at(race, "splits/"), cleared, 204)


def test_live_forecasts_keep_their_etag_for_a_minute_unless_a_time_changes(api, race, monkeypatch):
    rows = [f"{bib},8:{bib + 10}:00,{f'10:{bib + 10}:00' if bib else ''}" for bib in range(24)]
    imported(race, "\n".join(["Bib,Garañón,Roque Nublo", *rows]), {"time_kind": "elapsed"})

    def poll(second, tag=""):
        now = race.start + timedelta(hours=13, seconds=second)
        monkeypatch.setattr(timezone, "now", lambda: now)
        return api.get(at(race, "forecasts/"), headers={"If-None-Match": tag})

    tag = poll(0)["ETag"]
    assert poll(0).json() != poll(30).json()
    assert [poll(second, tag).status_code for second in (30, 60)] == [304, 200]
    report = {"place": race.points.last().place_id, "bib": "0", "elapsed_seconds": 45000}
    send(api, "post", at(race, "sightings/"), report)
    assert poll(30, tag).status_code == 200


def test_a_split_is_set_confirmed_and_cleared(api, race):
    runner, (first, second) = race.runners.create(bib="7"), race.points.all()
    rows = [
        {"runner": runner.pk, "point": p.pk, "in_seconds": s}
        for p, s in ((first, 9000), (second, 80))
    ]
    for _ in "12":
        send(api, "post", at(race, "splits/bulk/"), {"splits": rows}, 204)
    assert runner.sightings.count() == 2
    doubted = next(row for row in listed(api, at(race, "splits/")) if row["doubt"] != "none")
    assert send(api, "post", at(race, f"splits/{doubted['id']}/confirm/"))["doubt"] == "none"
    send(api, "post", at(race, "splits/"), rows[1] | {"in_seconds": None}, 204)
    assert runner.splits.get().point == first


def test_forecasts_replay_an_instant(api, race):
    rows = [
        f"{bib},{8 + bib // 6}:{bib % 6}0:00,{10 + bib // 6}:{bib % 6}0:00" for bib in range(24)
    ]
    imported(race, "\n".join(["Bib,Garañón,Roque Nublo", *rows]), {"time_kind": "elapsed"})
    assert len(listed(api, at(race, "forecasts/?limit=10"))) == 24
    (forecast,) = listed(api, at(race, "forecasts/?bib=18&at_seconds=43200"))
    (arrival,) = forecast["arrivals"]
    assert forecast["last_seen_seconds"] == 11 * 3600
    assert arrival["early_seconds"] <= arrival["expected_seconds"] <= arrival["late_seconds"]
    assert abs(arrival["expected_seconds"] - 13 * 3600) < 3600
    assert 0 < forecast["drop_chance"] < 1 and arrival["cutoff_chance"] is None
    points = api.get(at(race, "forecasts/points/?at_seconds=43200")).json()["points"]
    assert [point["passed"] for point in points] == [24, 13]


def test_an_earlier_edition_is_added_and_removed(api, race):
    body = {"name": "Last year", "points": [{"name": "Old name"}]}
    earlier = Race.objects.get(pk=send(api, "post", "/api/v1/races/", body)["id"])
    body = {"edition": earlier.pk, "points": [earlier.points.get().pk, None]}
    assert send(api, "post", at(race, "add-edition/"), body)["earlier_editions"] == [earlier.pk]
    assert race.points.first().earlier_points.get().name == "Old name"
    assert send(api, "post", at(race, "remove-edition/"), body)["earlier_editions"] == []
