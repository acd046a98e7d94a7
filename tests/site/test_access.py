"""Every URL against every kind of visitor. A URL without a row here fails the test."""

import re
from collections.abc import Callable
from http.cookies import SimpleCookie
from typing import NamedTuple

import pytest
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from tests.site.api.steps import program
from tests.site.footage.raw import read_passage, stored_scan
from tests.site.support import TUS, begin_upload, embedded_clip, imported
from webapp.accounts.models import Role
from webapp.api.keys import revoke_key

ANYONE, SIGNED_IN, VIEWER, EDITOR, OWNER = range(5)
READS, WRITES = ("GET", "HEAD", "OPTIONS"), ("POST", "PUT", "PATCH", "DELETE")

# The least visitor who may read it, and who may write to it.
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


def routes(patterns, prefix="", namespace=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern), inner)
        else:
            yield f"{namespace}{pattern.name}", re.findall(r"(\w+)>", prefix + str(pattern.pattern))


ROUTES = dict(routes(get_resolver().url_patterns))


def is_api(name):
    return name.startswith("api:")


def by_role(level, least):
    return "let in" if level >= least else "refused"


def as_anonymous(name, least):
    if least == ANYONE:
        return "let in"
    return "asked for a key" if is_api(name) else "asked to sign in"


def as_member(level):
    """A cookie counts for nothing in the API."""
    return lambda name, least: as_anonymous(name, least) if is_api(name) else by_role(level, least)


def as_outsider(name, least):
    return "not found" if least > SIGNED_IN and not is_api(name) else as_member(OWNER)(name, least)


def as_key(level, *, sees_race=True, sees_team=True, one_race=False):
    """A key counts for nothing on a page."""

    def expected(name, least):
        if not is_api(name) or least <= SIGNED_IN:
            return "let in" if is_api(name) else as_anonymous(name, least)
        if "race_id" in ROUTES[name]:
            return by_role(level, least) if sees_race else "not found"
        if one_race or level < least:
            return "refused"
        return "not found" if ROUTES[name] and not sees_team else "let in"

    return expected


def revoked(team):
    client = program(team, Role.OWNER)
    revoke_key(client.key)
    return client


class Visitor(NamedTuple):
    # From a function that gives any fixture by name.
    client: Callable
    # From a URL's name and the least visitor of its row.
    expected: Callable


VISITORS = {
    "anonymous": Visitor(lambda get: Client(), as_anonymous),
    "outsider": Visitor(lambda get: get("outsider"), as_outsider),
    "viewer": Visitor(lambda get: get("viewer"), as_member(VIEWER)),
    "editor": Visitor(lambda get: get("editor"), as_member(EDITOR)),
    "owner": Visitor(lambda get: get("owner"), as_member(OWNER)),
    "read-only key": Visitor(lambda get: program(get("team"), Role.VIEWER), as_key(VIEWER)),
    "editor's key": Visitor(lambda get: program(get("team"), Role.EDITOR), as_key(EDITOR)),
    "owner's key": Visitor(lambda get: program(get("team"), Role.OWNER), as_key(OWNER)),
    "key for this race": Visitor(
        lambda get: program(get("team"), Role.OWNER, get("race")), as_key(OWNER, one_race=True)
    ),
    "key for another race of the event": Visitor(
        lambda get: program(get("team"), Role.OWNER, get("race").event.races.create(name="Short")),
        as_key(OWNER, sees_race=False, one_race=True),
    ),
    "another team's key": Visitor(
        lambda get: program(get("outsider").user.memberships.get().team, Role.OWNER),
        as_key(OWNER, sees_race=False, sees_team=False),
    ),
    "revoked key": Visitor(lambda get: revoked(get("team")), as_anonymous),
}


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


def path_to(name, things):
    return reverse(name, kwargs={key: things[key] for key in ROUTES[name]})


def outcome(client, method, path):
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    with transaction.atomic():
        response = client.generic(method, path, headers=TUS)
        transaction.set_rollback(True)
    # Signing out is rolled back too.
    client.cookies = SimpleCookie(cookies)
    if response.status_code == 302 and response["Location"].startswith("/sign-in/?next="):
        return "asked to sign in"
    assert response.status_code < 500
    denials = {401: "asked for a key", 403: "refused", 404: "not found"}
    return denials.get(response.status_code, "let in")


def test_every_url_has_a_row():
    assert set(ROUTES) == set(RULES) | TESTED_APART


@pytest.mark.parametrize("kind", VISITORS)
def test_each_visitor_gets_what_their_role_allows(kind, things, request):
    visitor = VISITORS[kind]
    client, wrong = visitor.client(request.getfixturevalue), []
    for name, (to_read, to_write) in RULES.items():
        for method in READS + WRITES:
            expected = visitor.expected(name, to_read if method in READS else to_write)
            if (found := outcome(client, method, path_to(name, things))) != expected:
                wrong.append(f"{method} {name}: {found}, not {expected}")
    assert not wrong, "\n".join(wrong)


def test_one_teams_things_cannot_be_reached_through_anothers_race(things, outsider):
    team = outsider.user.memberships.get().team
    race, key = team.events.create(name="Theirs").races.create(name="Theirs"), program(team)
    values = things | {"race_id": race.pk, "team_id": team.pk}
    for name in RULES:
        if any(parameter.endswith("_id") for parameter in ROUTES[name][1:]):
            client = key if is_api(name) else outsider
            assert outcome(client, "POST", path_to(name, values)) == "not found", name


def test_an_upload_belongs_to_whoever_began_it(race, editor, owner, viewer, outsider):
    location = begin_upload(editor, race, "7.mp4", 10)["Location"]
    seen = [outcome(c, "HEAD", location) for c in (editor, owner, viewer, outsider, Client())]
    assert seen == ["let in", "not found", "refused", "not found", "asked to sign in"]


def test_only_an_editor_makes_a_race_and_only_in_their_own_team(team, viewer, outsider):
    assert outcome(viewer, "GET", reverse("new_race")) == "refused"
    outsider.post(reverse("new_race"), {"name": "Theirs", "time_zone": "UTC", "team": team.pk})
    assert not team.events.exists()
