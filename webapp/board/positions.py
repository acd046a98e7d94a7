"""Where on the route each runner is expected to be."""

import numpy as np

from ml.forecast.race import Floats
from webapp.board.standing import NOWHERE, Standing, at_points
from webapp.races.routes import Fit


def expected_route_km(standing: Standing, fit: Fit | None) -> Floats:
    """NaN for those who are not on course. An overdue runner stays where they were last seen.

    Others are between there and their next point, by the share of the leg's forecast time that has
    gone. A leg's climbs take more of that time than its level parts.
    """
    if not (fit and fit.placing):
        return np.full(len(standing.on_course), np.nan)
    line = fit.placing.line
    route_km = np.array([point.route_km for point in standing.snapshot.points], float)
    effort_km = line.at(route_km, line.effort_km)
    from_km = np.where(standing.last_point == NOWHERE, 0, effort_km[standing.last_point])
    leg_seconds = at_points(standing.expected, standing.next_point) - standing.last_seen
    share = np.clip((standing.now - standing.last_seen) / np.maximum(leg_seconds, 1), 0, 1)
    gone_km = np.nan_to_num(share * (effort_km[standing.next_point] - from_km))
    now_km = from_km + np.where(standing.overdue, 0, gone_km)
    return np.where(standing.on_course, np.interp(now_km, line.effort_km, line.km), np.nan)
