"""Whatever is in a table, the reader gives a result or a refusal, and never a traceback."""

import contextlib
import random

from ml.errors import InputError
from tests.ml.timing.samples import at, preview

HEADERS = ["Bib", "Name", "Point", "Time", "In", "Out", "Start", "Start time", "Finish", "5k"]
HEADERS += ["Hut In", "Hut Out", "Lap", "Km", "Cut-off", "Wave", "Race", "Status", "CP1", "CP2"]
HEADERS += ["Date", "offset", "Side", "Hut (elapsed in)", "Lap 1", "Lap 2", ""]
CELLS = ["", "1", "2", "0", "Hut", "Start", "DNF", "1:00:00", "23:50", "0:00", "30:00:00", "15.93"]
CELLS += ["2024-06-01 08:00", "01/06/2024 9:00", "2024-06-01T08:00Z", "Sat 2:00 PM", "0.512345"]
CELLS += ["1:00-1:10", "--:--", "out", "Distance", "Cut-off", "1e99", "45444.5", "²", "Total"]
ANSWERS = {
    "start": [at("2024-06-01T06:00"), at("2024-06-01T06:00Z")],
    "time_zone": ["Europe/Paris"],
    "time_kind": ["elapsed", "clock", "leg"],
    "number_unit": ["days", "seconds"],
    "repeats": ["last", "laps"],
    "point": ["Hut"],
    "race": ["1"],
    "columns": [{"Hut In": "point"}, {"Name": "time_out"}, {"Finish": "total"}],
}


def random_table(chance):
    header = chance.sample(HEADERS, chance.randint(1, 5))
    if chance.random() < 0.8:
        header.insert(0, "Bib")
    pools = [["1", "2", "3"] if name == "Bib" else chance.sample(CELLS, 3) for name in header]
    rows = [[chance.choice(pool) for pool in pools] for _ in range(chance.randint(1, 6))]
    answers = {key: chance.choice(each) for key, each in ANSWERS.items() if chance.random() < 0.25}
    return "\n".join(map(",".join, [header, *rows])), answers


def test_no_table_crashes_it_or_gives_a_negative_time():
    chance = random.Random(1)
    for _ in range(600):
        text, answers = random_table(chance)
        with contextlib.suppress(InputError):
            timing = preview(text, **answers)
            names = [point.name for point in timing.points]
            assert len(set(names)) == len(names)
            for runner in timing.runners:
                for split in runner.splits:
                    assert split.point in names
                    assert min(split.in_seconds or 0, split.out_seconds or 0) >= 0
