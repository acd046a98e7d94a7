from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from ml.simulator import labels_csv, plan_race, timing_csv, write_clip
from ml.simulator.layout import VIEWS
from webapp.base.commands import BaseCommand

_FATIGUES = {"published": True, "none": False, "exaggerated": "exaggerated"}
_PASSED_ON = (
    *("runners", "points", "clip_seconds", "edition", "cloud", "start_hour"),
    *("trouble_share", "company_share", "views"),
)


class Command(BaseCommand):
    help = "Write a simulated race: its clips, its timing file, and labels with the truth."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("folder", type=Path, help="a new or empty folder")
        add("--seed", type=int, default=1, help="each seed is another course")
        add("--edition", type=int, help="the same course with another field and other weather")
        add("--runners", type=int)
        add("--points", type=int)
        add("--clip-seconds", type=float)
        add("--start-hour", type=int, choices=range(24), metavar="HOUR")
        add("--cloud", type=float, help="from 0 for a clear sky to 1 for an overcast one")
        add("--trouble-share", type=float, help="of the runners; 0 for nobody in trouble")
        add("--company-share", type=float, help="of the clips, with a pacer, cyclist or follower")
        add("--views", nargs="+", choices=VIEWS, help="taken in turn by the points")
        add("--fatigue", choices=_FATIGUES, default="published")
        add("--no-daylight", action="store_true", help="the same light and aim in every clip")

    def handle(self, *args: Any, **options: Any) -> None:
        folder = options["folder"]
        given = {name: options[name] for name in _PASSED_ON if options[name] is not None}
        given |= {"fatigue": _FATIGUES[options["fatigue"]], "daylight": not options["no_daylight"]}
        try:
            race = plan_race(options["seed"], **given)
            folder.mkdir(parents=True, exist_ok=True)
        except (ValueError, OSError) as error:
            raise CommandError(error) from error
        if any(folder.iterdir()):
            raise CommandError(f"{folder} is not empty. Name a new folder.")
        (folder / "timing.csv").write_text(timing_csv(race))
        (folder / "labels.csv").write_text(labels_csv(race))
        for index, passage in enumerate(race.passages):
            self.show_progress("Filming the simulated race", index / len(race.passages))
            write_clip(race, passage, folder / passage.file)
        self.stdout.write(
            f"{len(race.passages)} clips. The race starts at {race.start.isoformat()}."
        )
