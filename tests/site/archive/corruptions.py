"""Seeded harm to the stored archive. It must be refused whole, or give a race that works."""

import copy
import random

from django.db import transaction

from benchmarks.support.corruption.harm import harmed
from ml.errors import InputError
from tests.formats.summary import open_pages, row_counts
from tests.site.archive.steps import STORED, Unpacked, stored_files
from webapp.archive.exporting import export_race
from webapp.archive.importing import import_race

_ODD = [
    *(None, True, False, 0, -1, 1, 2, 3, 40, 2**31, 10**30, 0.5, -1e10, 1e10, 1e-320, 1e308),
    *(float("nan"), "", "x", "\0", "\ud800", "x" * 5000, "../../x", "<b>", "Mars/Olympus"),
    *("0001-01-01T00:00:00Z", "1000-01-02T00:00:00Z", "8999-12-31T23:59:59Z", "2024-01-01"),
    *([], {}, [[]], [None], {"x": 1}, [1, 2, 3, 4]),
]


def _harm_contents(archive, chance):
    name = chance.choice(list(archive.tables))
    holder = archive.tables[name]
    key = chance.randrange(len(holder))
    trail = [name, key]
    while isinstance(inner := holder[key], list | dict) and inner and chance.random() < 0.9:
        holder, key = (
            inner,
            chance.choice(list(inner if type(inner) is dict else range(len(inner)))),
        )
        trail.append(key)
    how = chance.random()
    if how < 0.15:
        del holder[key]
        return f"{trail} removed"
    if how < 0.25 and isinstance(holder, list):
        holder.append(copy.deepcopy(holder[key]))
        return f"{trail} doubled"
    if how < 0.35 and (binary := archive.members.get(f"tables/{name}.bin")):
        bad = harmed(binary.ljust(8000), chance)
        archive.members[f"tables/{name}.bin"] = bad.ljust(len(binary))[: len(binary)]
        return f"the bytes of {name}"
    # Half are of the right type, which alone gets past the first check.
    alike = [value for value in _ODD if type(value) is type(holder[key])]
    holder[key] = chance.choice(chance.choice([_ODD, alike]))
    return f"{trail} = {holder[key]!r:.40}"


def outcome(seed, path):
    """Even seeds harm the bytes. Odd ones give a well-formed archive with wrong contents."""
    chance = random.Random(seed)
    if seed % 2:
        archive = Unpacked()
        harm = _harm_contents(archive, chance)
        archive.write(path)
    else:
        harm = "bytes"
        path.write_bytes(harmed(STORED.read_bytes(), chance))
    before = row_counts(), stored_files()
    try:
        with transaction.atomic():
            race = import_race(path)
            if seed % 2:
                assert max(open_pages(race).values()) < 500
            else:
                export_race(race, path)
                again, stored = Unpacked(path), Unpacked()
                assert (again.tables, again.members) == (stored.tables, stored.members)
            transaction.set_rollback(True)
    except InputError as error:
        assert str(error).startswith("Nothing was imported") and "\n" not in str(error)
        assert (row_counts(), stored_files()) == before
        return "refused"
    except Exception as error:
        error.add_note(f"Seed {seed}: {harm}")
        raise
    return "imported"
