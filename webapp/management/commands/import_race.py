from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ml.errors import InputError
from webapp.accounts.models import Team
from webapp.archive.commands import StorageCommand, by_id_or_name, listing
from webapp.base.database import migrate
from webapp.sharing.models import Retention


class Command(StorageCommand):
    help = "Make a new, private race from an archive that export_race wrote."
    outcome = "Nothing was imported"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--team", help="its name or id; needed only where there are several")

    def handle(self, *args: Any, **options: Any) -> None:
        from webapp.archive.importing import import_race

        migrate()
        teams = Team.objects.all()
        if options["team"] is None and len(teams) > 1:
            raise InputError(f"Say with --team whose race it is to be: {listing(teams)}.")
        team = None if options["team"] is None else by_id_or_name(teams, options["team"])
        race = import_race(options["file"], team, self.show_progress)
        self.stdout.write(
            f"Imported {race.name!r} as race {race.pk}, private to {race.event.team.name!r}."
            f" It is at {race.get_absolute_url()} on the site."
        )
        if retention := Retention.objects.filter(race=race, deleted_at=None).first():
            self.stderr.write(
                f"Its footage is still kept only until {retention.last_day}. Once that day is past,"
                " the site deletes it, and only the archive has it.",
                style_func=str,
            )
