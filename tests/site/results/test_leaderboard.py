from datetime import timedelta

from django.utils import timezone

from tests.site.api.steps import at, listed, program
from tests.site.board.support import timing_changed
from tests.site.results.steps import columns, downloaded
from tests.site.support import embedded_clip, imported, run_jobs, text, url
from webapp.actions.races import edit_race
from webapp.actions.runners import edit_runner
from webapp.actions.times import type_time
from webapp.analysis.results import clip_results
from webapp.analysis.versions import follow_labels
from webapp.base.formats import duration
from webapp.board.ranking import ranking_of
from webapp.jobs.queue import enqueue


def test_ties_share_a_position_and_only_those_within_the_cutoff_finish(run, viewer):
    shown = ("position", "bib", "sex_position", "category", "category_position", "status", "gap")
    assert columns(downloaded(viewer, run), *shown) == [
        ("1", "3", "1", "M 40-49", "1", "finished", "0:00:00"),
        ("2", "1", "1", "F 30-39", "1", "finished", "0:30:00"),
        ("2", "2", "2", "M 40-49", "2", "finished", "0:30:00"),
        ("4", "4", "2", "F 30-39", "2", "finished", "2:30:00"),
        ("", "5", "", "M 20-29", "", "over_cutoff", ""),
        ("", "8", "", "M 60-69", "", "not_in", ""),
        ("", "10", "", "X 30-39", "", "no_time", ""),
        ("", "6", "", "F 50-59", "", "DNF", ""),
        ("", "7", "", "M 30-39", "", "DSQ", ""),
        ("", "9", "", "F 20-29", "", "DNS", ""),
    ]


def test_at_a_point_a_later_drop_keeps_their_place_and_a_group_has_its_own_gaps(run, viewer):
    rows = downloaded(viewer, run, point=run.points.first().pk, sex="F")
    assert columns(rows, "position", "bib", "sex_position", "gap", "pace_per_km") == [
        ("1", "6", "1", "0:00:00", "0:06:40"),
        ("4", "1", "2", "0:40:00", "0:07:09"),
        ("5", "4", "3", "1:10:00", "0:07:30"),
    ]
    assert rows[2]["pace_per_mile"] == "0:12:04"


def test_a_runner_is_placed_from_their_first_split_until_the_finish_closes(run):
    edit_race(run, {"start": timezone.now() - timedelta(hours=13)})
    result = ranking_of(run).result_of(run.runners.get(bib="8").pk)
    assert (result.position, result.outcome, result.point.name) == (5, "on_course", "Garañón")


def test_waves_are_ranked_by_their_own_time_and_a_cutoff_by_the_clock_is_everyones(race, viewer):
    content = "Bib,Wave,Roque Nublo\n1,A,2024-03-01 18:00:00\n2,B,2024-03-01 18:30:00\n"
    content += "3,B,2024-03-01 20:30:00"
    imported(race, content, {"wave:A": "2024-03-01T06:00", "wave:B": "2024-03-01T07:00"})
    race.points.update(cutoff_seconds=14 * 3600)
    timing_changed(race)
    ranked = [("1", "2", "11:30:00"), ("2", "1", "12:00:00"), ("3", "3", "13:30:00")]
    assert columns(downloaded(viewer, race), "position", "bib", "race_time") == ranked
    race.points.update(wall_cutoff="2024-03-01T20:00:00")
    timing_changed(race)
    assert columns(downloaded(viewer, race), "position", "status")[2] == ("", "over_cutoff")


def test_podiums_follow_a_correction(run, team):
    def podiums():
        found = program(team).get(at(run, "results/podiums/")).json()["podiums"]
        return {p["sex"]: [(x["place"], x["result"]["bib"]) for x in p["places"]] for p in found}

    assert podiums() == {"F": [(1, "1"), (2, "4")], "M": [(1, "3"), (2, "2")]}
    edit_runner(run.runners.get(bib="2"), {"sex": "F"})
    assert podiums() == {"F": [(1, "1"), (1, "2"), (3, "4")], "M": [(1, "3")]}


def test_the_api_pages_and_filters_the_same_ranking(run, team, viewer):
    api = program(team)
    rows = listed(api, at(run, "results/?limit=3"))
    assert [(str(row["position"] or ""), row["bib"]) for row in rows] == columns(
        downloaded(viewer, run), "position", "bib"
    )
    assert [row["bib"] for row in listed(api, at(run, "results/?q=nunez"))] == ["6"]
    assert [row["bib"] for row in listed(api, at(run, "results/?category=M 40-49"))] == ["3", "2"]
    assert api.get(at(run, "results/?point=999999")).status_code == 400


def test_the_page_needs_no_video_and_prints_in_the_events_units(run, viewer):
    run.event.units = "imperial"
    run.event.save()
    for query in ({}, {"print": 1}, {"category": "gone", "point": "²", "sort": "-", "page": "9"}):
        page = text(viewer.get(url("leaderboard", run), query))
        assert "11:06/mi" in page and "Over the cut-off" in page and "<h3>Women</h3>" in page
        assert "from video" not in page


def test_text_stays_text_in_the_download(run, viewer):
    edit_runner(run.runners.get(bib="3"), {"club": "=1+1", "category": "@A1", "country": "+x"})
    first = columns(downloaded(viewer, run), "club", "category", "country")[0]
    assert first == ("'=1+1", "M @A1", "'+x")


def test_a_clip_stands_beside_its_runner_or_else_alone(trained, viewer):
    first, last = trained.points.all()
    early = embedded_clip(trained, "50", first, 30000)
    type_time(early.runner, last, "in", 36000, None)
    untimed = embedded_clip(trained, "51", first, 31000, has_split=False)
    unknown = embedded_clip(trained, "52", first, 32000, has_split=False)
    early.track.still = "previews/still.jpg"
    early.track.save()
    timing_changed(trained)
    enqueue("train", trained.pk)
    run_jobs()
    trained.clips.filter(pk=unknown.pk).update(runner=None, bib="999")
    follow_labels(trained.pk)
    predicted = {clip.pk: duration(clip.predicted_seconds) for clip in clip_results(trained)}

    page = text(viewer.get(url("leaderboard", trained), {"q": "50"}))
    assert predicted[early.pk] in page and "Garañón, actual 8:20:00" in page and "10:00:00" in page
    assert url("preview", trained, early.track_id, "still") in page
    page = text(viewer.get(url("leaderboard", trained), {"point": first.pk}))
    assert predicted[untimed.pk] in page and predicted[unknown.pk] in page

    rows = downloaded(viewer, trained, point=first.pk, sort="-difference")
    misses = [abs(float(row["video_difference_minutes"])) for row in rows[:-1]]
    assert misses == sorted(misses, reverse=True) and rows[-1]["bib"] == "51"


def test_a_late_entrant_with_only_an_age_joins_a_category_or_none(race, viewer):
    content = "Bib,Sex,Age,Category,Roque Nublo\n1,M,44,M40-49,11:00:00\n2,M,45,,12:00:00\n"
    content += "3,M,41,M40-49,13:00:00\n4,F,33,F30-39,13:10:00\n5,F,61,,13:20:00"
    imported(race, content, {"time_kind": "elapsed"})
    assert columns(downloaded(viewer, race), "category", "category_position") == [
        ("M40-49", "1"),
        ("M40-49", "2"),
        ("M40-49", "3"),
        ("F30-39", "1"),
        ("", ""),
    ]
