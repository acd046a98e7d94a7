import threading
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser

from webapp.commands import BaseCommand
from webapp.jobs.models import Queue
from webapp.jobs.processes import running_workers
from webapp.serving import DEFAULT_PORT, migrate, serving


class Command(BaseCommand):
    help = "Serve the site and its workers. This is what ./run does with no command."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=DEFAULT_PORT)

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        with suppress(KeyboardInterrupt), serving(options["port"]), running_workers(Queue.values):
            threading.Event().wait()
