import threading
from contextlib import suppress
from ipaddress import IPv4Address
from typing import Any

from django.core.management.base import CommandParser

from webapp.base.commands import BaseCommand
from webapp.base.database import migrate
from webapp.jobs.models import Queue
from webapp.serving import LOOPBACK, add_serving_arguments, serving
from workers.supervisor import running_workers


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
