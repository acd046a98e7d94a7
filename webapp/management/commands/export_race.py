from typing import Any

from django.core.management.base import CommandParser

from ml.errors import InputError
from webapp.archive.commands import StorageCommand, by_id_or_name
from webapp.base.commands import output_path
from webapp.base.database import migrate
from webapp.races.models import Race


class Command(StorageCommand):
    help = "Write a race, with its footage and models, to one archive that import_race reads."
    outcome = "Nothing was exported"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("race", help="its name, or the number in its page's address")
        parser.add_argument("--out", type=output_path, required=True, metavar="FILE")
        parser.add_argument(
            "--without-missing", action="store_true", help="leave out the files that storage lacks"
        )
        parser.add_argument(
            "--with-shared-recordings",
            action="store_true",
            help="include the raw recordings that show other races' runners too",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from webapp.archive.exporting import export_race
        from webapp.archive.selection import shared_scans

        migrate()
        race, path = by_id_or_name(Race.objects.all(), options["race"]), options["out"].resolve()
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a plain file; name one with --out.")
        with_shared = options["with_shared_recordings"]
        export_race(
            race, path, options["without_missing"], self.show_progress, with_shared=with_shared
        )
        self.stdout.write(
            f"Exported {race.name!r} to {path} ({path.stat().st_size / 1e6:,.1f} MB)."
        )
        if not with_shared and (count := shared_scans(race).count()):
            self.stderr.write(
                f"Raw recordings that show other races' runners too stay behind ({count} in all);"
                " --with-shared-recordings includes them.",
                style_func=str,
            )
        if race.earlier_editions.exists():
            self.stderr.write(
                "Its earlier editions stay behind; export them too, and link them again.",
                style_func=str,
            )
