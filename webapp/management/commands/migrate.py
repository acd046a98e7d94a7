from typing import Any

from django.core.management.commands import migrate

from webapp.base.commands import BaseCommand
from webapp.base.database import migrating_alone


class Command(BaseCommand, migrate.Command):
    help = "Bring the database up to date. Every command that needs it does so by itself."

    def handle(self, *args: Any, **options: Any) -> None:
        with migrating_alone():
            migrate.Command.handle(self, *args, **options)
