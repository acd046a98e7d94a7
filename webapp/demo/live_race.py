"""A simulated race that is on now, and the footage of a camera part of the way round."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from ml.progress import Progress
from ml.simulator.camera import FPS
from ml.simulator.long_take import film_recording
from ml.simulator.recording import RawRecording, plan_recording
from ml.simulator.writing import write_frames
from ml.timing.model import Point
from webapp.accounts.first_account import first_team
from webapp.actions.core import edit, team_action
from webapp.actions.races import create_race_and_event
from webapp.actions.runners import add_runner
from webapp.actions.times import type_times
from webapp.races.models import Race

CAMERA_POINT = "Pine Ridge"
_POINTS = [Point("Old Mill", 12), Point(CAMERA_POINT, 30), Point("Finish", 50)]
_RUNNING_FOR = timedelta(hours=4)
_SECONDS_EACH = 5


def planned(seed: int, runners: int) -> RawRecording:
    seconds = 15 + _SECONDS_EACH * runners
    return plan_recording(
        seed,
        timezone.now(),
        seconds=seconds,
        runners=runners,
        hidden_share=0.1,
        light_hours=(11, 11),
    )


def write_footage(recording: RawRecording, path: Path, progress: Progress) -> None:
    """Beforehand, since drawing it would take the cores from the naming."""
    count = round(recording.seconds * FPS)

    def numbers() -> Iterator[int]:
        for number in range(count):
            progress("Filming the simulated camera", number / count)
            yield number

    write_frames(film_recording(recording, numbers()), path, {})


def live_race(recording: RawRecording) -> Race:
    """Everyone has passed the first point, at a pace that brings them to the camera about now."""
    team, now = first_team(), timezone.now().replace(microsecond=0)
    with team_action(team.pk):
        name = f"Live Demo {now:%H:%M}"
        race = create_race_and_event(team, "UTC", name, now - _RUNNING_FOR, _POINTS)
        edit(race, {"is_simulated": True})
        first, times = race.points.all()[0], {}
        for each in recording.crossings:
            if each.runner.bib:
                runner = add_runner(race, {"bib": each.runner.bib, "name": each.runner.name})
                arrival_seconds = _RUNNING_FOR.total_seconds() + each.seconds
                times[runner.pk, first.pk, "in"] = float(round(0.37 * arrival_seconds))
        type_times(race, times, None)
    return race
