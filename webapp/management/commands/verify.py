from collections import Counter
from typing import Any

from django.core.management.base import CommandError, CommandParser

from ml.errors import InputError
from webapp.archive.commands import StorageCommand
from webapp.base.database import is_behind


class Command(StorageCommand):
    help = "Check the stored files against the database, and change nothing."
    outcome = "The check stopped"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--quick", action="store_true", help="compare sizes, and not hashes")

    def handle(self, *args: Any, **options: Any) -> None:
        from webapp.archive.verifying import UNREFERENCED, Check

        if is_behind():
            raise InputError(
                "The database is empty or from an earlier version; check that it is the right one,"
                " and run migrate first."
            )
        check, kinds = Check(not options["quick"], self.show_progress), Counter[str]()
        for fault in check.faults():
            kinds[fault.kind] += 1
            self.stdout.write(f"{fault.kind}: {fault.name!r}. {fault.sentence}")
        if kinds:
            found = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
            # With the second status, nothing that the site needs is lost.
            status = 3 if kinds.keys() == {UNREFERENCED} else 1
            raise CommandError(f"Faults found: {found}.", returncode=status)
        self.stdout.write(f"Checked {check.file_count:,} files, and found no fault.")
