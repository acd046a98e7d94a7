"""The site's stated limits, just under and just over, at their real values."""

import io
import json
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from ml.errors import InputError
from tests.site.api.steps import at, program, send
from tests.site.support import begin_upload, imported, send_part, text
from webapp.actions.editions import add_edition
from webapp.footage import upkeep
from webapp.footage.models import Upload
from webapp.pages.stations.forms import read_batch
from webapp.races.models import Runner, Sighting
from webapp.storage import disk


@pytest.fixture
def api(team):
    return program(team)


def test_a_video_has_up_to_50_gb(editor, race, monkeypatch):
    monkeypatch.setattr(disk, "usage", lambda _: (10**12, 10**12))
    assert begin_upload(editor, race, "7.mp4", 50 * 1024**3).status_code == 201
    assert begin_upload(editor, race, "8.mp4", 50 * 1024**3 + 1).status_code == 413


def test_an_unfinished_upload_is_kept_for_3_days(editor, race, monkeypatch):
    send_part(editor, begin_upload(editor, race, "7.mp4", 10)["Location"], b"0123")
    due = timezone.now() + timedelta(days=3)
    for minutes, is_kept in [(-1, True), (1, False)]:
        monkeypatch.setattr(timezone, "now", lambda m=minutes: due + timedelta(minutes=m))
        upkeep.clear_up()
        assert Upload.objects.exists() == is_kept


def test_a_race_has_up_to_500_points(editor, team, api):
    def make(count):
        form = {"name": "Trail", "time_zone": "UTC", "team": team.pk}
        points = "\n".join(f"Hut {number}" for number in range(count))
        return editor.post(reverse("new_race"), form | {"points": points})

    assert "at most 500 points" in text(make(501))
    make(500)
    race = team.events.get().races.get()
    assert race.points.count() == 500
    assert "at most 500" in str(send(api, "post", at(race, "points/"), {"name": "More"}, 409))


def test_a_race_has_up_to_5_earlier_editions(race):
    *five, sixth = (race.event.races.create(name=str(year)) for year in range(6))
    for edition in five:
        add_edition(race, edition)
    with pytest.raises(InputError, match="at most 5"):
        add_edition(race, sixth)
    assert race.earlier_editions.count() == 5


def test_a_bib_has_up_to_20_characters_and_a_name_200(bare_race):
    rows = [f"{'7' * 20},{'A' * 200},1:00:00", f"{'8' * 21},B,1:00:00", f"9,{'C' * 201},1:00:00"]
    content, choices = "\n".join([f"Bib,Name,{'P' * 200}", *rows]), {"time_kind": "elapsed"}
    with pytest.raises(InputError, match="200 characters"):
        imported(bare_race, content.replace("P", "PP", 1), choices)
    imported(bare_race, content, choices)
    assert dict(bare_race.runners.values_list("bib", "name")) == {
        "7" * 20: "A" * 200,
        "9": "C" * 200,
    }


def test_a_station_sends_up_to_50_entries_at_once():
    entry = {"key": "a", "bib": "7", "side": "in", "at_ms": 1_700_000_000_000}
    assert len(read_batch(json.dumps([entry] * 50))) == 50
    with pytest.raises(InputError, match="at most 50"):
        read_batch(json.dumps([entry] * 51))


def test_a_json_body_has_up_to_1_mb(api, race):
    for size, status in [(10**6, 201), (10**6 + 1, 413)]:
        body = '{"bib": "7"}'.ljust(size)
        assert api.post(at(race, "runners/"), body, "application/json").status_code == status


def test_a_multipart_body_has_up_to_250_mb(api, race):
    """Only its length is declared, so the one that is let in is then found to hold no file."""
    for size, status in [(250_000_000, 400), (250_000_001, 413)]:
        given = {"CONTENT_LENGTH": str(size), "wsgi.input": io.BytesIO()}
        assert api.post(at(race, "clips/"), **given).status_code == status


def test_a_bulk_write_has_up_to_1000_rows(api, race):
    row = {"place": race.points.first().place_id, "elapsed_seconds": 1}
    rows = [row | {"bib": str(bib)} for bib in range(1001)]
    send(api, "post", at(race, "sightings/bulk/"), {"sightings": rows}, 400)
    send(api, "post", at(race, "sightings/bulk/"), {"sightings": rows[:1000]})
    assert Sighting.objects.count() == 1000


def test_a_page_has_100_rows_or_up_to_500(api, race):
    Runner.objects.bulk_create(Runner(race=race, bib=str(bib)) for bib in range(501))
    assert len(api.get(at(race, "runners/")).json()["results"]) == 100
    assert len(api.get(at(race, "runners/?limit=500")).json()["results"]) == 500
    assert api.get(at(race, "runners/?limit=501")).status_code == 400


def test_a_race_time_is_up_to_100_days(api, race):
    row = {"place": race.points.first().place_id, "bib": "7"}
    for seconds, status in [(100 * 86400, 201), (100 * 86400 + 1, 400)]:
        send(api, "post", at(race, "sightings/"), row | {"elapsed_seconds": seconds}, status)
