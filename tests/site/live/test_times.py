"""A live camera's splits, as runners, the course and the footage change under them."""

from datetime import timedelta

import pytest

from ml.doubts import Doubt
from ml.timing.model import Point
from tests.site.footage.raw import CRT, enter, read_passage, stored_scan
from tests.site.live.steps import work
from tests.site.support import text, url
from webapp.actions import cameras, deletion, erasure, races, runners, verdicts
from webapp.actions.course import PointEdit, edit_course
from webapp.actions.live import add_piece, live_camera
from webapp.actions.times import type_time
from webapp.archive.exporting import archive_chunks
from webapp.archive.importing import import_race
from webapp.footage.erased import hidden_in
from webapp.footage.models import Passage, Recording, Scan
from webapp.races.models import Sighting, Split

pytestmark = pytest.mark.django_db


def filmed(race, live, start_seconds, **bibs_at):
    """A file of 100 s, in which `at_10="101"` passes at 10 s."""
    began = race.start + timedelta(seconds=CRT + start_seconds)
    scan = stored_scan(race, f"live-{live.pk}-{start_seconds}.mp4", began, seconds=100)
    Recording.objects.filter(pk=scan.pk).update(camera=live.camera, is_live=True)
    scan = Scan.objects.get(pk=scan.pk)
    for name, bib in bibs_at.items():
        read_passage(scan, int(name.removeprefix("at_")), bib)
    work("default")
    return scan


def splits(**filters):
    own = Split.objects.filter(**filters).exclude(in_seconds=None).order_by("in_seconds")
    return [(each.runner.bib, each.point.name, each.in_seconds - CRT) for each in own]


def counting():
    return sorted(Sighting.objects.filter(is_suspended=False).values_list("bib", flat=True))


@pytest.mark.parametrize("later_seconds", [100, 1000])
def test_a_runner_who_walks_by_again_keeps_the_first_time(race, live, editor, later_seconds):
    filmed(race, live, -100, at_95="101")
    filmed(race, live, later_seconds, at_5="101", at_50="102")
    assert splits() == [("101", "Garañón", -5), ("102", "Garañón", later_seconds + 50)]
    page = text(editor.get(url("passage", race, Passage.objects.get(clip=None).pk)))
    assert "Another passage here counts" in page and " checked" not in page


@pytest.mark.parametrize("is_deleted", [False, True])
def test_erasure_reaches_a_repeat_that_was_put_away(race, live, is_deleted):
    filmed(race, live, 0, at_5="101")
    again = filmed(race, live, 1000, at_5="101")
    verdicts.mark_not_a_runner(again.passages.get(), None)
    if is_deleted:
        deletion.delete_recording(again.recording)
    erasure.erase_runner(race.runners.get(bib="101"))
    assert not Passage.objects.exists() and hidden_in(again.recording)


def test_the_first_time_counts_though_its_file_is_scanned_last(race, live):
    filmed(race, live, 100, at_5="101")
    filmed(race, live, 0, at_5="101")
    assert splits() == [("101", "Garañón", 5)]


@pytest.mark.parametrize(("side", "seconds"), [("in", 5), ("out", 90)])
def test_the_first_passage_is_the_arrival_and_the_last_the_leaving(race, live, side, seconds):
    cameras.set_side(live.camera, side)
    filmed(race, live, 0, at_5="101", at_90="101")
    assert getattr(Split.objects.get(), f"{side}_seconds") == CRT + seconds


@pytest.mark.parametrize("crt_seconds", [-60, 0])
def test_nobody_finishes_by_leaving_the_start(race, live, crt_seconds):
    filmed(race, live, crt_seconds - CRT, at_5="101")
    assert splits() == [] and Passage.objects.get().doubt == Doubt.AT_START.code
    filmed(race, live, 0, at_5="101")
    assert splits() == [("101", "Garañón", 5)]


def test_a_time_whose_footage_is_deleted_is_not_replaced_by_a_later_passage(race, live):
    deletion.delete_recording(filmed(race, live, 0, at_5="101").recording)
    filmed(race, live, 1000, at_5="101")
    assert splits() == [("101", "Garañón", 5)]


