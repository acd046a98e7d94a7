"""A simulated race, brought in the way an organiser's files are."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

from ml import simulator
from ml.progress import Progress
from ml.timing.model import Point
from webapp.accounts.first_account import first_team
from webapp.actions.core import edit, team_action
from webapp.actions.races import create_race_and_event
from webapp.demo.incidents import add_incidents
from webapp.footage.intake import take_in
from webapp.races.models import Race
from webapp.timing.importing import import_file
from webapp.timing.reading import File


def demo_race(plan: simulator.SimulatedRace, seed: int) -> Race:
    """The race of an earlier start if there is one, so that it goes on from where it stopped."""
    team, name = first_team(), f"Demo Ultra {seed}"
    if race := Race.objects.filter(event__team=team, name=name, is_simulated=True).first():
        return race
    with team_action(team.pk):
        points = [Point(point.name, point.km) for point in plan.points]
        race = create_race_and_event(team, "UTC", name, plan.start, points)
        edit(race, {"is_simulated": True})
        timing = File("timing.csv", simulator.timing_csv(plan).encode())
        import_file(race, timing, {"time_kind": "elapsed"})
        add_incidents(race)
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
