"""An archive holds one race's runners, though races share places and cameras."""

import pytest
from django.core.files.base import ContentFile

from ml.timing.model import Point
from tests.site.archive.steps import Unpacked, command
from tests.site.footage.raw import read_passage, stored_scan
from tests.site.support import embedded_clip
from webapp.actions.verdicts import confirm
from webapp.archive.importing import import_race
from webapp.archive.selection import rows_of
from webapp.footage.models import Passage, Statement, Track
from webapp.races.course import add_point
from webapp.races.models import Sighting


@pytest.fixture
def short(race):
    add_point(other := race.event.races.create(name="Short"), Point("Garañón", 20), 1)
    return other


@pytest.fixture
def filmed(race, short):
    """At the shared place: a runner of each race, and someone unknown. Then a place of its own."""
    shared, own = (stored_scan(race, f"{place}/raw.mp4") for place in ("Garañón", "Roque Nublo"))
    for seconds, each, bib in [(10, race, "90"), (30, short, "500")]:
        passage, runner = read_passage(shared, seconds, bib), each.runners.create(bib=bib)
        passage.track.still.save("still", ContentFile(f"picture of {bib}".encode()))
        confirm(passage, runner.pk, each.points.first().pk, None)
    read_passage(shared, 50).track.still.save("still", ContentFile(b"picture of a stranger"))
    read_passage(own, 10)
    model = embedded_clip(race, "7", race.points.first(), 30000, has_split=False)
    model.embeddings.update(clip=race.clips.get(runner__bib="90"))
    model.recording.delete()
    for scan in (shared, own):
        scan.recording.size_bytes = len(scan.recording.name.encode())
        scan.recording.file.save("raw", ContentFile(scan.recording.name.encode()))
    return shared


def carried(path):
    return {content for name, content in Unpacked(path).members.items() if "files/" in name}


def test_a_shared_recording_stays_behind_and_the_races_own_clip_comes(race, filmed, path):
    rows = rows_of(race)
    assert not rows[Passage].filter(scan=filmed).exists() and not rows[Statement].exists()
    assert rows[Track].get(recording=filmed.pk).clips.get().runner.bib == "90"
    command("export_race", race.pk, "--out", path)
    assert carried(path) == {b"Roque Nublo/raw.mp4", b"still", b"picture of 90"}
    clip = import_race(path).clips.get()
    assert (clip.runner.bib, clip.point.name, clip.recording.file.name) == ("90", "Garañón", "")
    assert clip.embeddings.exists()


def test_on_request_it_comes_but_not_who_the_other_races_runners_are(race, filmed, path):
    assert [each.bib for each in rows_of(race, with_shared=True)[Statement]] == ["90"]
    command("export_race", race.pk, "--out", path, "--with-shared-recordings")
    assert "Garañón/raw.mp4".encode() in carried(path)
    assert b"picture of 500" not in carried(path)


def test_an_unknown_bib_that_was_reported_in_another_race_stays_behind(race, short):
    place = race.points.first().place
    for bib, reported_in in [("1", race), ("2", short), ("3", None)]:
        place.sightings.create(bib=bib, source="typed", elapsed_seconds=9, reported_in=reported_in)
    assert {each.bib for each in rows_of(race)[Sighting]} == {"1", "3"}
