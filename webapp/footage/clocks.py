"""A camera's clock as people have set it, and the race time that it gives a passage."""

from dataclasses import dataclass, field

from webapp.footage.models import LONGEST_RACE_SECONDS, CameraSetup, Passage, Scan, Statement
from webapp.footage.statements import Said
from webapp.footage.stretches import camera_starts, stretches
from webapp.footage.visits import due_at_points
from webapp.races.models import Camera, Runner

Clock = CameraSetup.Clock


@dataclass
class SetClock:
    """Offsets are added to the camera's clock to give the splits' time."""

    # For all files that carry a time.
    offset_seconds: float | None
    # By scan, for those that carry none: their first frame.
    start_seconds: dict[int, float] = field(default_factory=dict)
    # By statement, for those that would set the clock if their runner had a split.
    without_split: set[int] = field(default_factory=set)


def measured_stretches(camera: Camera) -> list[list[Scan]]:
    scans = Scan.objects.filter(recording__camera=camera).exclude(part_count=None)
    return stretches(scans.select_related("recording"))


def set_clock_of(camera: Camera, said: Said) -> SetClock:
    """The last runner who sets it counts, while the passage is theirs and they have a split."""
    setups = CameraSetup.objects.filter(camera=camera)
    clock = SetClock(setups.values_list("typed_offset_seconds", flat=True).first())
    setting = [
        (each, each.passage, visit)
        for each in said.statements
        if each.kind == Statement.Kind.CLOCK
        and (visit := said.confirmed.get(each.passage_id or 0))
        and visit == said.visit(each)
        and each.passage
    ]
    if not setting:
        return clock
    dues = {due.point_id: due for due in due_at_points(camera, with_forecasts=False)}
    grouped = measured_stretches(camera)
    starts = {pk: seconds for each in grouped for pk, seconds in camera_starts(each).items()}
    for statement, passage, (runner_id, point_id) in setting:
        seconds = dues[point_id].split_seconds(runner_id)
        if seconds is None or passage.scan_id not in starts:
            clock.without_split.add(statement.pk)
        elif passage.scan.camera_time:
            clock.offset_seconds = seconds - passage.seconds - starts[passage.scan_id]
        else:
            clock.start_seconds[passage.scan_id] = seconds - passage.seconds
    if clock.start_seconds and not any(each[0].camera_time for each in grouped):
        clock.offset_seconds = clock.offset_seconds or 0.0
    return clock


def save_set_clock(camera: Camera) -> SetClock:
    """A clock that is no longer set is unchecked, until the camera's job has estimated it."""
    clock = set_clock_of(camera, Said(camera.place.event_id, camera))
    setup, _ = CameraSetup.objects.get_or_create(camera=camera)
    if clock.offset_seconds is not None:
        save_clock(camera, Clock.SET, clock.offset_seconds)
    elif setup.clock == Clock.SET:
        save_clock(camera, Clock.UNCHECKED)
    return clock


def save_clock(camera: Camera, clock: str, offset_seconds: float = 0, runners: int = 0) -> None:
    CameraSetup.objects.filter(camera=camera).update(clock=clock, agreeing_runners=runners)
    Camera.objects.filter(pk=camera.pk).update(clock_offset_seconds=offset_seconds)


def has_checked_time(passage: Passage) -> bool:
    """A file without a clock of its own gets its time from the splits, or has none."""
    setup = getattr(passage.scan.recording.camera, "setup", None)
    return passage.scan.camera_time is None or bool(setup and setup.clock)


def video_crt_seconds(passage: Passage, runner: Runner | None) -> int | None:
    """By the camera's clock as matched. None if that, or the runner's start, is unknown."""
    if not runner or passage.matched_seconds is None:
        return None
    start_seconds = runner.start.timestamp() if runner.start else runner.start_offset_seconds
    crt_seconds = passage.matched_seconds - start_seconds
    return round(crt_seconds) if 0 <= crt_seconds < LONGEST_RACE_SECONDS else None
