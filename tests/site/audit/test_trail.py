import pytest
from django.urls import reverse
from django.utils import translation

from tests.site.api.steps import at, listed, program, send
from tests.site.footage.raw import read_passage, stored_scan
from tests.site.support import embedded_clip, imported, text, url
from webapp.accounts.models import Role
from webapp.actions.keys import create_key, revoke_key
from webapp.actions.links import link_runner, link_volunteer
from webapp.actions.runners import move_runner
from webapp.actions.times import confirm_split, type_time
from webapp.audit.trail import About, Kind, forget, record
from webapp.races.audit import MOST_SPLITS_LISTED
from webapp.races.models import Split
from webapp.timing.undo import undo_import


def entries(holder, kind):
    changes = holder.changes.filter(kind=kind).order_by("pk")
    return list(changes.values_list("who", "subject", "old", "new"))


def test_a_corrected_split_says_who_and_from_what(race, editor):
    runner, point = race.runners.create(bib="7", name="Runner A"), race.points.first()
    type_time(runner, point, "in", 30000, None)
    field = f"in_{point.pk}"
    form = {"save": "splits", field: "8:30:00", f"initial-{field}": "8:20:00"}
    editor.post(url("runner", race, runner.pk), form)
    assert entries(race, "split") == [
        ("Splitsight", "Bib 7, Garañón in", "", "8:20:00"),
        ("editor@example.org", "Bib 7, Garañón in", "8:20:00", "8:30:00"),
    ]
    assert "8:30:00" in text(editor.get(url("race_trail", race), {"q": "editor@", "kind": "split"}))
    assert "8:30:00" not in text(editor.get(url("race_trail", race), {"kind": "match"}))


def test_a_change_through_the_api_names_the_key(team, race):
    runner, point = race.runners.create(bib="7"), race.points.first()
    body = {"runner": runner.pk, "point": point.pk, "in_seconds": 30000}
    send(program(team), "post", at(race, "splits/"), body)
    assert entries(race, "split") == [("API key Timing system", "Bib 7, Garañón in", "", "8:20:00")]


def test_an_import_and_its_undoing_are_one_entry_each(race):
    imported(race, "Bib,Garañón\n1,30:00:00\n2,31:00:00")
    undo_import(imported(race, "Bib,Garañón\n1,30:10:00\n2,31:10:00"))
    assert [new for *_, new in entries(race, "split")] == [
        "2 new runners, 2 new times",
        "2 times changed",
        "Undone",
    ]


def test_moving_the_start_is_one_entry(race, editor):
    count = MOST_SPLITS_LISTED + 1
    imported(race, "Bib,Garañón\n" + "".join(f"{n},2024-03-01 16:00:00\n" for n in range(count)))
    form = {"name": race.name, "time_zone": "Europe/Madrid", "start": "2024-03-01T06:05:00"}
    editor.post(url("race_settings", race), form)
    assert entries(race, "split")[1:] == [
        ("editor@example.org", "Many times at once", "", f"{count} changed")
    ]


def test_matches_of_clips_and_passages(race, editor):
    point = race.points.first()
    runner, clip = race.runners.create(bib="8"), embedded_clip(race, "7", point, 30000)
    passage = read_passage(stored_scan(race, "Garañón/raw.mp4"), 10)
    editor.post(url("match_clip", race, clip.pk), {"bib": "8"})
    editor.post(url("passage", race, passage.pk), {"action": "bib", "bib": "8"})
    assert entries(race, "match") == [
        ("editor@example.org", f"Clip {clip.pk}", "Bib 7 at Garañón", "Bib 8 at Garañón"),
        ("editor@example.org", f"Passage {passage.pk}", "No bib", "Bib 8 at Garañón"),
    ]
    assert race.changes.filter(runner=runner).count() == 2


def test_model_settings(race, owner):
    embedded_clip(race, "7", race.points.first(), 30000)
    race.event.recordings.update(file="recordings/stand-in")
    owner.post(url("model_versions", race), {"regressor": "lr", "timing": "live"})
    owner.post(url("switch_weights", race), {"weights": "paper"})
    assert [(subject, new) for _, subject, _, new in entries(race, "model")] == [
        ("Training", "lr, live"),
        ("Version of the recipe", "2"),
        ("Weights", "paper"),
    ]


