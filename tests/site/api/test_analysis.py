"""Models, predictions, reports, studies, embeddings, and what is shared."""

import pytest
from django.test import Client

from tests.site.analysis.steps import film_runners, model_of
from tests.site.api.steps import at, listed, send
from tests.site.support import run_jobs
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue


def test_the_leaderboard_the_report_and_a_finished_job_agree(api, trained):
    rows = listed(api, at(trained, "leaderboard/?limit=3"))
    order = [(row["point"], row["actual_seconds"]) for row in rows]
    assert len(rows) == 14 and order == sorted(order)
    (report,) = listed(api, at(trained, "reports/"))
    misses = [abs(row["difference_seconds"]) / 60 for row in rows]
    assert report["mae_minutes"] == pytest.approx(sum(misses) / 14, abs=0.1)

    job = enqueue("embed", trained.pk, clip_id=rows[0]["clip"])
    Job.objects.filter(pk=job.pk).update(status=Job.Status.DONE)
    prediction = api.get(at(trained, f"jobs/{job.pk}/")).json()["prediction"]
    assert api.get(prediction["url"]).json() == prediction
    assert prediction["low_seconds"] < rows[0]["predicted_seconds"] == prediction["crt_seconds"]

    (embedding,) = listed(api, at(trained, f"embeddings/?clip={job.clip_id}&context=sb"))
    vectors = api.get(at(trained, f"embeddings/{embedding['id']}/")).json()["vectors"]
    assert len(vectors["sb_rgb_512"]) == 512


def test_two_models_are_compared_and_one_is_pinned(api, trained):
    first = model_of(trained).pk
    film_runners(trained, [8])
    second = api.get(at(trained, "models/status/")).json()["model"]
    comparison = api.get(at(trained, f"models/compare/?first={first}&second={second}")).json()
    assert comparison["better"] in (first, second)
    status = send(api, "post", at(trained, "models/configure/"), {"pinned_model": first})
    assert (status["model"], status["is_pinned"]) == (first, True)
    assert {row["model"] for row in listed(api, at(trained, "predictions/"))} == {first}
    assert len(listed(api, at(trained, f"predictions/?model={second}"))) == 16


def test_a_study_is_started_and_its_files_fetched(api, trained):
    path = at(trained, f"studies/{send(api, 'post', at(trained, 'studies/'), None, 201)['id']}/")
    assert api.get(path + "files/labels.csv/").status_code == 409
    run_jobs()
    assert "table1.csv" in api.get(path).json()["files"]
    assert api.get(path + "files/labels.csv/").getvalue().startswith(b"file,bib,point")


def test_a_race_is_published_and_a_runner_linked_and_erased(api, race):
    public = send(api, "post", at(race, "privacy/publish/"))["public_url"]
    runner = send(
        api, "post", at(race, "runners/"), {"name": "Runner A"}, **{"Idempotency-Key": "a"}
    )
    own = send(api, "post", at(race, "runner-links/"), {"runner": runner["id"]}, 201)["url"]
    place = {"place": race.points.first().place_id}
    volunteer = [send(api, "post", at(race, "volunteer-links/"), place, 201) for _ in "12"]
    assert listed(api, at(race, "volunteer-links/?limit=1")) == volunteer
    paths = [public, own, volunteer[0]["url"]]
    assert [Client().get(path).status_code for path in paths] == [200] * 3
    send(api, "post", at(race, "privacy/unpublish/"))
    assert send(api, "post", at(race, f"runners/{runner['id']}/erase/")) == {"still_shown": []}
    send(api, "delete", at(race, f"volunteer-links/{volunteer[0]['id']}/"), None, 204)
    assert [Client().get(path).status_code for path in paths] == [404] * 3
    assert "Runner A" not in str(list(api.key.replays.values()))


def test_footage_cannot_be_kept_until_a_day_that_is_past(api, race):
    path = at(race, "privacy/retention/")
    assert list(send(api, "post", path, {"last_day": "2001-01-01"}, 400)["problems"]) == [
        "last_day"
    ]
    assert send(api, "post", path, {"last_day": "2199-01-01"})["footage_last_day"] == "2199-01-01"
