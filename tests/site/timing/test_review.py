import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ml.forecast.plausibility import Verdict
from tests.site.support import imported, text, url
from tests.site.timing.steps import PLAIN, times
from webapp.races.arrays import race_arrays
from webapp.races.doubts import doubted_splits
from webapp.races.models import Split
from webapp.races.sightings import record_sighting

BACKWARDS = PLAIN + "9,Runner C,10:30:00,9:00:00\n"
ELAPSED = {"time_kind": "elapsed"}


def review(client, race, kind=""):
    return text(client.get(url("review_timing", race), {"show": kind}))


def see(race, bib, seconds):
    place = race.points.first().place
    return record_sighting(race, place, bib, "in", "video", elapsed_seconds=seconds)


@pytest.fixture
def doubted(race):
    imported(race, BACKWARDS, ELAPSED)
    return doubted_splits(race).get()


def test_stored_doubts_are_the_judges_verdicts():
    assert [each.name for each in Split.Doubt][1:] == [each.name for each in Verdict][1:]
    assert list(Split.Doubt) == list(Verdict)


def test_a_backwards_split_is_flagged_everywhere_and_not_trusted(viewer, race, doubted):
    assert (doubted.runner.bib, doubted.point.name) == ("9", "Roque Nublo")
    assert "1 doubted split" in text(viewer.get(url("timing", race)))
    assert "Goes backwards" in review(viewer, race)
    assert "Goes backwards" in text(viewer.get(doubted.runner.get_absolute_url()))
    assert (race_arrays(race).trusted.in_seconds > 0).sum() == 5


@pytest.mark.parametrize(("typed", "stored"), [("13:00", "13:00:00"), ("", None)])
def test_correcting_or_clearing_a_split_lifts_the_doubt(editor, race, doubted, typed, stored):
    editor.post(url("settle_split", race, doubted.pk), {"in": typed, "out": ""})
    assert times(race).get(("9", "Roque Nublo")) == stored
    assert "Nothing to review" in review(editor, race)


def test_a_confirmed_split_is_not_doubted_again_nor_replaced_unasked(editor, race, doubted):
    editor.post(url("settle_split", race, doubted.pk), {"in": "9:00:00", "out": ""})
    imported(race, BACKWARDS.replace("9:00:00", "9:05:00"), ELAPSED)
    doubted.refresh_from_db()
    assert (doubted.confirmed, doubted.doubt, doubted.in_seconds) == (True, 0, 9 * 3600)


def test_a_mistyped_correction_changes_nothing(editor, race, doubted):
    typed = {"in": "soon", "back": "//example.org/"}
    response = editor.post(url("settle_split", race, doubted.pk), typed, follow=True)
    assert response.redirect_chain == [(url("review_timing", race), 302)]
    assert "such as 13:07:45" in text(response) and doubted_splits(race).exists()


def test_the_user_chooses_between_sightings_and_all_are_kept(editor, race):
    imported(race, PLAIN)
    sighting = see(race, "7", 37000)
    assert "10:00:00" in review(editor, race) and "10:16:40" in review(editor, race)
    editor.post(url("choose_sighting", race, sighting.pk))
    assert times(race)["7", "Garañón"] == "10:16:40"
    assert "Nothing to review" in review(editor, race)
    assert "All 3 sightings" in text(editor.get(sighting.runner.get_absolute_url()))


@pytest.mark.parametrize(("action", "owners"), [("give", ["7"]), ("add", ["71"]), ("discard", [])])
def test_an_unknown_bib_is_corrected_added_or_set_aside(editor, race, action, owners):
    race.runners.create(bib="7")
    see(race, "71", 37000)
    assert "Unknown bibs" in review(editor, race)
    editor.post(url("settle_bib", race), {"bib": "71", "meant": "8", "action": "give"})
    assert not times(race)
    editor.post(url("settle_bib", race), {"bib": "71", "meant": "7", "action": action})
    assert [bib for bib, _ in times(race)] == owners
    assert "Nothing to review" in review(editor, race)


def test_pages_take_a_fixed_number_of_queries(editor, race):
    def counts(bibs):
        rows = [f"{bib},10:30:00,9:00:00" for bib in bibs]
        imported(race, "\n".join(["Bib,Garañón,Roque Nublo", *rows]), ELAPSED)
        for bib in bibs:
            see(race, str(bib), 40000)
            see(race, f"X{bib}", 40000)
        pages = [url(name, race) for name in ("race", "timing", "runners", "timing_csv")]
        pages += [
            f"{url('review_timing', race)}?show={kind}"
            for kind in ("doubted", "disputed", "unknown")
        ]
        found = []
        for page in [*pages, race.runners.first().get_absolute_url()]:
            with CaptureQueriesContext(connection) as queries:
                assert editor.get(page).status_code == 200
            found.append(len(queries))
        return found

    assert counts(range(1, 3)) == counts(range(3, 15))