def test_roles_keys_and_publishing(team, race, owner, viewer):
    member = viewer.user.memberships.get()
    owner.post(reverse("member", args=[team.pk, member.pk]), {"role": Role.EDITOR})
    revoke_key(create_key(team, "Timer", Role.VIEWER)[0])
    owner.post(url("set_publication", race), {"action": "publish"})
    assert entries(team, "permission") == [
        ("owner@example.org", "viewer@example.org", "Viewer", "Editor"),
        ("Splitsight", "API key Timer", "", "Viewer"),
        ("Splitsight", "API key Timer", "Viewer", "Revoked"),
        ("owner@example.org", "Leaderboard", "Private", "Public, bibs only"),
    ]


def test_entries_made_in_spanish_are_shown_in_each_readers_language(team, race, owner):
    owner.get("/", {"language": "es"})
    runner, point = race.runners.create(bib="<7>"), race.points.first()
    owner.post(url("runner", race, runner.pk), {"save": "splits", f"in_{point.pk}": "8:30:00"})
    owner.post(url("set_publication", race), {"action": "publish"})
    owner.post(team.get_absolute_url(), {"action": "invite", "role": Role.VIEWER, "note": "A"})
    assert list(team.changes.values_list("subject", "new")) == [
        ("Invitation for A", "Viewer"),
        ("Leaderboard", "Public, bibs only"),
        ("Bib <7>, Garañón in", "8:30:00"),
    ]
    page = text(owner.get(url("race_trail", race)))
    assert "Dorsal &lt;7&gt;, entrada en Garañón" in page and "Pública, solo dorsales" in page
    assert "Invitación para A" in text(owner.get(reverse("team_trail", args=[team.pk])))


def test_a_move_is_in_the_trail_of_the_race_that_loses_the_splits(race):
    move_runner(race.runners.create(bib="7"), race.event.races.create(name="Short"))
    assert entries(race, "split") == [("Splitsight", "Bib 7, runner and splits", "Ultra", "Short")]


def test_a_doubt_that_is_confirmed_in_spanish_reads_in_english(race):
    runner, point = race.runners.create(bib="7"), race.points.first()
    type_time(runner, point, "in", 30000, None)
    runner.splits.update(doubt=Split.Doubt.TOO_FAST)
    with translation.override("es"):
        confirm_split(runner.splits.get())
    assert entries(race, "split")[-1][2:] == ("Too fast", "Confirmed")


@pytest.mark.parametrize("language", ["en-gb", "es"])
def test_search_finds_the_words_of_either_language_and_not_the_codes(language, race, editor):
    for bib in ("7", "8"):
        link_runner(race.runners.create(bib=bib))
    link_volunteer(race, race.points.first().place)

    def count(query):
        page = editor.get(url("race_trail", race), {"q": query, "language": language})
        return len(page.context["page"])

    assert count("bib 7, own") == count("DORSAL 7") == count("garanon") == 1
    assert count("open") == 3 and count("of_bib") == count("code") == 0


def test_the_api_gives_english_and_the_codes(team, race):
    link_runner(race.runners.create(bib="7"))
    (change,) = listed(program(team), at(race, "changes/"))
    assert (change["subject"], change["old"], change["new"]) == ("Bib 7, own link", "", "Open")
    assert change["codes"] == {
        "who": "Splitsight",
        "subject": {"code": "races.of_bib", "bib": "7", "sentence": {"code": "sharing.own_link"}},
        "old": "",
        "new": {"code": "audit.open"},
    }


def test_erasure_goes_by_the_columns_and_not_by_what_the_text_resembles(race):
    record(race, Kind.SPLIT, "Bib 7, the point's odd name", new="Bib 7")
    record(race, Kind.MATCH, "Theirs", new="x", formerly_about=About(None, "7"))
    record(race, Kind.MATCH, "Another bib's", new="x", about=About(None, "7 at"))
    forget(race.pk, About(None, "7"))
    assert [each.subject for each in race.changes.all()] == [
        "Another bib's",
        "Bib 7, the point's odd name",
    ]