@pytest.mark.parametrize("lap_count", [2, 3])
def test_each_lap_gets_its_split_as_it_is_run(race, lap_count):
    points = [Point(f"Hut (lap {n + 1})", 60 + 10 * n) for n in range(lap_count)]
    loop = races.create_race(race.event, "Loop", race.start, points)
    live, expected = live_camera(loop.points.first().place, "Live", "Live"), []
    assert loop.points.values("place").order_by().distinct().count() == 1
    for bib in ("201", "202"):
        enter(loop, bib, None)
    filmed(loop, live, -CRT, at_5="201")
    for lap, point in enumerate(points):
        filmed(loop, live, 5000 * lap, at_5="201", at_50="202")
        expected += [("201", point.name, 5000 * lap + 5), ("202", point.name, 5000 * lap + 50)]
        assert splits() == expected


@pytest.fixture
def short(race):
    short = races.create_race(race.event, "Short", race.start, [Point("Garañón", 40)])
    enter(short, "301", None)
    return short


def test_two_distances_pass_one_camera(race, live, short):
    filmed(race, live, -1000, at_5="101")
    filmed(race, live, 0, at_50="301")
    assert splits(runner__race=race) == [("101", "Garañón", -995)]
    assert splits(runner__race=short) == [("301", "Garañón", 50)]
    runners.move_runner(race.runners.get(bib="101"), short)
    work("default")
    assert len(splits(runner__race=short)) == 2 and counting() == ["101", "301"]


def test_a_camera_films_on_for_the_distance_that_is_left(race, live, short, pieces):
    races.delete_race(race)
    add_piece(race, live, pieces[0])
    assert Scan.objects.get().race == short


def test_runners_who_are_deleted_and_entered_again_have_one_time_each(race, live):
    filmed(race, live, 0, at_5="101", at_50="102", at_70="103")
    for runner in list(race.runners.filter(bib__in=["101", "102"])):
        runners.delete_runner(runner)
    work("default")
    assert counting() == ["103"]
    for bib in ("101", "102"):
        enter(race, bib, None)
    work("default")
    assert counting() == ["101", "102", "103"] and len(splits()) == 3
    assert Sighting.objects.count() == 3


def test_swapped_bibs_swap_their_times(race, live):
    filmed(race, live, 0, at_5="101", at_50="102")
    first, second = (race.runners.get(bib=bib) for bib in ("101", "102"))
    for runner, bib in ((first, "999"), (second, "101"), (first, "102")):
        runners.edit_runner(runner, {"bib": bib})
    work("default")
    assert splits() == [("101", "Garañón", 5), ("102", "Garañón", 50)]


def test_a_renamed_point_keeps_its_camera(race, live, short):
    filmed(race, live, 0, at_5="101")
    edit_course(race, [PointEdit(race.points.first().pk, {"name": "Camp"}, None)])
    filmed(race, live, 100, at_5="102")
    assert splits() == [("101", "Camp", 5), ("102", "Camp", 105)]


def test_two_places_become_one_with_a_camera_of_the_same_name_at_each(race, live, short):
    edit_course(short, [PointEdit(None, {"name": "Camp", "km": 50.0})])
    filmed(short, live_camera(short.points.last().place, "Live", "Live"), 0)
    edit_course(short, [PointEdit(short.points.last().pk, {"place_name": "Garañón"}, None)])
    assert live.camera.place.cameras.count() == 2
    assert cameras.add_camera(live.camera.place, "Live") == live.camera


def test_two_cameras_at_a_place_give_one_split(race, live):
    filmed(race, live, 0, at_5="101")
    filmed(race, live_camera(live.camera.place, "Left", "Left"), 0, at_7="101")
    assert splits() == [("101", "Garañón", 5)] and not Split.objects.get().doubt


def test_times_follow_a_file_that_is_given_to_another_camera(race, live):
    scan = filmed(race, live, 0, at_5="101")
    filmed(race, live, 100)
    cameras.place_recording(scan, race.points.last().place, "Live")
    work("default")
    assert splits() == [("101", "Roque Nublo", 5)]


def test_a_typed_time_that_is_off_leaves_the_runner_named(race, live):
    filmed(race, live, 0, at_5="101")
    type_time(race.runners.get(bib="101"), race.points.first(), "in", CRT + 65, None)
    work("default")
    assert Passage.objects.get().clip.bib == "101"


def test_an_imported_races_times_still_follow_their_passages(race, live, team, tmp_path):
    filmed(race, live, 0, at_5="101", at_50="102")
    (tmp_path / "race.zip").write_bytes(b"".join(archive_chunks(race)))
    moved = import_race(tmp_path / "race.zip", team)
    first = Passage.objects.filter(clip__race=moved, clip__bib="101").get()
    verdicts.confirm(first, moved.runners.get(bib="103").pk, first.clip.point_id, None)
    assert splits(runner__race=moved) == [("103", "Garañón", 5), ("102", "Garañón", 50)]
