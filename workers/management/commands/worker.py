import re
import threading
import time
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser
from django.db import connection

from ml.errors import InputError
from webapp.base.commands import BaseCommand
from webapp.base.database import is_behind
from webapp.jobs.models import Queue
from webapp.jobs.transient_errors import transient_cause
from workers.supervisor import running_workers

_LOOK_SECONDS = 1


class Command(BaseCommand):
    help = "Run workers without the site: through Celery if REDIS_URL is set."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queues", nargs="+", choices=Queue.values, default=Queue.values)
        parser.add_argument(
            "--processes",
            type=int,
            choices=range(1, 65),
            metavar="N",
            help="video jobs at once; by default as many as the cores and memory allow",
        )
        parser.add_argument(
            "--device", help="auto, cpu, cuda or cuda:N; by default SPLITSIGHT_DEVICE"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        device = options["device"]
        if device and not re.fullmatch(r"auto|cpu|cuda(:[0-9]+)?", device):
            raise InputError(f"There is no device called {device}; use auto, cpu, cuda or cuda:N.")
        with suppress(KeyboardInterrupt):
            self._wait_for_database()
            with running_workers(options["queues"], options["processes"], device):
                threading.Event().wait()

    def _wait_for_database(self) -> None:
        """Machines start in any order. Only the site migrates, lest its old code be broken."""
        said = ""
        while hold_up := _hold_up():
            if hold_up != said:
                self.stderr.write(said := hold_up, style_func=str)
            connection.close()
            time.sleep(_LOOK_SECONDS)


def _hold_up() -> str:
    try:
        return "Waiting for the site to prepare the database." if is_behind() else ""
    except InputError as error:
        if not transient_cause(error):
            raise
        return f"{error} Waiting for it."
