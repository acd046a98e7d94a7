"""What people said still holds after a move, when everything derived from it is made again."""

import numpy as np
import pytest
from django.utils import translation

from ml.language import gettext
from ml.tracking.passages import Passage as Found
from ml.tracking.trails import trail_of_window
from tests.formats.make import FOLDER
from tests.site.archive.steps import STORED, command
from webapp.actions.races import edit_race
from webapp.actions.rebuilding import rebuild_footage
from webapp.actions.times import rebuild_timing
from webapp.archive.importing import import_race
from webapp.footage.erased import hide_if_erased, still_showing_erased
from webapp.footage.models import Passage
from webapp.jobs import codes
from webapp.races.search import runners_named

# The start was given with an offset, so it stays when the files' clock times follow the zone. The
# first release did not record that, and its starts move with them.
SHIFT_SECONDS = {FOLDER / "first-release" / "loops.zip": 0, STORED.with_name("loops.zip"): 3600}


@pytest.mark.parametrize("stored", SHIFT_SECONDS, ids=lambda path: path.parent.name)
def test_statuses_verdicts_and_times_outlast_a_rebuild_and_a_corrected_zone(stored, team):
    race = import_race(stored, team)
    race.runners.update(status="", drop_point=None)
    Passage.objects.update(verdict="")
    edit_race(race, {"time_zone": "Europe/Lisbon"})
    race.refresh_from_db()
    rebuild_timing(race)
    rebuild_footage(race)

    stated = race.runners.filter(bib__in=["5", "6", "8", "11", "31"])
    assert set(stated.values_list("bib", "status", "drop_point__name")) == {
        *(("5", "DNF", "Hut"), ("6", "DNF", "Col"), ("8", "DSQ", "Col")),
        *(("11", "DNS", None), ("31", "finished", None)),
    }
    confirmed = Passage.objects.filter(verdict="confirmed")
    assert set(confirmed.values_list("clip__bib", flat=True)) == {"", "2", "12", "17", "22"}
    assert Passage.objects.filter(verdict="nobody").count() == 1

    def splits(bib):
        return {each.point.name: each for each in race.runners.get(bib=bib).splits.all()}

    assert splits("2")["Hut"].in_seconds == 9300
    assert splits("2")["Col"].in_seconds == 18240 + SHIFT_SECONDS[stored]
    assert "Col" not in splits("3") | splits("10")
    assert splits("4")["Col"].confirmed
    from_video = splits("17")["Col"]
    assert from_video.in_sighting.source == "video"
    assert from_video.in_seconds == 20040 + SHIFT_SECONDS[stored]
    assert race.runners.filter(runners_named("nunez 17")).get().bib == "17"


def test_an_erased_runner_is_not_found_again_after_a_move(moved):
    scan = moved.scans.get()
    for left, is_erased in ((0, True), (0.5, False)):
        boxes = np.tile([left, 0.2, left + 0.1, 0.9], (25, 1))
        found = Found(5000, boxes, 1, 200.5, trail_of_window(5000, boxes))
        assert hide_if_erased(scan, found) == is_erased
    assert moved.has_erased_runner


def test_a_recording_that_still_shows_an_erased_runner_is_listed_after_a_move(moved):
    moved.event.erasures.update(whole_trail=np.array([[0.2, 0, 0.2, 0.1, 0.9]]).tobytes())
    assert [each.recording.name for each in still_showing_erased(moved)] == ["Bridge/raw.mp4"]


def test_stored_messages_are_still_translated_whoever_exported_them(moved, path):
    line = gettext("The line is too short; drag it right across the path.")
    moved.jobs.filter(status="failed").update(reason=[codes.WORKER_DIED(count=3), line])

    def messages(race):
        return [race.jobs.get(status="failed").reason, race.imports.earliest("pk").summary]

    english = messages(moved)
    with translation.override("es"):
        spanish = messages(moved)
        command("export_race", moved.pk, "--out", path)
        assert messages(copy := import_race(path)) == spanish
    assert messages(copy) == english
    assert not set(english) & set(spanish)
