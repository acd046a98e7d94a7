import threading
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser

from webapp.commands import BaseCommand
from webapp.jobs.models import Queue
from webapp.jobs.processes import running_workers
from webapp.serving import add_serving_arguments, migrate, serving


class Command(BaseCommand):
    help = "Serve the site and its workers. This is what ./run does with no command."

    def add_arguments(self, parser: CommandParser) -> None:
        add_serving_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        site = serving(options["port"], lan=options["lan"])
        with suppress(KeyboardInterrupt), site, running_workers(Queue.values):
            threading.Event().wait()
