from typing import Any

from django.core.management.base import CommandParser

from ml.errors import InputError
from webapp.accounts.first_account import first_team
from webapp.accounts.models import Role, Team
from webapp.actions.keys import create_key
from webapp.base.commands import BaseCommand
from webapp.base.database import migrate
from webapp.races.models import NAME_LENGTH, Race


class Command(BaseCommand):
    help = "Make an API key and print it, for a server that is set up without a browser."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="the program that will use it")
        parser.add_argument(
            "--role", choices=[name.lower() for name in Role.names], default="editor"
        )
        parser.add_argument("--team", type=int, metavar="ID", help="by default the first")
        parser.add_argument("--race", type=int, metavar="ID", help="by default every race")

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        team_id, race_id = options["team"], options["race"]
        team = first_team() if team_id is None else Team.objects.filter(pk=team_id).first()
        if team is None:
            raise InputError(f"There is no team {team_id}.")
        race = Race.objects.filter(pk=race_id, event__team=team).first()
        if race_id is not None and race is None:
            raise InputError(f"{team} has no race {race_id}.")
        role = Role[options["role"].upper()]
        self.stdout.write(create_key(team, options["name"][:NAME_LENGTH], role, race)[1])
