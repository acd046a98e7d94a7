import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db import close_old_connections

from ml.errors import InputError
from webapp.base.commands import BaseCommand
from webapp.base.database import migrate
from webapp.footage.watching import Watcher
from webapp.jobs.models import Queue
from webapp.jobs.presence import served_queues
from webapp.management.race_option import add_race_option, chosen_race
from workers.supervisor import running_workers

_LOOK_SECONDS = 2


class Command(BaseCommand):
    help = "Take in each video in a folder as a camera or a copy finishes it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)
        add_race_option(parser)
        parser.add_argument(
            "--still-seconds",
            type=float,
            default=10,
            help="how long a file must stay unchanged to count as finished",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if not options["folder"].is_dir():
            raise InputError(f"There is no folder {options['folder']}; check its name.")
        migrate()
        race = chosen_race(options["race"])
        watcher = Watcher(race, options["folder"], options["still_seconds"])
        self.stderr.write(f"Watching for {race}. Ctrl-C stops.", style_func=str)
        # Beside a running site, its workers do the work.
        unserved = sorted(set(Queue.values) - served_queues())
        with suppress(KeyboardInterrupt), running_workers(unserved):
            while True:
                close_old_connections()
                for line in watcher.look(time.monotonic()):
                    self.stdout.write(line)
                    self.stdout.flush()
                time.sleep(_LOOK_SECONDS)
