import pytest

from tests.site.support import imported, text, url
from tests.site.timing.steps import PLAIN, TIMES, everything, times
from tests.site.timing.test_importing import TWO_RACES
from webapp.actions.times import type_time
from webapp.races.sightings import record_sighting, waiting_sightings
from webapp.timing.plan import ALL, Consent


def undo(client, race, record):
    return text(client.post(url("undo_import", race, record.pk), follow=True))


@pytest.mark.parametrize(
    ("content", "choices"),
    [
        (PLAIN.replace("10:00", "10:05").replace("12:30", "12:35").replace(" B", " C"), {}),
        (PLAIN.replace("13:45:00", ""), {}),
        ("Bib,Status,Wave,Tejeda,Garañón in,Garañón out\n7,DNF,B,8:00:00,10:00:00,10:09:00", {}),
        ("Bib,Name,Start time\n7,Runner A,2024-03-01 07:00:00\n9,Runner D,2024-03-01 07:10:00", {}),
        ("Checkpoint,km\nTejeda,70\nGarañón,85", {}),
        ("Bib,Garañón\n7,2024-03-01 16:00:00", {"start:": "2024-03-01T04:00"}),
        (TWO_RACES, {"race:Marathon": "new"}),
    ],
)
def test_undo_puts_everything_back(editor, race, content, choices):
    imported(race, PLAIN)
    type_time(race.runners.get(bib="7"), race.points.first(), "in", 36060, None)
    before = everything()
    record = imported(race, content, choices, consent=Consent(frozenset([ALL]), True))
    assert everything() != before
    assert "is undone" in undo(editor, race, record)
    assert everything() == before


def test_what_was_typed_after_the_import_stays(editor, race):
    imported(race, PLAIN)
    newer = PLAIN.replace(":00:00", ":30:00") + "9,Runner C,12:00:00,15:00:00"
    record = imported(race, newer, {"time_kind": "elapsed"})
    point = race.points.first()
    type_time(race.runners.get(bib="7"), point, "in", None, None)
    type_time(race.runners.get(bib="9"), point, "in", 44000, None)
    undo(editor, race, record)
    expected = TIMES | {("9", "Garañón"): "12:13:20"}
    del expected["7", "Garañón"]
    assert times(race) == expected


def test_a_volunteers_sighting_goes_back_to_waiting(editor, race):
    record = imported(race, PLAIN)
    record_sighting(race, race.points.first().place, "7", "out", "typed", elapsed_seconds=36500)
    undo(editor, race, record)
    assert not race.runners.exists()
    assert waiting_sightings(race).get().bib == "7"


def test_only_the_latest_import_can_be_undone(editor, race):
    first = imported(race, PLAIN)
    imported(race, PLAIN.replace("12:30", "12:40"))
    before = everything()
    assert "undo that first" in undo(editor, race, first)
    assert everything() == before


def test_undoing_from_a_race_that_the_import_made_leads_to_the_first_race(editor, race):
    record = imported(race, TWO_RACES, {"race:Marathon": "new"})
    assert "<h1>Ultra <span" in undo(editor, race.event.races.get(name="Marathon"), record)


def test_the_warning_counts_no_runner_who_has_gone_since(editor, race):
    record = imported(race, PLAIN)
    assert "2 runners will be deleted" in text(editor.get(url("undo_import", race, record.pk)))
    editor.post(url("remove_runner", race, race.runners.get(bib="7").pk))
    assert "1 runner will be deleted" in text(editor.get(url("undo_import", race, record.pk)))
