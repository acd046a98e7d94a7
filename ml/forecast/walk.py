"""Walking each runner down the rest of the course, leg by leg."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.forecast.leg_model import FORM_LEGS, PADDING_SECONDS, LegModel, log_ratio
from ml.forecast.race import Floats, Ints, last_point, rows_of

# Between the error on a leg and that built up before it: a bad patch or a hot day lasts.
ERROR_CORRELATION = 0.3
# A runner who begins a leg hours after those who have run it meets another light and heat. That
# holds on leg after leg, so these errors in pace add up in full. Past half a day they grow no more.
PACE_SD_PER_HOUR_BEHIND = 0.02
MOST_HOURS_BEHIND = 12.0


@dataclass(frozen=True)
class Walk:
    """Rows are runners. Columns are the start, then each point that can be forecast."""

    origin: Ints  # the last column with a time
    seconds: Floats  # as timed up to the origin, and as expected after it
    sd_seconds: Floats
    form: Floats  # on the leg that ends at the column; 0 after the origin
    rest_seconds: Floats  # per runner: how much longer than usual they stopped at the origin
    start_offset_seconds: Floats


def walk_on(
    legs: Sequence[LegModel],
    typical: Floats,
    filled_seconds: Floats,
    stop_seconds: Floats,
    usual_stop_seconds: Floats,
    start_offset_seconds: Floats,
) -> Walk:
    """Each forecast leg feeds the next. Stops are each runner's at their origin, or NaN."""
    times = filled_seconds.copy(order="F")
    origin = last_point(~np.isnan(times))
    form, total_sd = np.zeros_like(times), np.zeros_like(times)
    # Built up over the legs so far, and 0 until the first that is forecast.
    sd_seconds, conditions_sd_seconds, rest_seconds = np.zeros((3, len(times)))

    for leg, model in enumerate(legs):
        typical_leg, began = typical[leg + 1] - typical[leg], times[:, leg]
        slowness = log_ratio(began, typical[leg])
        pace = log_ratio(times[:, leg + 1] - began, typical_leg)
        due = np.flatnonzero(origin <= leg)
        if len(due):
            recent_form = rows_of(form[:, max(leg - FORM_LEGS, 0) + 1 : leg + 1], due)
            pace[due], pace_sd = model.predict(slowness[due], recent_form)
        form[:, leg + 1] = model.form(slowness, pace)
        if not len(due):
            continue

        began = began[due]
        seconds = np.exp(pace[due]) * (typical_leg + PADDING_SECONDS)
        own_sd = seconds * pace_sd
        hours_behind = began * model.share_behind(slowness[due]) / 3600
        conditions_sd_seconds[due] += (
            seconds * PACE_SD_PER_HOUR_BEHIND * np.minimum(hours_behind, MOST_HOURS_BEHIND)
        )
        seconds = np.maximum(seconds - PADDING_SECONDS, 1)
        # Legs run from in to in, so each holds a usual stop, which an out time replaces.
        stops = np.where(origin[due] == leg, stop_seconds[due], np.nan)
        rest = np.where(stops >= 0, stops - np.minimum(usual_stop_seconds[leg], seconds / 2), 0)
        rest_seconds[due] += rest
        times[due, leg + 1] = ended = began + seconds + rest
        # An error in the time so far is an error in slowness too, so it grows with the time.
        carried = sd_seconds[due] * ended / np.maximum(began, 1)
        sd_seconds[due] = sd = np.sqrt(
            carried**2 + own_sd**2 + 2 * ERROR_CORRELATION * carried * own_sd
        )
        total_sd[due, leg + 1] = np.hypot(sd, conditions_sd_seconds[due])
    form[np.arange(len(typical)) > origin[:, None]] = 0
    return Walk(origin, times, total_sd, form, rest_seconds, start_offset_seconds)
