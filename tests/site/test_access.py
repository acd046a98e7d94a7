"""Every URL against every kind of visitor. A URL without a row here fails the test."""

import re

import pytest
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from tests.site.footage.raw import read_passage, stored_scan
from tests.site.support import TUS, begin_upload, embedded_clip, imported

ANYONE, SIGNED_IN, VIEWER, EDITOR, OWNER = range(5)

# The least visitor who may GET it, and who may POST to it.
RULES = {
    "sign_in": (ANYONE, ANYONE),
    "sign_out": (SIGNED_IN, SIGNED_IN),
    "home": (SIGNED_IN, SIGNED_IN),
    "race": (VIEWER, EDITOR),
    "race_settings": (EDITOR, EDITOR),
    "remove_race": (VIEWER, OWNER),
    "course": (EDITOR, EDITOR),
    "runners": (VIEWER, EDITOR),
    "runner": (VIEWER, EDITOR),
    "remove_runner": (VIEWER, EDITOR),
    "board": (VIEWER, EDITOR),
    "runner_forecast": (VIEWER, EDITOR),
    "editions": (EDITOR, EDITOR),
    "stations": (EDITOR, EDITOR),
    "station": (EDITOR, EDITOR),
    "station_roster": (EDITOR, EDITOR),
    "station_entries": (EDITOR, EDITOR),
    "move_runner": (VIEWER, EDITOR),
    "save_waves": (VIEWER, EDITOR),
    "timing": (VIEWER, EDITOR),
    "preview_timing": (VIEWER, EDITOR),
    "import_timing": (VIEWER, EDITOR),
    "undo_import": (VIEWER, EDITOR),
    "timing_csv": (VIEWER, EDITOR),
    "timing_xlsx": (VIEWER, EDITOR),
    "review_timing": (VIEWER, EDITOR),
    "settle_split": (VIEWER, EDITOR),
    "choose_sighting": (VIEWER, EDITOR),
    "settle_bib": (VIEWER, EDITOR),
    "add_race": (EDITOR, EDITOR),
    "uploads": (EDITOR, EDITOR),
    "clips": (VIEWER, EDITOR),
    "clip_progress": (VIEWER, EDITOR),
    "place_folder": (VIEWER, EDITOR),
    "clip_jobs": (VIEWER, EDITOR),
    "clip": (VIEWER, EDITOR),
    "clip_job": (VIEWER, EDITOR),
    "match_clip": (VIEWER, EDITOR),
    "pick_runner": (VIEWER, EDITOR),
    "remove_clip": (VIEWER, EDITOR),
    "original": (VIEWER, EDITOR),
    "preview": (VIEWER, EDITOR),
    "scan_instead": (VIEWER, EDITOR),
    "recordings": (VIEWER, EDITOR),
    "recording": (VIEWER, EDITOR),
    "scan_still": (VIEWER, EDITOR),
    "camera": (VIEWER, EDITOR),
    "review": (VIEWER, EDITOR),
    "passage": (VIEWER, EDITOR),
    "leaderboard": (VIEWER, EDITOR),
    "leaderboard_csv": (VIEWER, EDITOR),
    "report": (VIEWER, EDITOR),
    "model_versions": (VIEWER, OWNER),
    "watch_list": (VIEWER, EDITOR),
    "study": (VIEWER, EDITOR),
    "study_file": (VIEWER, EDITOR),
    "train_again": (VIEWER, EDITOR),
    "switch_weights": (VIEWER, OWNER),
}
# These depend on more than a role, and have tests of their own.
TESTED_APART = {"first_account", "new_race", "upload"}


def routes(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield pattern.name, re.findall(r"(\w+)>", prefix + str(pattern.pattern))


ROUTES = dict(routes(get_resolver().url_patterns))


@pytest.fixture
def things(race):
    """A value for each parameter that a URL can have."""
    clip = embedded_clip(race, "7", race.points.first(), 30000)
    clip.recording.file.save("original", ContentFile(b"footage"))
    clip.track.video.save("preview", ContentFile(b"footage"))
    passage = read_passage(stored_scan(race, "Garañón/raw.mp4"), 10, "7")
    return {
        "race_id": race.pk,
        "scan_id": passage.scan_id,
        "camera_id": passage.scan.recording.camera_id,
        "passage_id": passage.pk,
        "runner_id": clip.runner_id,
        "place_id": clip.point.place_id,
        "split_id": clip.runner.splits.get().pk,
        "sighting_id": clip.runner.sightings.get().pk,
        "import_id": imported(race, "Bib,Name\n8,Runner B").pk,
        "clip_id": clip.pk,
        "track_id": clip.track_id,
        "kind": "video",
        "file_name": "table1.csv",
    }


def outcome(client, method, path):
    with transaction.atomic():
        response = getattr(client, method)(path, headers=TUS)
        transaction.set_rollback(True)
    if response.status_code == 302 and response["Location"].startswith("/sign-in/?next="):
        return "asked to sign in"
    return {403: "refused", 404: "not found"}.get(response.status_code, "let in")


def test_every_url_has_a_row():
    assert set(ROUTES) == set(RULES) | TESTED_APART


@pytest.mark.parametrize("name", RULES)
def test_each_visitor_gets_what_their_role_allows(name, things, outsider, viewer, editor, owner):
    path = reverse(name, kwargs={key: things[key] for key in ROUTES[name]})
    denials = ["asked to sign in", "not found", "refused", "refused"]
    for method, least in zip(("get", "post"), RULES[name], strict=True):
        for level, client in enumerate([Client(), outsider, viewer, editor, owner]):
            expected = "let in" if level >= least else denials[level]
            assert outcome(client, method, path) == expected, (method, level)


@pytest.mark.parametrize(
    "name", [n for n in RULES if any(k.endswith("_id") for k in ROUTES[n][1:])]
)
def test_one_teams_things_cannot_be_reached_through_anothers_race(name, things, outsider):
    event = outsider.user.memberships.get().team.events.create(name="Theirs")
    values = things | {"race_id": event.races.create(name="Theirs").pk}
    path = reverse(name, kwargs={key: values[key] for key in ROUTES[name]})
    assert outcome(outsider, "post", path) == "not found"


def test_an_upload_belongs_to_whoever_began_it(race, editor, owner, viewer, outsider):
    location = begin_upload(editor, race, "7.mp4", 10)["Location"]
    seen = [outcome(c, "head", location) for c in (editor, owner, viewer, outsider, Client())]
    assert seen == ["let in", "not found", "refused", "not found", "asked to sign in"]


def test_only_an_editor_makes_a_race_and_only_in_their_own_team(team, viewer, outsider):
    assert outcome(viewer, "get", reverse("new_race")) == "refused"
    outsider.post(reverse("new_race"), {"name": "Theirs", "time_zone": "UTC", "team": team.pk})
    assert not team.events.exists()
