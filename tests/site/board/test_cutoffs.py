"""A cut-off at 3:00 at the second point, which a typical runner reaches at 2:48."""

import numpy as np
import pytest

from tests.ml.forecast.races import HOUR
from tests.site.board.support import flagged
from tests.site.support import text, url
from webapp.accounts.models import Role
from webapp.actions.keys import create_key
from webapp.actions.runners import edit_runner
from webapp.board import rows
from webapp.board.moments import moment_of

MINUTE = 60


@pytest.fixture
def race(make_race, times):
    """Bib 1 never arrives, nor does the faster bib 2. Bib 3 arrives at 3:08."""
    times[:3] = times[0]
    times[1, 0] *= 0.95
    times[:2, 1:], times[2, 1] = np.nan, 3 * HOUR + 8 * MINUTE
    return make_race(times, cutoff_hours=3, cutoff_at=1)


def row_at(race, minutes, runner):
    return rows.runner_forecast(moment_of(race, 3 * HOUR + minutes * MINUTE).standing, runner)


def test_the_time_to_spare_runs_out_with_the_clock(race):
    spare = [row_at(race, minutes, 0)["arrivals"][0]["spare_seconds"] for minutes in (-5, -1, 10)]
    assert spare == [5 * MINUTE, MINUTE, -10 * MINUTE]


def test_after_the_cutoff_everyone_who_was_not_in_by_then_is_listed(race, times, viewer):
    state = moment_of(race, 3 * HOUR + 10 * MINUTE).standing
    bibs = flagged(state, "past_cutoff", "arrived_late")
    listed = {bib: rows.missed_cutoff(state, int(bib) - 1) for bib in bibs}
    assert set(listed) == {str(row + 1) for row in np.flatnonzero(~(times[:, 1] <= 3 * HOUR))}
    facts = [(listed[bib]["has_arrived"], listed[bib]["over_seconds"]) for bib in "123"]
    assert facts == [(False, 10 * MINUTE), (False, 10 * MINUTE), (True, 8 * MINUTE)]
    query = {"at": 11400, "all": "attention", "reason": "arrived_late", "q": "1"}
    page = text(viewer.get(url("board", race), query))
    assert "Not in, 10 min over" in page and "Reached Point 2 8 min late" in page
    assert "to spare" not in page
    assert "Fri 09:00" in page and "(3:00 race time)" in page


def test_a_cutoff_needs_no_forecast(make_race):
    race = make_race(np.full((1, 8), np.nan), 2.1, cutoff_hours=1, cutoff_at=0, km=[None] * 8)
    row = rows.runner_row(moment_of(race).standing, 0)
    assert row["missed_cutoff"]["point"].name == "Point 1"
    assert row["overdue_reason"] == "past_cutoff"


def test_being_late_at_one_point_uses_up_the_time_to_spare_at_a_later_one(make_race, times):
    times[0, 1:] = np.nan
    race = make_race(times, cutoff_hours=5, cutoff_at=2)
    due, later, *_ = row_at(race, 15, 0)["arrivals"]
    lost_seconds = 3 * HOUR + 15 * MINUTE - due["expected"]
    assert lost_seconds > 15 * MINUTE
    assert later["spare_seconds"] == pytest.approx(5 * HOUR - later["expected"] - lost_seconds)


@pytest.mark.parametrize(("wall_cutoff", "minutes"), [("", 200), ("2024-03-01T09:00:00", 180)])
def test_a_later_wave_shares_a_cutoff_by_the_clock(wall_cutoff, minutes, race):
    race.points.filter(order=2).update(wall_cutoff=wall_cutoff)
    edit_runner(race.runners.get(bib="1"), {"start_offset_seconds": 20 * MINUTE})
    missed = row_at(race, 25, 0)["missed_cutoff"]
    assert missed["cutoff"] == minutes * MINUTE
    assert missed["cutoff_race_seconds"] == (minutes - 20) * MINUTE


def test_the_api_gives_what_the_page_does(race, client):
    headers = {"Authorization": f"Bearer {create_key(race.event.team, 'Key', Role.VIEWER)[1]}"}

    def get(path, **query):
        address = f"/api/v1/races/{race.pk}/forecasts/{path}"
        return client.get(address, query, headers=headers).json()

    (row,) = get("", bib="1", at_seconds=3 * HOUR + 600)["results"]
    assert row["missed_cutoff"] == {
        "point": race.points.all()[1].pk,
        "cutoff_seconds": 3 * HOUR,
        "has_arrived": False,
        "over_seconds": 600,
    }
    assert [each["spare_seconds"] for each in row["arrivals"][:2]] == [-600, None]
    overdue = get("", state="overdue", at_seconds=6 * HOUR)["results"]
    assert [(each["bib"], each["overdue_reason"]) for each in overdue[:2]] == [
        ("1", "missed"),
        ("2", "missed"),
    ]
    assert get("points/")["earlier_editions"] == []
