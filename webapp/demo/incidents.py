"""Cut-offs, a late runner and a drop, for the board to show. These runners have no clips."""

from webapp.races.models import Race, Runner
from webapp.races.splits import type_time

CUTOFF_HOURS = (14.0, 16.0, 18.5)
# The simulator's own bibs begin at 100.
LATE_BIB, LATE_HOURS = "41", (9.6, 15.6, 18.2)
DROP_BIB, DROP_HOURS = "58", (10.9, 13.2)


def add_incidents(race: Race) -> None:
    points = list(race.points.all())
    for point, hours in zip(points, CUTOFF_HOURS, strict=True):
        point.cutoff_seconds = hours * 3600
        point.save()
    for bib, times in ((LATE_BIB, LATE_HOURS), (DROP_BIB, DROP_HOURS)):
        runner = race.runners.create(bib=bib, name=f"Runner {bib}")
        for point, hours in zip(points, times, strict=False):
            type_time(runner, point, "in", hours * 3600, None)
    race.runners.filter(bib=DROP_BIB).update(
        status=Runner.Status.DNF, drop_point=points[1], drop_seconds=DROP_HOURS[-1] * 3600 + 600
    )
