"""The demo's one uncut recording: a late-entered pack goes past the last point's camera."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

from ml.simulator import SimulatedRace
from ml.simulator.long_take import write_recording
from ml.simulator.recording import RawRecording, plan_recording
from webapp.actions.core import event_action
from webapp.actions.runners import add_runner
from webapp.actions.times import type_time
from webapp.footage.intake import take_in
from webapp.races.models import Race

_SECONDS = 22
# How long after a runner from the middle of the field the recording starts.
_BEHIND_SECONDS = 90


def _plan(plan: SimulatedRace, crt_seconds: int) -> RawRecording:
    """One bib is hidden, the mat misses another runner, and a pacer has to be reviewed."""
    pack = plan_recording(
        plan.points[-1].seed,
        plan.start + timedelta(seconds=crt_seconds),
        seconds=_SECONDS,
        runners=5,
        pacer_share=0,
        cyclist_share=0,
    )
    crossings = []
    for index, crossing in enumerate(pack.crossings):
        # Four digits, which nobody else in the race has.
        bib = "" if index == 4 else f"2{crossing.runner.bib}"
        runner = replace(crossing.runner, bib=bib, name=f"Runner {bib}")
        crossings.append(
            replace(
                crossing,
                runner=runner,
                bib_hidden=index == 1,
                mat_missed=index == 2,
                headlamp=False,
            )
        )
    hours = (plan.clock_hours(crt_seconds), plan.clock_hours(crt_seconds + _SECONDS))
    return replace(
        pack,
        point=plan.points[-1],
        crossings=tuple(crossings),
        light_hours=hours,
        weather=plan.weather,
    )


def film_raw_recording(plan: SimulatedRace, race: Race) -> None:
    if race.scans.exists():
        return
    arrivals = [each for each in plan.passages if each.point == plan.points[-1].name]
    ahead = arrivals[len(arrivals) // 2]
    splits = {each.point: each.crt_seconds for each in plan.passages if each.bib == ahead.bib}
    recording = _plan(plan, ahead.crt_seconds + _BEHIND_SECONDS)
    with TemporaryDirectory(dir=settings.HOME_DIR) as folder:
        path = Path(folder, "raw.mp4")
        write_recording(recording, path)
        with event_action(race.event_id):
            for crossing in (each for each in recording.crossings if each.runner.bib):
                runner = add_runner(
                    race, {"bib": crossing.runner.bib, "name": crossing.runner.name}
                )
                for point in race.points.filter(name__in=splits):
                    if not (crossing.mat_missed and point.name == ahead.point):
                        seconds = splits[point.name] + _BEHIND_SECONDS + crossing.mat_seconds
                        type_time(runner, point, "in", seconds, None)
            take_in(race, f"{ahead.point}/GX010001.MP4", path, is_raw=True)
