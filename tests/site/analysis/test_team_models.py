import io
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from ml.encoders.recipe import VERSION
from ml.regression import model_file
from tests.ml.regression.scenes import made_up_scene
from tests.site.analysis.steps import later_edition, model_of
from tests.site.api.steps import at, listed, program, send
from tests.site.direct_writes import labels_changed
from tests.site.support import embedded_clip, run_jobs, text, url
from webapp.accounts.models import Role, Team
from webapp.actions.races import delete_race, edit_race
from webapp.analysis import team_models
from webapp.analysis.models import Analysis, Model, unpacked
from webapp.archive.exporting import archive_chunks
from webapp.archive.importing import import_race
from webapp.races.models import Race
from webapp.races.stamps import renew_stamp

TEAM_MODELS = "/api/v1/team-models/"
# By day, for a start at eleven at night.
HOURS = np.linspace(10, 17, 16)


def film(race, hours, *, weather=0, view=0, has_split=True):
    clips = []
    for seconds in (3600 * np.array(hours)).round():
        scene, bib = made_up_scene(view, seconds, weather), f"{weather}-{view}-{seconds:.0f}"
        point = race.points.first()
        clips.append(embedded_clip(race, bib, point, seconds, has_split=has_split, scene=scene))
    renew_stamp(race)
    labels_changed(race)
    run_jobs()
    return clips


def prediction(clip):
    return clip.predictions.get(model=model_of(clip.race))


@pytest.fixture
def last_year(race):
    film(race, HOURS)
    return race


@pytest.fixture
def content(last_year, viewer):
    return viewer.get(url("model_file", last_year, model_of(last_year).pk)).getvalue()


def uploaded(client, path, content):
    return client.post(path, {"file": SimpleUploadedFile("Sierra.model", content)}, follow=True)


def test_a_new_race_is_estimated_from_its_first_clip_by_a_model_that_fits(last_year, owner):
    elsewhere, later = later_edition(last_year), later_edition(last_year)
    film(elsewhere, HOURS, view=3)
    (first,) = film(later, [13.3], weather=1, has_split=False)
    assert model_of(later) == model_of(last_year)
    assert prediction(first).crt_seconds == pytest.approx(13.3 * 3600, abs=3600)
    assert not prediction(first).is_out_of_range
    assert "Estimates come from Ultra (2024) until" in text(owner.get(url("report", later)))
    assert "Ultra (2024), version 1" in text(owner.get(url("model_versions", later)))
    (moved,) = film(later, [14], weather=1, view=7, has_split=False)
    assert prediction(moved).is_out_of_range

    delete_race(elsewhere)
    Race.objects.filter(pk=later.pk).update(start=last_year.start + timedelta(days=365, hours=2))
    film(later, [])
    assert prediction(first).is_out_of_range
    assert "started at another time of day" in text(owner.get(url("report", later)))

    Model.objects.update(is_simulated=True)
    film(later, [])
    assert model_of(later) is None


def test_a_running_race_keeps_the_better_model_and_a_finished_one_uses_its_own(last_year):
    later = later_edition(last_year)
    film(later, [10.1], has_split=False)
    Analysis.objects.filter(race=later).update(timing=Analysis.Timing.LIVE)
    film(later, HOURS[:14] + 0.2)
    assert later.fitted_models.exists() and model_of(later) == model_of(last_year)
    assert later.reports.get(model=model_of(later)).protocol == "other_race"
    Analysis.objects.filter(race=later).update(timing=Analysis.Timing.FINISHED)
    film(later, [])
    assert model_of(later).race == later


def test_a_model_of_several_races_outlives_them_and_comes_along_in_an_archive(
    last_year, team, owner, tmp_path
):
    second, third = later_edition(last_year), later_edition(last_year)
    page, key = reverse("team_models", args=[team.pk]), program(team)
    refusal = send(key, "post", f"{TEAM_MODELS}train/", {"races": [last_year.pk, second.pk]}, 400)
    assert "too few labelled clips" in refusal["problems"]["races"][0]
    film(second, HOURS[:13], weather=1)
    asked = {"train": "", "races": [last_year.pk, second.pk], "name": "Sierra"}
    assert "Cancel" in text(owner.post(page, asked, follow=True))
    run_jobs()
    assert "Learnt from 29 clips of 2 races" in text(owner.get(page))
    (clip,) = film(third, [12], weather=2, has_split=False)
    model = model_of(third)
    assert (model.name, model.race) == ("Sierra", None)
    for race in (last_year, second):
        delete_race(race)
    for name in ("race", "report", "model_versions", "leaderboard"):
        assert owner.get(url(name, third)).status_code == 200

    (tmp_path / "race.zip").write_bytes(b"".join(archive_chunks(third)))
    copy = import_race(tmp_path / "race.zip", away := Team.objects.create(name="Away"))
    film(copy, [])
    assert (model_of(copy).team, model_of(copy).name) == (away, "Sierra")
    assert prediction(copy.clips.get()).crt_seconds == prediction(clip).crt_seconds

    send(
        program(team, race=third),
        "post",
        at(third, "models/configure/"),
        {"pinned_model": model.pk},
        400,
    )
    send(key, "post", at(third, "models/configure/"), {"pinned_model": model.pk})
    owner.post(reverse("delete_team_model", args=[team.pk, model.pk]))
    run_jobs()
    assert model_of(third) is None
    assert "Version 1 of Sierra was pinned here" in text(owner.get(url("report", third)))


