"""What earlier releases wrote must open whole. docs/backups.md says how to add a fixture."""

import pytest

from tests.formats.stored import (
    ARCHIVES,
    DATA_FOLDERS,
    answer_of,
    assert_shows,
    expected_of,
    unpack,
)
from tests.formats.summary import open_pages, row_counts, summary
from tests.site.archive.steps import STORED, Unpacked, command
from webapp.archive.tables import TABLES
from webapp.races.models import Race

# Tables that a later release has dropped on purpose, and those that `migrate` itself adds to.
MAY_DIFFER = {"jobs.QueueHeartbeat", "auth.Permission", "contenttypes.ContentType"}
OPENING = """
import json
from django.core.management import call_command
from django.test import Client
from tests.formats.summary import links, open_pages, row_counts, summary
from webapp.races.models import Race
call_command("migrate", verbosity=0)
call_command("verify")
found = {"rows": row_counts(), "links": links()}
race = Race.objects.get(name="Night Ultra")
pages = {link: Client(SERVER_NAME="127.0.0.1").get(link).status_code for link in links()}
print(json.dumps(found | summary(race) | {"pages": pages | open_pages(race)}))
"""


def assert_pages_open(statuses):
    # Some take only a POST, lead on to another page, or want more than their address gives.
    assert max(statuses.values()) < 500
    pages = {name: status for name, status in statuses.items() if not name.startswith("api:")}
    assert {name: each for name, each in pages.items() if each not in (200, 302, 405)} == {}
    main = "race board runner clip passage camera recordings leaderboard report study watch_list"
    assert {statuses[name] for name in main.split()} == {200}


@pytest.mark.parametrize("fixture", DATA_FOLDERS, ids=lambda path: path.name)
def test_a_stored_data_folder_opens_whole(fixture, tmp_path):
    found, expected = answer_of(OPENING, unpack(fixture, tmp_path)), expected_of(fixture)
    kept = {label: count for label, count in expected["rows"].items() if label not in MAY_DIFFER}
    assert {label: found["rows"].get(label) for label in kept} == kept
    assert found["links"] == expected["links"]
    assert_shows(found, expected)
    assert_pages_open(found["pages"])


@pytest.mark.parametrize("fixture", ARCHIVES, ids=lambda path: path.name)
def test_a_stored_archive_opens_whole(fixture, db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    command("import_race", fixture)
    labels, counts = {table.name: table.model._meta.label for table in TABLES}, row_counts()
    stated = Unpacked(fixture).manifest["rows"]
    assert {name: counts[labels[name]] for name in stated} == stated
    assert "no fault" in command("verify")
    assert_shows(summary(Race.objects.get()), expected_of(fixture))
    statuses = open_pages(Race.objects.get())
    assert statuses.pop("results") == 404
    assert_pages_open(statuses)


def test_what_is_carried_changes_only_with_the_version_and_a_new_fixture():
    stored = {name: set(rows[0]) for name, rows in Unpacked(STORED).tables.items()}
    assert stored == {table.name: set(table.fields) for table in TABLES}
    assert DATA_FOLDERS
