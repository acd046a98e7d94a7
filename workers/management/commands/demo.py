import threading
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.urls import reverse

from ml.live.playing import played
from ml.live.takes import pieces
from ml.simulator import plan_race
from webapp.accounts.models import User
from webapp.actions.live import live_camera
from webapp.analysis.status import model_status
from webapp.base.commands import BaseCommand
from webapp.base.database import migrate
from webapp.demo import live_race
from webapp.demo.printout import leaderboard_lines, report_lines
from webapp.demo.race import demo_race, film
from webapp.demo.raw_recording import film_raw_recording
from webapp.footage.stages import clip_counts
from webapp.jobs.models import PENDING, Job, Queue
from webapp.jobs.queue import retry
from webapp.races.models import Race
from webapp.serving import add_serving_arguments, serving
from workers.following import follow
from workers.supervisor import running_workers


class Command(BaseCommand):
    help = "Serve the site while a simulated race goes through the real pipeline."

    def add_arguments(self, parser: CommandParser) -> None:
        add_serving_arguments(parser)
        parser.add_argument(
            "--no-serve", action="store_true", help="print the leaderboard and report, and exit"
        )
        parser.add_argument(
            "--live", action="store_true", help="play a camera, and watch runners reach the board"
        )
        parser.add_argument("--seed", type=int, default=1, help="each seed is another race")
        parser.add_argument("--runners", type=int, default=18, choices=range(5, 501), metavar="N")

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        if options["live"]:
            return self._play_live(options)
        plan = plan_race(abs(options["seed"]), runners=options["runners"])
        race = demo_race(plan, options["seed"])
        # The last start may have had no network for the weights.
        retry(race.jobs.filter(status=Job.Status.FAILED))
        site = (
            nullcontext()
            if options["no_serve"]
            else serving(options["port"], race.get_absolute_url(), lan=options["lan"])
        )
        with suppress(KeyboardInterrupt), site, running_workers(Queue.values):
            film(plan, race, self.show_progress)
            film_raw_recording(plan, race)
            self._wait_for(race)
            if options["no_serve"]:
                self._print_results(race)
            else:
                self.stderr.write("The demo race is done. Ctrl-C stops the site.", style_func=str)
                threading.Event().wait()

    def _play_live(self, options: dict[str, Any]) -> None:
        if options["no_serve"]:
            raise CommandError("--live is for watching the site, so it cannot go with --no-serve.")
        recording = live_race.planned(abs(options["seed"]), options["runners"])
        with TemporaryDirectory(dir=settings.HOME_DIR) as folder, running_workers(Queue.values):
            live_race.write_footage(recording, path := Path(folder, "live.mp4"), self.show_progress)
            race = live_race.live_race(recording)
            live = live_camera(race.points.get(name=live_race.CAMERA_POINT).place, "demo", "Live")
            board = reverse("board", args=[race.pk])
            with suppress(KeyboardInterrupt), serving(options["port"], board, lan=options["lan"]):
                self.note("The camera starts once you have an account. Then open the race's Board.")
                while not User.objects.exists():
                    time.sleep(0.5)
                follow(race, live, pieces(played(path)), self.note)
                self.note("The last runner has passed. Ctrl-C stops the site.")
                threading.Event().wait()

    def _wait_for(self, race: Race) -> None:
        while race.jobs.filter(status__in=PENDING).exclude(kind="preview").exists():
            counts = clip_counts(race)
            running = race.jobs.filter(status=Job.Status.RUNNING)
            job = next((each for each in running if each.is_downloading), None)
            if job:
                self.show_progress(job.stage, job.share_done)
            else:
                self.show_progress("Tracking and embedding", counts.settled / max(1, counts.total))
            time.sleep(0.5)

    def _print_results(self, race: Race) -> None:
        model = model_status(race).model
        if model is None or model.race != race:
            failed = race.jobs.filter(status=Job.Status.FAILED).first()
            raise CommandError(failed.reason if failed else "Too few clips could be embedded.")
        self.stdout.write("\n".join([*leaderboard_lines(race), "", *report_lines(model)]))
