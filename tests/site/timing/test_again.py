"""A timer's next export, most of whose rows say nothing new."""

import random
from datetime import timedelta

import pytest
from django.utils import translation

from ml.timing.time_cells import format_duration
from tests.site.support import imported
from tests.site.timing.steps import PLAIN, everything
from webapp.actions.runners import edit_runner
from webapp.actions.times import rebuild_timing, type_time
from webapp.races.models import Race
from webapp.races.stamps import stamp_of
from webapp.timing import plan_runners, reading, storing
from webapp.timing.differences import differences
from webapp.timing.importing import preview_file
from webapp.timing.plan import Consent
from webapp.timing.reading import File
from webapp.timing.settled import Sifted


def export(chance, kind):
    """Of 30 runners, a few differ from one export to the next in each way."""

    def seldom(usual, *others):
        return chance.choice(others) if chance.random() < 0.04 else usual

    def cell(seconds):
        text = format_duration(seconds + seldom(0, 60))
        return seldom(text if kind == "elapsed" else f"2024-03-01 {text}", "")

    lines = ["Bib,Name,Club,Status,Hut In,Hut Out,Lake,Finish"]
    for bib in range(1, 31):
        about = seldom(str(bib), f"9{bib}"), seldom(f"Runner {bib}", "", "Anon"), seldom("AC", "RC")
        times = (cell(3600 * hours + 90 * bib) for hours in (10, 10.1, 13, 16))
        status = {0: "DNF", 1: "Finished", 2: "DSQ"}.get(bib % 5, "")
        lines.append(",".join([*about, seldom(status, "", "DNF", "Finished"), *times]))
    return "\n".join(lines)


def outcome(race, content, choices):
    found = preview_file(
        race, File("a.csv", content.encode()), choices, Consent(remove_missing=True)
    )
    [plan] = found.plans
    counts = plan.unchanged_times, plan.missing_times, plan.superseded, plan.to_reconcile
    return found.fingerprint, found.problems, plan.conflicts, list(differences(plan)), counts


@pytest.mark.parametrize(
    ("kind", "has_start"), [("elapsed", True), ("clock", True), ("elapsed", False)]
)
def test_leaving_out_the_settled_rows_changes_no_plan(bare_race, monkeypatch, kind, has_start):
    race, chance, choices = bare_race, random.Random(0), {"time_kind": kind}
    if not has_start:
        Race.objects.update(start=None)
        race.refresh_from_db()
    imported(race, export(chance, kind), choices)
    for turn in range(4):
        runner, content = chance.choice(race.runners.all()), export(chance, kind)
        type_time(runner, race.points.first(), "in", chance.choice([None, 9000]), None)
        if race.start:
            own_start = race.start + timedelta(seconds=60)
            edit_runner(chance.choice(race.runners.all()), {"own_start": own_start})
        quick = outcome(race, content, choices)
        with monkeypatch.context() as in_full:
            in_full.setattr(plan_runners, "without_settled", lambda *given: Sifted(given[-1]))
            assert quick == outcome(race, content, choices)
        # By turns, the splits are stored as those of a large file are.
        monkeypatch.setattr(storing, "_FEW_RUNNERS", 100 * (turn % 2))
        imported(race, content, choices)
        stored = everything()
        rebuild_timing(race)
        assert everything() == stored


def test_a_new_time_is_read_once_and_has_no_process_read_the_race_again(race, monkeypatch):
    imported(race, PLAIN.replace("13:45:00", ""), {"time_kind": "elapsed"})
    before, read, readings = stamp_of(race).stamp.hex, reading.read_timing, []
    monkeypatch.setattr(reading, "read_timing", lambda *given: readings.append(1) or read(*given))
    preview_file(race, File("splits.csv", PLAIN.encode()))
    with translation.override("es"):
        preview_file(race, File("splits.csv", PLAIN.encode()))
    imported(race, PLAIN)
    assert len(readings) == 2
    runner_id = race.runners.get(bib="007").pk
    assert stamp_of(race).runners_changed_since([before]) == (before, {runner_id})
