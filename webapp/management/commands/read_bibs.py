import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from ml.bibs.photos import open_photo, read_photo
from ml.encoders.recipe import DETECTOR_FILES
from ml.errors import InputError
from ml.threads import mapped_ahead
from ml.tracking.detection import load_detector
from webapp.base.commands import BaseCommand
from webapp.footage.weight_folders import obtain_detector


class Command(BaseCommand):
    help = "Read the bibs in photos, without a start list."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("images", nargs="+", metavar="IMAGE")
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--weights", choices=DETECTOR_FILES)

    def handle(self, *args: Any, **options: Any) -> None:
        detector = load_detector(obtain_detector(options["weights"], self.show_progress))

        def read(name: str) -> list[str] | InputError:
            try:
                return read_photo(open_photo(Path(name)), detector)
            except InputError as error:
                return error

        names = dict.fromkeys(options["images"])
        results = dict(zip(names, mapped_ahead(read, names), strict=True))
        bibs = {name: own for name, own in results.items() if isinstance(own, list)}
        problems = [str(own) for own in results.values() if isinstance(own, InputError)]
        if bibs:
            lines = (f"{name}: {' '.join(own) or '-'}" for name, own in bibs.items())
            self.stdout.write(json.dumps(bibs) if options["json"] else "\n".join(lines))
        if problems:
            raise CommandError("\n".join(problems))
