import threading
from contextlib import suppress
from ipaddress import IPv4Address
from typing import Any

from django.core.management.base import CommandParser

from webapp.commands import BaseCommand
from webapp.database import migrate
from webapp.jobs.models import Queue
from webapp.jobs.processes import running_workers
from webapp.serving import LOOPBACK, add_serving_arguments, serving


class Command(BaseCommand):
    help = "Serve the site and its workers."

    def add_arguments(self, parser: CommandParser) -> None:
        add_serving_arguments(parser)
        parser.add_argument(
            "--host", type=IPv4Address, default=LOOPBACK, help="the address to listen on"
        )
        parser.add_argument("--no-workers", action="store_true", help="they run elsewhere")

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        site = serving(options["port"], lan=options["lan"], host=str(options["host"]))
        queues = [] if options["no_workers"] else Queue.values
        with suppress(KeyboardInterrupt), site, running_workers(queues):
            threading.Event().wait()
