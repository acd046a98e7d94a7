"""Adds a fixture: `python -m tests.formats.make data|archive NAME`. Never replace an old one."""

import json
import os
import sys
import tarfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import django

FOLDER = Path(__file__).parent
# The stored links were signed with it.
SECRET_KEY = "a key for the stored fixtures alone, which guards nothing at all"


def _store_data_folder(home, path):
    from django.db import connection

    with closing(connection):
        connection.cursor().execute("VACUUM")

    def anonymous(entry):
        return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)

    with tarfile.open(path, "x:xz") as stored:
        for name in ("splitsight.sqlite3", "files", "uploads"):
            stored.add(home / name, name, filter=anonymous)


def _make(kind, name, home):
    from django.core.management import call_command
    from django.db import transaction

    from tests.formats import populate, summary

    call_command("migrate", verbosity=0)
    race = populate.populate()
    assert not populate.empty_models(), f"populate.py leaves {populate.empty_models()} empty"
    with transaction.atomic():
        expected = summary.summary(race)
        transaction.set_rollback(True)
    if kind == "data":
        expected |= {"rows": summary.row_counts(), "links": summary.links()}
        _store_data_folder(home, FOLDER / f"data-{name}.tar.xz")
    else:
        call_command("export_race", race.name, "--out", FOLDER / f"archive-{name}.zip")
    (FOLDER / f"{kind}-{name}.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n")


def main(kind, name):
    assert kind in ("data", "archive") and not (FOLDER / f"{kind}-{name}.json").exists(), __doc__
    with TemporaryDirectory() as home:
        for variable in ("DATABASE_URL", "REDIS_URL", "SPLITSIGHT_STORAGE_URL"):
            os.environ.pop(variable, None)
        os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
        os.environ |= {"SPLITSIGHT_HOME": home, "SPLITSIGHT_SECRET_KEY": SECRET_KEY}
        django.setup()
        _make(kind, name, Path(home))


if __name__ == "__main__":
    main(*sys.argv[1:])
