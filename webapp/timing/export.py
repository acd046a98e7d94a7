"""A race's course, runners and splits, in the form that `ml.timing` writes."""

from collections import defaultdict

from ml import timing
from webapp.races.models import Race, Runner, Split


def exported(race: Race) -> tuple[list[timing.Point], list[timing.Runner]]:
    points = list(race.points.all())
    position = {point.pk: index for index, point in enumerate(points)}
    splits = Split.objects.filter(point__in=position).values_list(
        "runner", "point", "in_seconds", "out_seconds"
    )
    by_runner = defaultdict(list)
    for runner_id, point_id, arrived, left in sorted(splits, key=lambda row: position[row[1]]):
        by_runner[runner_id].append(timing.Split(points[position[point_id]].name, arrived, left))
    return (
        [timing.Point(point.name, point.km, point.cutoff_seconds) for point in points],
        [
            _row(each, by_runner[each.pk])
            for each in race.runners.select_related("wave", "drop_point")
        ],
    )


def _row(runner: Runner, splits: list[timing.Split]) -> timing.Runner:
    start = runner.start if runner.own_start or (runner.wave and runner.wave.start) else None
    return timing.Runner(
        runner.bib,
        runner.name,
        timing.Status(runner.status),
        wave=runner.wave.name if runner.wave else "",
        start_at=start and start.astimezone(runner.race.event.zone),
        start_offset_seconds=None if start else runner.start_offset_seconds or None,
        splits=tuple(splits),
        drop_point=runner.drop_point.name if runner.drop_point else "",
        drop_seconds=runner.drop_seconds,
    )
