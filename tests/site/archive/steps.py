"""Taking the stored archive apart, and putting it together again with hashes that agree."""

import hashlib
import io
import json
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from tests.formats.make import FOLDER
from tests.formats.summary import row_counts
from webapp.archive import container

STORED = FOLDER / f"format-{container.VERSION}" / "night.zip"


def command(*arguments):
    """What it prints."""
    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed, stderr=io.StringIO())
    return printed.getvalue()


def stored_files():
    root = Path(default_storage.location)
    return sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())


def refusal(path, *options):
    """The sentence, once it is seen that the refused archive left nothing."""
    before = row_counts(), stored_files()
    with pytest.raises(CommandError) as raised:
        command("import_race", path, *options)
    assert (row_counts(), stored_files()) == before
    assert "\n" not in str(raised.value)
    return str(raised.value)


class Unpacked:
    def __init__(self, path=STORED):
        with ZipFile(path) as archive:
            self.members = {name: archive.read(name) for name in archive.namelist()}
        self.manifest = json.loads(self.members.pop(container.MANIFEST))
        self.tables = {
            name: [*map(json.loads, self.members.pop(container.rows_member(name)).splitlines())]
            for name in self.manifest["rows"]
        }

    def set_bytes(self, table, field, content):
        """Those of the table's first row."""
        name, row = container.binary_member(table), self.tables[table][0]
        self.members[name] = content + self.members[name][row[field] :]
        row[field] = len(content)

    def write(self, path, **manifest):
        members = {
            container.rows_member(name): "".join(json.dumps(row) + "\n" for row in rows).encode()
            for name, rows in self.tables.items()
        } | self.members
        agreeing = {
            "rows": {name: len(rows) for name, rows in self.tables.items()},
            "members": {
                name: {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
                for name, content in members.items()
            },
        }
        members[container.MANIFEST] = json.dumps(self.manifest | agreeing | manifest)
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return path
