import threading
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser

from webapp.commands import BaseCommand
from webapp.jobs.models import Queue
from webapp.jobs.processes import running_workers
from webapp.serving import migrate


class Command(BaseCommand):
    help = "Run workers without the site: through Celery if REDIS_URL is set."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queues", nargs="+", choices=Queue.values, default=Queue.values)

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        with suppress(KeyboardInterrupt), running_workers(options["queues"]):
            threading.Event().wait()
