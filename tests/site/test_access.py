"""Every URL against every kind of visitor. A URL without a row here fails the test."""

import re
from collections.abc import Callable
from functools import partial
from http.cookies import SimpleCookie
from typing import NamedTuple

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.urls import reverse

from benchmarks.support.routes import routes
from ml.tracking.previews import mp4
from tests.site.api.steps import program
from tests.site.api.things import api_things
from tests.site.conftest import signed_in
from tests.site.footage.raw import read_passage, stored_scan
from tests.site.races.routes import give_route
from tests.site.support import TUS, begin_upload, embedded_clip, imported
from webapp.accounts.models import Invitation, Role
from webapp.actions.feeds import open_feed
from webapp.actions.keys import revoke_key
from webapp.actions.links import link_runner, link_volunteer
from webapp.actions.publishing import publish
from webapp.actions.teams import invite
from webapp.base.lan import may_be_plain
from webapp.feeds.models import Feed
from webapp.live.models import LiveCamera
from webapp.sharing.models import Publication, RunnerLink, VolunteerLink
from webapp.stations.models import Note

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
    "race_archive": (VIEWER, OWNER),
    "course": (EDITOR, EDITOR),
    "change_route": (VIEWER, EDITOR),
    "runners": (VIEWER, EDITOR),
    "runner": (VIEWER, EDITOR),
    "remove_runner": (VIEWER, EDITOR),
    "board": (VIEWER, EDITOR),
    "runner_forecast": (VIEWER, EDITOR),
    "record_drop": (VIEWER, EDITOR),
    "record_non_start": (VIEWER, EDITOR),
    "withdraw_drop": (VIEWER, EDITOR),
    "add_note": (VIEWER, EDITOR),
    "delete_note": (VIEWER, EDITOR),
    "editions": (EDITOR, EDITOR),
    "stations": (EDITOR, EDITOR),
    "station": (EDITOR, EDITOR),
    "station_roster": (EDITOR, EDITOR),
    "station_expected": (EDITOR, EDITOR),
    "station_entries": (EDITOR, EDITOR),
    "move_runner": (VIEWER, EDITOR),
    "save_waves": (VIEWER, EDITOR),
    "timing": (VIEWER, EDITOR),
    "live_card": (VIEWER, EDITOR),
    "change_live": (VIEWER, EDITOR),
    "feeds": (EDITOR, EDITOR),
    "revoke_feed": (VIEWER, EDITOR),
    "place_mats": (VIEWER, EDITOR),
    "save_chips": (VIEWER, EDITOR),
    "preview_timing": (VIEWER, EDITOR),
    "import_timing": (VIEWER, EDITOR),
    "undo_import": (VIEWER, EDITOR),
    "timing_csv": (VIEWER, EDITOR),
    "timing_xlsx": (VIEWER, EDITOR),
    "review_timing": (VIEWER, EDITOR),
    "settle_split": (VIEWER, EDITOR),
    "choose_sighting": (VIEWER, EDITOR),
    "settle_bib": (VIEWER, EDITOR),
    "save_event": (VIEWER, EDITOR),
    "next_year": (EDITOR, EDITOR),
    "station_sheet": (EDITOR, EDITOR),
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
    "camera_public": (VIEWER, OWNER),
    "review": (VIEWER, EDITOR),
    "passage": (VIEWER, EDITOR),
    "withdraw_statement": (VIEWER, EDITOR),
    "deleted_footage": (EDITOR, EDITOR),
    "settle_deletion": (VIEWER, OWNER),
    "erase_passage": (VIEWER, OWNER),
    "erased_runners": (EDITOR, EDITOR),
    "leaderboard": (VIEWER, EDITOR),
    "leaderboard_csv": (VIEWER, EDITOR),
    "results_csv": (VIEWER, EDITOR),
    "report": (VIEWER, EDITOR),
    "model_versions": (VIEWER, OWNER),
    "model_file": (VIEWER, EDITOR),
    "team_models": (VIEWER, OWNER),
    "team_model_file": (VIEWER, OWNER),
    "delete_team_model": (VIEWER, OWNER),
    "watch_list": (VIEWER, EDITOR),
    "study": (VIEWER, EDITOR),
    "study_file": (VIEWER, EDITOR),
    "train_again": (VIEWER, EDITOR),
    "switch_weights": (VIEWER, OWNER),
    "status": (SIGNED_IN, SIGNED_IN),
    "carry_entries": (ANYONE, ANYONE),
    "retry_jobs": (VIEWER, EDITOR),
    "keys": (OWNER, OWNER),
    "revoke_key": (OWNER, OWNER),
    "webhooks": (OWNER, OWNER),
    "webhook": (OWNER, OWNER),
    "change_password": (SIGNED_IN, SIGNED_IN),
    "forgot_password": (ANYONE, ANYONE),
    "own_team": (SIGNED_IN, SIGNED_IN),
    "team": (VIEWER, OWNER),
    "leave_team": (VIEWER, VIEWER),
    "member": (OWNER, OWNER),
    "revoke_invitation": (OWNER, OWNER),
    "team_trail": (OWNER, OWNER),
    "race_trail": (EDITOR, EDITOR),
    "sharing": (EDITOR, EDITOR),
    "set_publication": (VIEWER, OWNER),
    "set_retention": (VIEWER, OWNER),
    "all_runner_links": (VIEWER, EDITOR),
    "volunteer_link": (EDITOR, EDITOR),
    "runner_privacy": (EDITOR, EDITOR),
    "erase_runner": (OWNER, OWNER),
}
# What each kind of link opens, to whoever has it. Its token fills the parameter of that name.
LINKS = {
    "invitation_token": ["invitation"],
    "runner_token": ["own_race", "own_clip", "own_poster"],
    "volunteer_token": [
        *("volunteer", "volunteer_roster", "volunteer_expected", "volunteer_entries"),
        *("volunteer_video", "volunteer_uploads", "volunteer_camera"),
        *("volunteer_camera_state", "volunteer_camera_piece"),
    ],
    "feed_token": ["feed"],
    "publication": ["results"],
}
RULES |= {name: (ANYONE, ANYONE) for names in LINKS.values() for name in names}
# The API's URLs, by their row.
API_RULES = {
    (ANYONE, ANYONE): "documentation schema",
    (SIGNED_IN, EDITOR): "races-list",
    (VIEWER, EDITOR): """
        events-list events-detail races-detail races-add-edition races-remove-edition
        places-list places-detail points-list points-detail waves-list waves-detail runners-list
        runners-detail runners-move sightings-list sightings-bulk sightings-detail
        sightings-choose sightings-settle splits-list splits-bulk splits-detail splits-confirm
        timing-imports-list timing-imports-preview timing-imports-detail forecasts-list
        live-cameras-list
        forecasts-points cameras-list cameras-detail cameras-take-splits recordings-list
        recordings-detail recordings-original recordings-scan passages-list passages-detail
        passages-confirm passages-not-a-runner passages-reopen passages-set-clock tracks-list
        tracks-detail tracks-preview clips-list clips-detail jobs-list jobs-detail jobs-cancel
        jobs-retry models-list models-compare models-status models-train models-detail
        results-list results-podiums
        predictions-list predictions-detail leaderboard-list watch-list-list reports-list
        gait-list gait-next-leg
        reports-detail studies-list studies-detail studies-cancel studies-file studies-resume
        embeddings-list embeddings-detail models-file
        attention-list stations-list stations-detail
        splits-export recordings-still statements-list statements-detail
        route-line route-upload route-reverse route-remove
        events-copy races-impact points-impact runners-impact timing-imports-impact
    """,
    (VIEWER, OWNER): """
        runners-erase models-configure models-weights privacy-status privacy-publish
        privacy-unpublish privacy-retention team-models-list team-models-detail team-models-file
        team-models-train
    """,
    (EDITOR, EDITOR): """
        notes-list notes-detail drops-list drops-detail
        uploads-list changes-list volunteer-links-list volunteer-links-detail runner-links-list
        runner-links-detail runner-links-for-all runner-links-revoke-all volunteer-links-for-all
        feeds-list feeds-detail mats-list mats-detail chips-list chips-bulk
        runners-emergency-phone
    """,
    (EDITOR, OWNER): "deletions-list deletions-detail deletions-restore",
    (OWNER, OWNER): """
        webhooks-list webhooks-detail deliveries-list deliveries-detail deliveries-send-again
    """,
}
RULES |= {f"api:{name}": row for row, names in API_RULES.items() for name in names.split()}
# One method that needs more than the rest of its row.
STRICTER = {("DELETE", "api:races-detail"): OWNER}
# These depend on more than a role, and have tests of their own.
TESTED_APART = {
    "api:unknown",
    "api:uploads-detail",
    "confirm_date",
    "first_account",
    "new_password",
    "new_team",
    "volunteer_upload",
    "new_race",
    "upload",
}


