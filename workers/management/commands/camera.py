import getpass
import sys
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.utils import timezone
from filelock import FileLock, Timeout

from ml.errors import InputError
from ml.live.rtsp import require_address
from webapp.actions.live import live_camera
from webapp.base.commands import BaseCommand
from webapp.base.database import migrate
from webapp.jobs.models import Queue
from webapp.jobs.presence import served_queues
from webapp.management.race_option import add_race_option, chosen_race
from webapp.races.models import NAME_LENGTH, Place, Race
from workers.following import follow, news_from
from workers.supervisor import running_workers


def _place(race: Race, wanted: str) -> Place:
    points = list(race.points.select_related("place"))
    for point in points:
        if wanted.casefold() in (point.name.casefold(), point.place.name.casefold()):
            return point.place
    names = ", ".join(dict.fromkeys(point.place.name for point in points))
    raise InputError(f"{race} has no such place. It has: {names or 'none yet'}.")


def _asked_address() -> str:
    return getpass.getpass("The camera's address: ") if sys.stdin.isatty() else sys.stdin.readline()


class Command(BaseCommand):
    help = "Follow an RTSP camera, and name each runner as they pass."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "address",
            help="rtsp://USER:PASSWORD@HOST/PATH, or - to type it, which keeps it out of the"
            " shell's history and the list of processes",
        )
        parser.add_argument("--place", required=True, help="where the camera stands")
        parser.add_argument("--name", default="Live", help="for a second camera at one place")
        add_race_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        address = (_asked_address() if options["address"] == "-" else options["address"]).strip()
        require_address(address)
        migrate()
        race, name = chosen_race(options["race"]), options["name"].strip()[:NAME_LENGTH] or "Live"
        live = live_camera(place := _place(race, options["place"]), name, name)
        timezone.activate(race.event.zone)
        try:
            lock = FileLock(settings.HOME_DIR / f"camera-{live.pk}.lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"{place} has a camera running; give this one a --name.") from None
        self.note(f"Following the camera at {place} for {race}. Ctrl-C stops.")
        # Beside a running site, its workers do the work.
        unserved = sorted(set(Queue.values) - served_queues())
        with suppress(KeyboardInterrupt), lock, running_workers(unserved):
            follow(race, live, news_from(address), self._say)

    def _say(self, line: str) -> None:
        self.note(f"{timezone.localtime():%H:%M:%S} {line}")
