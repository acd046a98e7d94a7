import pytest
from django.utils import timezone

from ml.timing.model import Point
from tests.site.support import text, url
from webapp.races.course import add_point
from webapp.races.models import Sighting, Split
from webapp.stations.models import Contact


def split_hours():
    splits = Split.objects.order_by("point__order")
    return [(split.point.name, split.in_seconds / 3600) for split in splits]


def test_an_entry_sent_twice_is_stored_once(send, entry, editor):
    send(entry("a", 9), entry("a", 9))
    send(entry("a", 9.01))
    assert split_hours() == [("Garañón", 9)]
    assert Sighting.objects.get().created_by == editor.user


def test_in_and_out_make_one_split(send, entry):
    send(entry("a", 9), entry("b", 9.25, side="out"))
    assert Split.objects.get().out_seconds == 9.25 * 3600


def test_taking_back_leaves_the_right_time_and_cannot_be_undone_by_a_resend(send, entry):
    send(entry("wrong", 8), entry("right", 9))
    send(entry("wrong", 8, taken_back=True))
    send(entry("wrong", 8))
    assert split_hours() == [("Garañón", 9)]


def test_taking_back_may_overtake_the_entry(send, entry):
    send(entry("a", 9, taken_back=True))
    send(entry("a", 9))
    assert not Sighting.objects.exists()


def test_on_a_loop_entries_go_to_the_right_lap_in_any_order(race, send, entry):
    add_point(race, Point("Garañón (lap 2)", 116), 3)
    send(entry("later", 14))
    receipts = send(entry("earlier", 9), entry("later", 14)).json()["receipts"]
    assert [receipt["point"] for receipt in receipts] == ["Garañón", "Garañón (lap 2)"]
    assert split_hours() == [("Garañón", 9), ("Garañón (lap 2)", 14)]


def test_an_unknown_bib_waits_for_its_runner(race, send, entry, editor):
    send(entry("a", 9, bib="7"), entry("b", 10, bib="8"), entry("b", 10, bib="8", taken_back=True))
    assert split_hours() == []
    for bib in "78":
        editor.post(url("runners", race), {"bib": bib})
    assert split_hours() == [("Garañón", 9)]


@pytest.mark.parametrize(
    "fault", [{"bib": ""}, {"bib": "9" * 21}, {"bib": "\0"}, {"side": "up"}, {"at_ms": 10**13}]
)
def test_a_bad_entry_is_refused_alone(fault, send, entry):
    bad, good = send(entry("bad", 8, **fault), entry("good", 9)).json()["receipts"]
    assert bad["problem"] and not good["problem"]
    assert split_hours() == [("Garañón", 9)]


@pytest.mark.parametrize("body", ["", "{}", "[1]", "[" * 9999, '[{"key": "a", "at_ms": 1e99}]'])
def test_a_malformed_batch_is_refused_with_the_cause(body, race, place, editor):
    response = editor.post(url("station_entries", race, place.pk), body, "application/json")
    assert response.status_code == 400 and response.json()["problem"]


def test_only_a_page_that_is_open_here_counts_as_contact(send, entry):
    send(entry("left-over", 9))
    assert not Contact.objects.exists()
    before = timezone.now()
    send(query="?here")
    assert Contact.objects.get().at >= before


def test_the_roster_holds_every_race_that_passes_here(race, place, editor):
    short, elsewhere = (race.event.races.create(name=name) for name in ("Short", "Elsewhere"))
    add_point(short, Point("Garañón"), 1)
    for each, bib in ((short, "007"), (short, "8"), (elsewhere, "9")):
        each.runners.create(bib=bib, name="Runner B")
    address = url("station_roster", race, place.pk)
    response = editor.get(address)
    assert response.json()["names"] == [
        ["007", "Runner A", race.pk],
        ["007", "Runner B", short.pk],
        ["8", "Runner B", short.pk],
    ]
    assert editor.get(address, headers={"If-None-Match": response["ETag"]}).status_code == 304


def test_a_loops_place_is_offered_once(race, editor):
    add_point(race, Point("Garañón (lap 2)", 116), 3)
    assert text(editor.get(url("stations", race))).count("Garañón") == 1


@pytest.mark.parametrize("side", ["in", "drop"])
def test_a_paper_time_holds_while_any_entry_of_it_does(race, send, entry, side):
    """It has no seconds, so typing it again gives the very same instant."""

    def holds():
        runner = race.runners.get()
        return runner.status == "DNF" or runner.splits.exists()

    send(entry("a", 9, side=side))
    send(entry("a", 9, side=side, taken_back=True))
    send(entry("again", 9, side=side))
    assert holds()
    send(entry("twice", 9, side=side))
    for _ in range(2):
        send(entry("twice", 9, side=side, taken_back=True))
    assert holds()
    send(entry("again", 9, side=side, taken_back=True))
    assert not holds()
