"""Cut-offs, a late runner and a drop, for the board to show. These runners have no clips."""

from webapp.actions.course import PointEdit, edit_course
from webapp.actions.runners import add_runner, edit_runner
from webapp.actions.times import type_time
from webapp.races.models import Race

CUTOFF_HOURS = (14.0, 16.0, 18.5)
# The simulator's own bibs begin at 100.
LATE_BIB, LATE_HOURS = "41", (9.6, 15.6, 18.2)
DROP_BIB, DROP_HOURS = "58", (10.9, 13.2)


def add_incidents(race: Race) -> None:
    points = list(race.points.all())
    cutoffs = zip(points, CUTOFF_HOURS, strict=True)
    edit_course(race, [PointEdit(p.pk, {"cutoff_seconds": hours * 3600}) for p, hours in cutoffs])
    for bib, times in ((LATE_BIB, LATE_HOURS), (DROP_BIB, DROP_HOURS)):
        runner = add_runner(race, {"bib": bib, "name": f"Runner {bib}"})
        for point, hours in zip(points, times, strict=False):
            type_time(runner, point, "in", hours * 3600, None)
    drop = {"drop_point": points[1], "drop_seconds": DROP_HOURS[-1] * 3600 + 600}
    edit_runner(race.runners.get(bib=DROP_BIB), drop)
