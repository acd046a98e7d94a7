import json
import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from ml.timing.model import Point
from tests.site.api.steps import at, listed, program, send
from tests.site.support import text
from webapp.accounts.models import Role
from webapp.actions.keys import create_key
from webapp.races.course import add_point
from webapp.races.models import Sighting


def status_with(secret):
    return Client().get("/api/v1/races/", headers={"Authorization": f"Bearer {secret}"}).status_code


def test_a_key_is_shown_once_stored_hashed_and_can_be_revoked(owner, team):
    page = reverse("keys", args=[team.pk])
    made = owner.post(page, {"name": "<script>", "role": Role.VIEWER})
    secret, key = re.search(r'value="(ssk_[^"]+)"', text(made))[1], team.keys.get()
    assert "no-store" in made["Cache-Control"]
    assert "<script>" not in text(made)
    assert secret not in text(owner.get(page)) + str(vars(key))
    assert (status_with(secret), status_with(secret[:-1]), status_with("é")) == (200, 401, 401)
    owner.post(reverse("revoke_key", args=[team.pk, key.pk]))
    assert status_with(secret) == 401


def test_a_key_cannot_be_for_another_teams_race(outsider, race):
    team = outsider.user.memberships.get().team
    outsider.post(reverse("keys", args=[team.pk]), {"name": "A", "role": 1, "race": race.pk})
    assert not team.keys.exists()


def test_the_command_prints_a_key(team, capsys, monkeypatch):
    monkeypatch.setattr("webapp.management.commands.create_key.migrate", lambda: None)
    call_command("create_key", "Timer", role="viewer")
    assert status_with(capsys.readouterr().out.strip()) == 200
    assert team.keys.get().role == Role.VIEWER


def test_a_key_for_one_race_reaches_no_other_of_the_event(team, race):
    short = race.event.races.create(name="Short")
    place = add_point(short, Point("Garañón"), 1).place
    theirs, own = short.runners.create(bib="900"), race.runners.create(bib="7")
    api = program(team, Role.OWNER, race)
    assert [row["id"] for row in listed(api, "/api/v1/races/")] == [race.pk]
    report = {"place": place.pk, "bib": theirs.bib, "elapsed_seconds": 9}
    send(api, "post", at(race, "sightings/"), report, 403)
    send(api, "post", at(race, f"runners/{own.pk}/move/"), {"race": short.pk}, 400)
    send(api, "patch", at(race), {"time_zone": "UTC"}, 403)
    file = SimpleUploadedFile("a.csv", b"Bib,Name,Race\n8,Runner B,Ultra\n901,Runner C,Short")
    assert api.post(at(race, "timing-imports/"), {"file": file}).status_code == 403
    assert (short.runners.count(), race.runners.count(), Sighting.objects.count()) == (1, 1, 0)


def test_a_key_for_one_race_cannot_join_the_place_of_another(team, race):
    add_point(race.event.races.create(name="Short"), Point("Col"), 1)
    api, own = program(team, Role.OWNER, race), race.points.first()
    send(api, "post", at(race, "points/"), {"name": "col"}, 403)
    send(api, "patch", at(race, f"points/{own.pk}/"), {"place_name": "Col"}, 403)
    file = SimpleUploadedFile("a.csv", b"Bib,Hut,Col\n8,1:00:00,2:00:00")
    posted = {"file": file, "answers": '{"time_kind": "elapsed"}'}
    assert api.post(at(race, "timing-imports/"), posted).status_code == 403
    assert [place["name"] for place in listed(api, at(race, "places/"))] == [
        "Garañón",
        "Roque Nublo",
    ]
    send(api, "post", at(race, "points/"), {"name": "Hut"}, 201)


def test_a_key_for_one_race_gets_no_volunteer_link_to_a_shared_place(api, team, race):
    body = {"place": add_point(race.event.races.create(name="Short"), Point("Garañón"), 1).place_id}
    send(api, "post", at(race, "volunteer-links/"), body, 201)
    limited = program(team, Role.OWNER, race)
    send(limited, "post", at(race, "volunteer-links/"), body, 403)
    assert listed(limited, at(race, "volunteer-links/")) == []


def test_a_question_about_another_race_is_not_put_to_a_key_for_one(team, race):
    hidden = race.event.races.create(name="Hidden")
    api, content = program(team, Role.OWNER, race), b"Bib,Race,Time\n8,A,1:00:00\n9,B,2:00:00"
    for path in ("timing-imports/", "timing-imports/preview/"):
        answers = json.dumps({"race:A": "skip", "race:B": str(hidden.pk)})
        posted = {"file": SimpleUploadedFile("a.csv", content), "answers": answers}
        assert api.post(at(race, path), posted).status_code == 403


def test_the_keys_page_is_in_spanish_and_a_name_stays_text(owner, team):
    create_key(team, '"><script>', Role.VIEWER)
    page = text(owner.get(reverse("keys", args=[team.pk]), headers={"Accept-Language": "es"}))
    assert "Solo leer" in page
    assert '"><script>' not in page


def test_the_trail_names_the_key(api, race):
    body = {"runner": race.runners.create(bib="7").pk, "point": race.points.first().pk}
    send(api, "post", at(race, "splits/"), body | {"in_seconds": 3600})
    (change,) = listed(api, at(race, "changes/?kind=split"))
    assert (change["who"], change["new"]) == ("API key Timing system", "1:00:00")
