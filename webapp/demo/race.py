"""A simulated race, brought in the way an organiser's files are."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import transaction

from ml import simulator
from ml.progress import Progress
from ml.timing.model import Point
from webapp.accounts.first_account import first_team
from webapp.actions.consequences import timing_changed
from webapp.demo.incidents import add_incidents
from webapp.footage.intake import take_in
from webapp.races.course import add_point
from webapp.races.models import Race
from webapp.timing.importing import import_file
from webapp.timing.reading import File


@transaction.atomic
def demo_race(plan: simulator.SimulatedRace, seed: int) -> Race:
    """The race of an earlier start if there is one, so that it goes on from where it stopped."""
    team, name = first_team(), f"Demo Ultra {seed}"
    if race := Race.objects.filter(event__team=team, name=name, is_simulated=True).first():
        return race
    race = team.events.create(name=name).races.create(
        name=name, start=plan.start, is_simulated=True
    )
    for order, point in enumerate(plan.points, start=1):
        add_point(race, Point(point.name, point.km), order)
    timing = File("timing.csv", simulator.timing_csv(plan).encode())
    import_file(race, timing, {"time_kind": "elapsed"})
    add_incidents(race)
    timing_changed(race)
    return race


def film(plan: simulator.SimulatedRace, race: Race, progress: Progress) -> None:
    uploaded = set(race.clips.values_list("recording__name", flat=True))
    with TemporaryDirectory(dir=settings.HOME_DIR) as folder:
        for index, passage in enumerate(plan.passages):
            if passage.file not in uploaded:
                progress("Filming the simulated race", index / len(plan.passages))
                path = Path(folder, "clip.mp4")
                simulator.write_clip(plan, passage, path)
                take_in(race, passage.file, path)