def test_a_model_borrowed_from_a_race_is_archived_without_its_clips(last_year, tmp_path):
    film(later := later_edition(last_year), [12], weather=1, has_split=False)
    (tmp_path / "race.zip").write_bytes(b"".join(archive_chunks(later)))
    away = Team.objects.create(name="Away")
    model, again = (model_of(import_race(tmp_path / "race.zip", away)) for _ in range(2))
    assert list(team_models.of_team(away.pk)) == [model] == [again]
    assert (model.race, model.name, model.card["clips"]) == (None, "Ultra (2024)", len(HOURS))
    assert all(name.startswith("estimate.") for name in unpacked(model.arrays))


def test_a_file_goes_to_another_team_whose_waiting_race_then_has_estimates(content, outsider):
    away = outsider.user.memberships.get().team
    waiting = away.events.create(name="Away").races.create(name="Away")
    waiting.points.create(place=waiting.event.places.create(name="A"), name="A", order=1)
    (clip,) = film(waiting, [12], weather=1, has_split=False)
    assert model_of(waiting) is None
    assert not any(len(HOURS) in a.shape for a in np.load(io.BytesIO(content)).values())
    for _ in range(2):
        assert uploaded(program(away), TEAM_MODELS, content).status_code == 201
    run_jobs()
    (row,) = listed(program(away, Role.VIEWER), TEAM_MODELS)
    assert prediction(clip).model_id == row["id"] and row["name"] == "Sierra"
    again = outsider.get(reverse("team_model_file", args=[away.pk, row["id"]])).getvalue()
    assert model_file.Model.from_bytes(again).card == model_file.Model.from_bytes(content).card


def test_a_file_that_no_race_could_use_is_refused_with_the_cause(content, last_year, team, owner):
    given, recipe = model_file.Model.from_bytes(content), last_year.analysis.recipe.value

    def with_recipe(**changes):
        return replace(given, recipe=replace(recipe, **changes).described()).to_bytes()

    for cause, bad in {
        "The model file is damaged": content[:-100],
        "from another recipe": with_recipe(rgb_sha256="0" * 64),
        "from a newer version": with_recipe(version=VERSION + 1),
    }.items():
        assert cause in text(uploaded(owner, reverse("team_models", args=[team.pk]), bad))
        assert cause in uploaded(program(team), TEAM_MODELS, bad).json()["problems"]["file"][0]
    assert not team_models.of_team(team.pk)


def test_races_that_start_at_other_hours_cannot_teach_one_model(last_year, team):
    film(short := later_edition(last_year), HOURS[:13], weather=1)
    asked = (program(team), "post", f"{TEAM_MODELS}train/", {"races": [last_year.pk, short.pk]})
    edit_race(short, {"start": last_year.start + timedelta(days=365, hours=8)})
    assert "starts at another time of day" in send(*asked, 400)["problems"]["races"][0]
    edit_race(short, {"start": last_year.start + timedelta(days=365, minutes=10)})
    send(*asked, 202)


def test_a_borrower_follows_either_start_and_is_named_before_its_lender_goes(last_year, owner):
    (clip,) = film(later := later_edition(last_year), [13.3], weather=1, has_split=False)
    start = last_year.start + timedelta(hours=2)
    for race, is_out_of_range in ((later, True), (last_year, False)):
        edit_race(race, {"start": start})
        run_jobs()
        assert prediction(clip).is_out_of_range == is_out_of_range
    assert "Next year uses a model of this race" in text(owner.get(url("race_settings", last_year)))


def test_a_corrected_start_makes_another_version(content, team):
    given = model_file.Model.from_bytes(content)
    later = replace(given, card=given.card.model_copy(update={"start_seconds": [3600]}))
    for each in (given, later, later):
        uploaded(program(team), TEAM_MODELS, each.to_bytes())
    found = [(each.version, each.card["start_seconds"]) for each in team_models.of_team(team.pk)]
    assert found == [(2, [3600]), (1, given.card.start_seconds)]


def test_the_page_gives_a_models_start_and_each_refusal_in_plain_words(last_year, team, owner):
    page = reverse("team_models", args=[team.pk])
    for name in ("First", "Second"):
        owner.post(page, {"train": "", "races": [last_year.pk], "name": name})
        run_jobs()
    assert "It is for a start at 06:00." in text(owner.get(page))
    stale = owner.post(page, {"train": "", "races": [last_year.pk + 1]})
    assert "One of the races has been deleted." in text(stale)
    spanish = owner.get(page, headers={"Accept-Language": "es"})
    assert "ya tiene este mismo modelo, con el nombre «First»" in text(spanish)


def test_a_training_says_why_it_failed_when_the_oldest_of_its_races_is_deleted(
    last_year, team, owner
):
    second, page = later_edition(last_year), reverse("team_models", args=[team.pk])
    film(second, HOURS[:13], weather=1)
    owner.post(page, {"train": "", "races": [last_year.pk, second.pk], "name": "Sierra"})
    delete_race(last_year)
    run_jobs()
    assert "One of the races has been deleted." in text(owner.get(page))


def test_a_borrowed_models_interval_allows_for_other_weather(last_year):
    (own,) = film(last_year, [13.3], has_split=False)
    (borrowed,) = film(later_edition(last_year), [13.3], has_split=False)
    own, borrowed = prediction(own), prediction(borrowed)
    assert borrowed.crt_seconds == pytest.approx(own.crt_seconds)
    assert borrowed.high_seconds > own.high_seconds + 15 * 60
