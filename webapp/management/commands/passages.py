import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ml import video
from ml.encoders.recipe import DETECTOR_FILES
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, scan_stretch
from ml.tracking.detection import load_detector
from ml.video.recovery import recovered
from webapp.base.commands import BaseCommand
from webapp.footage.weight_folders import obtain_detector


class Command(BaseCommand):
    help = "List everyone who goes by in a video, with their bib where it can be read."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "videos",
            nargs="+",
            type=Path,
            metavar="VIDEO",
            help="several are consecutive files, and a whole one helps to read an unclosed one",
        )
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--weights", choices=DETECTOR_FILES)

    def handle(self, *args: Any, **options: Any) -> None:
        sources = recovered(options["videos"], self.show_progress)
        stretch = Stretch([(each, video.probe(each, allow_damage=True)) for each in sources])
        detector = load_detector(obtain_detector(options["weights"], self.show_progress))
        found, lost = scan_stretch(stretch, detector, Rules(), self.show_progress)
        for start, end in lost:
            self.stderr.write(f"The video is damaged from {start:.1f} s to {end:.1f} s.")
        rows = [
            {
                "seconds": round(passage.seconds, 2),
                "start": round(passage.start_seconds, 2),
                "end": round(passage.end_seconds, 2),
                "bib": reading.bib,
            }
            for passage, reading in found
        ]
        if options["json"]:
            self.stdout.write(json.dumps(rows))
            return
        self.stdout.write(f"{'seconds':>9} {'start':>9} {'end':>9}  bib")
        for row in rows:
            times = (f"{row[key]:9.2f}" for key in ("seconds", "start", "end"))
            self.stdout.write(f"{' '.join(times)}  {row['bib'] or '-'}")