ROUTES = {name: route.parameters for name, route in routes().items()}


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


def holder(get, link):
    """Has opened everything that one link opens, and kept any cookie from that."""
    client = Client()
    for name in LINKS[link]:
        client.get(path_to(name, get("things")))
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
    **{link: Visitor(partial(holder, link=link), as_anonymous) for link in LINKS},
    "revoked key": Visitor(lambda get: revoked(get("team")), as_anonymous),
}


@pytest.fixture
def things(race):
    """A value for each parameter that a URL can have."""
    clip = embedded_clip(race, "7", race.points.first(), 30000)
    clip.recording.file.save("original", ContentFile(b"footage"))
    clip.track.video.save("preview", ContentFile(b"footage"))
    passage = read_passage(stored_scan(race, "Garañón/raw.mp4"), 10, "7")
    clip.track.shared_video.save(
        "shared", ContentFile(mp4([np.zeros((16, 16, 3), np.uint8)], (16, 16)))
    )
    LiveCamera.objects.create(camera=passage.scan.recording.camera, noted_at=race.start)
    publish(race)
    give_route(race)
    team = race.event.team
    invitation, volunteer = invite(team, Role.VIEWER), link_volunteer(race, clip.point.place)
    return {
        "race_id": race.pk,
        "team_id": team.pk,
        "member_id": signed_in("member@example.org", team, Role.VIEWER).user.memberships.get().pk,
        "invitation_id": invitation.pk,
        "invitation_token": invitation.token,
        "link_id": volunteer.pk,
        "feed_token": open_feed(race, "Timer").token,
        "volunteer_token": volunteer.token,
        "runner_token": link_runner(clip.runner).token,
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
        **api_things(clip),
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
            least = STRICTER.get((method, name), to_read if method in READS else to_write)
            expected = visitor.expected(name, least)
            if (found := outcome(client, method, path_to(name, things))) != expected:
                wrong.append(f"{method} {name}: {found}, not {expected}")
    assert not wrong, "\n".join(wrong)


def test_one_teams_things_cannot_be_reached_through_anothers_race(things, outsider):
    team = outsider.user.memberships.get().team
    race, key = team.events.create(name="Theirs").races.create(name="Theirs"), program(team)
    values = things | {"race_id": race.pk, "team_id": team.pk}
    for name in RULES:
        is_public = RULES[name][0] == ANYONE
        if not is_public and any(parameter.endswith("_id") for parameter in ROUTES[name][1:]):
            client = key if is_api(name) else outsider
            # Deleting a note that is not in the race is taken for a repeat, and does nothing.
            expected = "let in" if name == "delete_note" else "not found"
            assert outcome(client, "POST", path_to(name, values)) == expected, name
    outsider.post(path_to("delete_note", values))
    assert Note.objects.filter(pk=things["note_id"]).exists()


@pytest.mark.parametrize("link", LINKS)
def test_a_link_opens_nothing_once_revoked_and_no_other_token_stands_in(link, things, owner):
    def outcomes(values):
        paths = [path_to(name, values) for name in LINKS[link]]
        return {outcome(client, "GET", path) for path in paths for client in (Client(), owner)}

    if link in things:
        others = [things[other] for other in LINKS if other in things and other != link]
        for token in (*others, things[link][:-1], things[link].partition("~")[0], "é\0"):
            assert outcomes(things | {link: token}) == {"not found"}
    for model in (Invitation, VolunteerLink, RunnerLink, Publication, Feed):
        model.objects.all().delete()
    assert outcomes(things) == {"not found"}


def test_what_plain_http_serves_holds_no_name_footage_or_cookie(things, race):
    """Under --lan, anyone on the network can read these pages and the volunteer's token."""
    race.runners.update(name="Ana Secreta")
    assert {name for name in RULES if may_be_plain(path_to(name, things))} == {
        "results",
        "volunteer",
        "volunteer_roster",
        "volunteer_expected",
        "volunteer_entries",
    }
    client, token = Client(), things["volunteer_token"]
    for name in (*LINKS["volunteer_token"], "results"):
        response = client.get(path_to(name, things), headers=TUS)
        # The phone's viewfinder is a video with no source.
        content = response.content.replace(b'<video id="view" class="viewfinder" muted', b"")
        assert not re.search(b"Secreta|<video|/runner/|/clips/", content), name
    assert not client.cookies
    client = Client(headers={"Authorization": f"Bearer {token}"})
    client.cookies["sessionid"] = token
    assert outcome(client, "GET", "/api/v1/races/") == "asked for a key"
    assert outcome(client, "GET", race.get_absolute_url()) == "asked to sign in"


def test_an_upload_belongs_to_whoever_began_it(race, editor, owner, viewer, outsider):
    location = begin_upload(editor, race, "7.mp4", 10)["Location"]
    seen = [outcome(c, "HEAD", location) for c in (editor, owner, viewer, outsider, Client())]
    assert seen == ["let in", "not found", "refused", "not found", "asked to sign in"]


def test_only_an_editor_makes_a_race_and_only_in_their_own_team(team, viewer, outsider):
    assert outcome(viewer, "GET", reverse("new_race")) == "refused"
    outsider.post(reverse("new_race"), {"name": "Theirs", "time_zone": "UTC", "team": team.pk})
    assert not team.events.exists()
