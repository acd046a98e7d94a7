"""Run in a process of its own: upgrades an unpacked fixture, and prints what it then shows."""

import json
import sqlite3
from contextlib import closing

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from tests.formats import shown
from tests.formats.make import FOLDER, shown_by
from tests.formats.stored import record_of
from webapp.actions.rebuilding import rebuild_footage
from webapp.actions.times import rebuild_timing
from webapp.races.models import Race

_DERIVED = "points waves runners sightings splits cameras recordings clips passages"


def _copy_to_postgres(stored):
    """Into the tables as that version made them, with the same next ids."""
    applied = stored.execute("SELECT app, name FROM django_migrations ORDER BY id").fetchall()
    MigrationExecutor(connection).migrate(list(dict(applied).items()))
    quoted = connection.ops.quote_name
    with transaction.atomic(), connection.cursor() as cursor:
        tables = set(connection.introspection.table_names()) - {"django_migrations"}
        cursor.execute(f"TRUNCATE {', '.join(map(quoted, tables))}")
        for table in tables:
            rows = stored.execute(f"SELECT * FROM {quoted(table)}")
            columns = ", ".join(quoted(name) for name, *_ in rows.description)
            with cursor.copy(f"COPY {quoted(table)} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        for table, last_id in stored.execute("SELECT name, seq FROM sqlite_sequence WHERE seq"):
            if table in tables:
                cursor.execute(
                    "SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last_id]
                )


def _changed_by_rebuilding(secrets):
    def everything():
        return {race.name: shown.answers(race, secrets, _DERIVED) for race in Race.objects.all()}

    before = everything()
    for race in Race.objects.all():
        rebuild_timing(race)
        rebuild_footage(race)
    return shown.differences(shown.comparable(before), shown.comparable(everything()))


def open_fixture(name):
    settings.ALLOWED_HOSTS, record = ["testserver", "127.0.0.1"], record_of(FOLDER / name)
    if connection.vendor == "postgresql":
        with closing(sqlite3.connect(settings.HOME_DIR / "splitsight.sqlite3")) as stored:
            _copy_to_postgres(stored)
    call_command("migrate", verbosity=0)
    found = shown_by(FOLDER / name, record["secrets"], record)
    call_command("verify")
    print(json.dumps(found | {"rebuilt": _changed_by_rebuilding(record["secrets"])}))
