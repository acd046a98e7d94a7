"""Ranks of real races, against ones that are counted here from the file with no product code."""

import csv
import io
from datetime import datetime, timedelta

from tests.shared_data import shared
from tests.site.results.steps import downloaded
from tests.site.support import imported

GUN = datetime.fromisoformat("2024-03-01T06:00")  # by the clock
WAVES = {"A": 0, "B": 20, "C": 45}  # minutes after the gun


def read(path):
    return list(csv.DictReader(io.StringIO(shared(path).read_text("utf-8-sig"))))


def seconds(cell):
    hours, minutes, rest = map(int, cell.split(":"))
    return 3600 * hours + 60 * minutes + rest


def counted(finishers):
    """From (time, sex, category) by bib: one more than the number who were faster, in each."""
    ranks = {}
    for bib, (time, sex, category) in finishers.items():
        faster = [each for each in finishers.values() if each[0] < time]
        of_sex = sum(each[1] == sex for each in faster)
        of_category = sum(each[2] == category for each in faster)
        ranks[bib] = (1 + len(faster), 1 + of_sex, 1 + of_category)
    return ranks


def ranked(client, race):
    names = ("position", "sex_position", "category_position")
    rows = [row for row in downloaded(client, race) if row["status"] == "finished"]
    return {row["bib"]: tuple(int(row[name] or 0) for name in names) for row in rows}


def in_waves(rows):
    """No shared file says who was in which wave, so the real times are dealt into three."""
    points = list(rows[0])[3:]
    lines = [["Bib", "Status", "Category", "Wave", *points]]
    for row in rows:
        wave = list(WAVES)[int(row["Bib"]) % 3]
        start = GUN + timedelta(minutes=WAVES[wave])
        clock = [row[p] and str(start + timedelta(seconds=seconds(row[p]))) for p in points]
        lines.append([row["Bib"], row["Status"], row["Category"], wave, *clock])
    content = io.StringIO()
    csv.writer(content).writerows(lines)
    starts = {f"wave:{w}": (GUN + timedelta(minutes=m)).isoformat() for w, m in WAVES.items()}
    return content.getvalue(), starts


def test_a_race_in_waves_with_ties_and_drops(bare_race, viewer):
    rows = read("races/metis_2024_times.csv")
    imported(bare_race, *in_waves(rows))
    finishers = {
        row["Bib"]: (seconds(row["St Denis"]), row["Category"][-1], row["Category"])
        for row in rows
        if row["Status"] == "Finished"
    }
    expected = counted(finishers)
    assert len({overall for overall, _, _ in expected.values()}) < len(expected), "it has ties"
    assert ranked(viewer, bare_race) == expected


def test_a_timers_own_list(bare_race, viewer):
    path = "timing/saintelyon_2024_finish_list.csv"
    imported(bare_race, shared(path).read_text("utf-8-sig"), {"time_kind": "elapsed"})
    finishers = {
        row["dossard"]: (seconds(row["temps"]), "♀" in row["nom"], row["categorie"])
        for row in read(path)
    }
    assert ranked(viewer, bare_race) == counted(finishers)
