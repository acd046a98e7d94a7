"""Adds fixtures: `python -m tests.formats.make NAME`. Never replace an old one.

It writes a data folder, an archive of each of its two main races, a record of what they show, and
the commands, URLs, API and Python functions that this version offers.
"""

import json
import lzma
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
# The file of each race's archive.
ARCHIVES = {"Night Ultra": "night.zip", "Loop Hundred": "loops.zip"}
# Earlier imports made the runners, and what becomes of those on undoing has changed on purpose.
UNDONE_IMPORTS = 3


def _store_data_folder(home, path):
    from django.db import connection

    with closing(connection):
        connection.cursor().execute("VACUUM")

    def anonymous(entry):
        return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)

    with tarfile.open(path, "x:xz") as stored:
        for name in ("splitsight.sqlite3", "files", "uploads"):
            stored.add(home / name, name, filter=anonymous)


def shown_by(folder, secrets, record=None):
    """The site as it is, and then each archive as it is imported into that site."""
    from tests.formats import shown, story, summary
    from webapp.races.models import Race

    loops = Race.objects.get(name=story.RACE)
    found = {"rows": summary.row_counts(), "site": shown.opened(secrets, record and record["site"])}
    found["site"][story.RACE] |= shown.undone(loops, secrets, UNDONE_IMPORTS)
    found["archives"], found["files"] = {}, {}
    for name, file in ARCHIVES.items():
        original = Race.objects.get(name=name)
        race, own = shown.moved(folder / file, original.event.team, secrets)
        undone = shown.undone(race, secrets, UNDONE_IMPORTS) if original == loops else {}
        found["archives"][name] = own | undone
        found["files"] |= {each.name: summary.file_hashes(each) for each in (original, race)}
    return found


def _make(folder, home):
    from django.conf import settings
    from django.core.management import call_command

    from tests.formats import populate, story
    from tests.formats.interface import interface
    from tests.site.api.steps import program
    from webapp.accounts.models import Team

    settings.ALLOWED_HOSTS = ["testserver", "127.0.0.1"]
    call_command("migrate", verbosity=0)
    story.Story(populate.uploaded).tell()
    populate.populate()
    assert not populate.empty_models(), f"populate.py leaves {populate.empty_models()} empty"
    secrets = {team.name: program(team).secret for team in Team.objects.all()}
    folder.mkdir()
    for name, file in ARCHIVES.items():
        call_command("export_race", name, "--out", folder / file, "--with-shared-recordings")
    _store_data_folder(home, folder / "data.tar.xz")
    record = {"secrets": secrets} | shown_by(folder, secrets)
    (folder / "shown.json.xz").write_bytes(lzma.compress(json.dumps(record).encode()))
    (folder / "interface.txt.xz").write_bytes(lzma.compress("\n".join(interface()).encode()))


def main(name):
    assert not (FOLDER / name).exists(), __doc__
    with TemporaryDirectory() as home:
        for variable in ("DATABASE_URL", "REDIS_URL", "SPLITSIGHT_STORAGE_URL"):
            os.environ.pop(variable, None)
        os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
        os.environ |= {"SPLITSIGHT_HOME": home, "SPLITSIGHT_SECRET_KEY": SECRET_KEY}
        os.environ["SPLITSIGHT_API_RATE"] = "100000"
        django.setup()
        _make(FOLDER / name, Path(home))


if __name__ == "__main__":
    main(*sys.argv[1:])
