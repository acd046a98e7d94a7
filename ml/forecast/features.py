"""What the learnt corrections see of a runner, and of the way from their last point to another.

Everything is a ratio or a share, so that it carries from race to race. Unknown is 0. A column is
the start or a point that can be forecast.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ml.forecast.effort import level_equivalent_km
from ml.forecast.evidence import PLACE_STEPS, Earlier, Evidence, log_seconds
from ml.forecast.learnt import Features
from ml.forecast.leg_model import KNOTS, USUAL_SCALE, LegModel, log_ratio
from ml.forecast.race import Floats, Ints, Mask, Race
from ml.forecast.walk import Walk

# A cut-off is a slip if the typical runner takes this many times as long.
MOST_TYPICAL_PER_CUTOFF = 1.3
USUAL_SHARE_OF_CUTOFF = 0.78
# Each leg counts this much of the one after it.
RECENCY = 0.7
# A runner with this logarithm of time in hand is as safe from a cut-off as can be.
AMPLE_MARGIN = 0.4
# In a race that is longer still, runners sleep, and no more of them drop.
MOST_DROP_HOURS = 20.0
RADIANS_PER_SECOND = 2 * np.pi / 86_400
# The day's rhythm is a sum of this many waves, which tell the dark from the midday heat.
DAILY_WAVES = 3
# A difference in pace is counted in standard deviations of at least this share of the way.
LEAST_RELATIVE_SD = 0.03


@dataclass(frozen=True)
class Setting:
    """The course and the field. Arrays are per column."""

    points: Ints  # the race's point for each column after the start
    point_count: int
    typical: Floats
    scale: Floats  # of the errors on the leg that ends there
    departure: Floats  # columns by knots: this year's pace on that leg, against earlier editions'
    km: Floats
    level_km: Floats
    cutoff_seconds: Floats
    cutoff_is_from_gun: Mask
    start_hour: float
    evidence: Evidence


def setting_of(
    race: Race, points: Ints, typical: Floats, legs: Sequence[LegModel], evidence: Evidence
) -> Setting:
    course = race.course
    cutoffs = np.r_[np.nan, course.cutoff_seconds[points]]
    return Setting(
        points=points,
        point_count=len(race.km),
        typical=typical,
        scale=np.array([USUAL_SCALE, *(leg.scale for leg in legs)]),
        departure=np.array([0 * KNOTS, *(2 * (leg.par_now - leg.par_before) for leg in legs)]),
        km=np.r_[0, race.km[points]],
        level_km=np.r_[0, level_equivalent_km(race.km, course)[points]],
        cutoff_seconds=np.where(typical < MOST_TYPICAL_PER_CUTOFF * cutoffs, cutoffs, np.nan),
        cutoff_is_from_gun=np.r_[False, course.cutoff_is_from_gun[points]],
        start_hour=course.start_hour,
        evidence=evidence,
    )


def runner_features(setting: Setting, walk: Walk) -> Features:
    """How each runner has gone so far."""
    rows, origin, typical = np.arange(len(walk.origin)), walk.origin, setting.typical
    columns, evidence = np.arange(len(typical)), setting.evidence
    seconds = walk.seconds[rows, origin]
    slowness = log_ratio(walk.seconds, typical)
    now = slowness[rows, origin]

    def slowing(legs: int) -> Floats:
        return now - slowness[rows, np.maximum(origin - legs, np.minimum(origin, 1))]

    # The first leg's form is only the runner's ability over again.
    form = walk.form * (columns > 1)
    legs_run = np.maximum(origin - 1, 0)
    recency = np.tril(RECENCY ** np.abs(columns[:, None] - columns))
    has_run = (columns[:, None] <= origin).T & (columns > 0)
    knot = np.clip(np.searchsorted(KNOTS, now), 0, len(KNOTS) - 1)
    place = (evidence.arrival_seconds[origin] <= seconds[:, None]).mean(axis=1)
    place *= evidence.arrivals[origin] / max(evidence.starters, 1)
    last_leg = np.maximum(np.diff(typical, prepend=0), 60)
    trend = {
        "last_form": form[rows, origin],
        "recent_form": (recency @ form.T)[origin, rows],
        "last_slowing": slowing(1) * (typical / last_leg)[origin],
        "slowing_over_3": slowing(3),
    }
    return {
        "constant": np.ones(len(rows)),
        "slowness": now,
        "place": place,
        "hours": np.log1p(np.maximum(seconds, 0) / 3600),
        "points_done": np.r_[0, setting.points + 1][origin] / setting.point_count,
        "few_legs_run": 1 / (1 + legs_run),
        **trend,
        # A bad patch lasts at the front of the field. At the back it is more often a rest.
        **{f"{name}_by_place": values * (place - 0.5) for name, values in trend.items()},
        "form_before_last": form[rows, legs_run],
        "mean_form": form.sum(axis=1) / (legs_run + 1),
        "worst_form": form.max(axis=1),
        "unevenness": np.sqrt((form**2).sum(axis=1) / (legs_run + 1)),
        "below_best": now - np.min(slowness, axis=1, where=has_run, initial=np.inf).clip(max=now),
        "last_leg_scale": np.log(setting.scale)[origin],
        "conditions": (recency @ setting.departure)[origin, knot],
        "has_history": np.full(len(rows), evidence.earlier is not None),
    }


def way_features(setting: Setting, walk: Walk, rows: Ints, target: Ints) -> Features:
    """The way from the origin of each of these runners to a later column."""
    origin, typical, evidence = walk.origin[rows], setting.typical, setting.evidence
    began, to_go = walk.seconds[rows, origin], moving_seconds(walk, rows, target)
    log_began, log_to_go = log_seconds(began), np.log(to_go)
    relative_sd = walk.sd_seconds[rows, target] / to_go
    typical_way = typical[target] - typical[origin]
    slowness = log_ratio(began, typical[origin])
    hours_to_go = np.log(to_go / 3600 + 0.05)

    def mean_on_way(legs: Floats | Mask) -> Floats:
        so_far = np.cumsum(np.diff(typical, prepend=0) * legs)
        return (so_far[target] - so_far[origin]) / typical_way

    def against_walk(log_gain: Floats) -> Floats:
        """Another estimate of the way, from its logarithm of the time there over the time here."""
        other = log_began + np.log(np.expm1(np.maximum(log_gain, 1e-4)))
        return np.clip((other - log_to_go) / relative_sd, -3, 3)

    is_run, is_new = evidence.arrivals > 0, np.ones(len(typical), dtype=bool)
    by_earlier = near_the_back = np.zeros(len(rows))
    if earlier := evidence.earlier:
        logs, columns = earlier.finisher_logs, np.arange(len(typical))
        own_logs = logs[columns, :, columns]
        below, share = _between_groups(own_logs[origin], log_began)
        gains = logs - own_logs[:, :, None]
        lower, upper = gains[origin, below, target], gains[origin, below + 1, target]
        by_earlier = against_walk(lower + share * (upper - lower))
        near_the_back = _tightness(began + to_go, earlier.slowest_seconds[target])
        is_new = np.isnan(earlier.slowest_seconds)
    latest_began, latest_ended = (evidence.latest_logs[target, end] for end in (origin, target))
    by_latest = against_walk(latest_ended - latest_began)
    unknown_share, new_share = mean_on_way(~is_run & is_new), mean_on_way(is_run & is_new)
    cutoff_use = np.log(typical / setting.cutoff_seconds / USUAL_SHARE_OF_CUTOFF).clip(-0.5, 0.5)
    features = {
        "hours_to_go": hours_to_go,
        "growth": log_to_go - log_began,
        "few_legs_to_go": 1 / (target - origin),
        "is_finish": setting.points[target - 1] == setting.point_count - 1,
        "relative_sd": np.log(relative_sd),
        "next_leg_scale": np.log(setting.scale)[origin + 1],
        "fade": log_to_go - np.log(typical_way) - slowness,
        "hills": mean_on_way(_hills(setting)),
        "few_arrivals": (1 / np.sqrt(1 + evidence.arrivals))[target],
        "arrived_share": evidence.arrivals[target] / np.maximum(evidence.arrivals[origin], 1),
        "unrun_share": mean_on_way(~is_run),
        "unknown_share": unknown_share,
        "unknown_without_climb": unknown_share * ~(setting.level_km > setting.km).any(),
        "unknown_against_cutoff": unknown_share * cutoff_use[target],
        "by_latest": by_latest,
        "behind_latest": (log_began - latest_began) * new_share,
        "by_earlier": by_earlier,
        "by_earlier_by_slowness": by_earlier * slowness,
        "by_earlier_by_hours": by_earlier * hours_to_go,
        "near_the_back": near_the_back,
    }

    # Where only this year's front has shown a leg, they met another light and heat there.
    # An earlier edition has runners who ran it at the same hour.
    offset = walk.start_offset_seconds[rows]
    end = np.minimum(target, np.flatnonzero(is_run).max(initial=0))
    own = _daily_waves(setting, began + offset, walk.seconds[rows, end] + offset)
    ended = evidence.arrival_seconds[:, PLACE_STEPS // 2]
    theirs = _daily_waves(setting, ended * np.r_[0, typical[:-1] / typical[1:]], ended)
    in_sds = 1 / np.maximum(relative_sd, LEAST_RELATIVE_SD)
    for name, wave in own.items():
        met = mean_on_way(np.where(is_run & is_new, theirs[name], 0))
        features[name] = (wave * new_share - met) * in_sds
    return features


def drop_features(setting: Setting, walk: Walk, runners: Features) -> Features:
    """How near each runner is to the limits, and how many are dropping, this year and before."""
    rows, origin, evidence = np.arange(len(walk.origin)), walk.origin, setting.evidence
    seconds, count = np.maximum(walk.seconds[rows, origin], 0), len(origin)
    cutoffs = (
        setting.cutoff_seconds - setting.cutoff_is_from_gun * walk.start_offset_seconds[:, None]
    )
    is_ahead = np.arange(len(setting.typical)) >= origin[:, None]
    tightness = np.where(is_ahead, np.nan_to_num(_tightness(walk.seconds, cutoffs)), 0)
    sees_finish = setting.point_count - 1 in setting.points
    # Where nobody has been, the legs are taken to be as long as those so far.
    share_seen = (setting.points.max(initial=0) + 1) / setting.point_count
    to_go = np.maximum(walk.seconds[:, -1] / share_seen - seconds, 0)
    gone_rate = np.log((evidence.gone_share + 0.01) / 0.05) - np.log(
        seconds / (seconds + to_go + 1) + 0.05
    )
    stage = {
        "hours": np.minimum(runners["hours"], np.log1p(MOST_DROP_HOURS)),
        "hours_to_finish": np.log(np.minimum(to_go / 3600 + 0.3, MOST_DROP_HOURS)),
        "points_done": runners["points_done"],
    }
    features = {
        **runners,
        **stage,
        # An earlier edition says better than these how many will drop from here on.
        **{f"{name}_with_history": runners["has_history"] * each for name, each in stage.items()},
        # Those at the very back drop most, and those at the very front more than the middle.
        "place_squared": runners["place"] ** 2,
        "at_the_back": runners["place"] ** 6,
        "slowness_squared": runners["slowness"] ** 2,
        "slower_than_typical": np.maximum(runners["slowness"], 0),
        "last_form_size": np.abs(runners["last_form"]),
        "sees_finish": np.full(count, sees_finish),
        "has_cutoffs": (is_ahead & ~np.isnan(cutoffs)).any(axis=1),
        "near_a_cutoff": tightness.max(axis=1),
        "near_this_cutoff": tightness[rows, origin],
        "gone_share": np.full(count, evidence.gone_share),
        "gone_rate": gone_rate,
        "gone_rate_with_finish_seen": gone_rate * sees_finish,
    }
    names = ("earlier_odds", "odds_of_alike", "near_the_back", "back_at_finish", "more_gone")
    values = [np.zeros(count)] * len(names)
    if earlier := evidence.earlier:
        values = [
            _log_odds(earlier.dropped_share.mean(axis=1)[origin]),
            _log_odds(dropped_share_of_alike(earlier, walk)),
            _tightness(seconds, earlier.slowest_seconds[origin]),
            _tightness(walk.seconds[:, -1], earlier.slowest_seconds[-1]),
            np.full(count, np.log((evidence.gone_share + 0.02) / (earlier.gone_share + 0.02))),
        ]
    return features | dict(zip(names, values, strict=True))


def dropped_share_of_alike(earlier: Earlier, walk: Walk) -> Floats:
    """Of earlier runners who reached each one's origin in the same time. NaN where too few did."""
    origin, shares = walk.origin, earlier.dropped_share
    own_logs = log_seconds(walk.seconds[np.arange(len(origin)), origin])
    below, share = _between_groups(earlier.entrant_logs[origin], own_logs)
    return shares[origin, below] * (1 - share) + shares[origin, below + 1] * share


def moving_seconds(walk: Walk, rows: Ints, target: Ints) -> Floats:
    """From the origin to the target, had the runner made the usual stop."""
    began = walk.seconds[rows, walk.origin[rows]] + walk.rest_seconds[rows]
    return np.maximum(walk.seconds[rows, target] - began, 1)


def _log_odds(share: Floats) -> Floats:
    """Counted from those of one in five, since 0 stands for unknown."""
    return np.log(4 * (share + 0.01) / (1.01 - share))


def _tightness(seconds: Floats, limit: Floats) -> Floats:
    """0 with ample time in hand, and 1 at the limit."""
    return np.clip(1 + (log_seconds(seconds) - log_seconds(limit)) / AMPLE_MARGIN, 0, 1.3) ** 2


def _between_groups(group_logs: Floats, own_logs: Floats) -> tuple[Ints, Floats]:
    """For each row, the group ahead of the runner, and the share of the way to the next."""
    rows = np.arange(len(own_logs))
    below = (group_logs[:, 1:-1] <= own_logs[:, None]).sum(axis=1)
    lower, upper = group_logs[rows, below], group_logs[rows, below + 1]
    return below, np.clip((own_logs - lower) / np.maximum(upper - lower, 1e-6), 0, 1)


def _daily_waves(setting: Setting, began: Floats, ended: Floats) -> dict[str, Floats]:
    """The mean of each sine and cosine of the clock over a span, given after the gun."""
    # In single precision a sine takes a tenth of the time.
    middle = RADIANS_PER_SECOND * (3600 * setting.start_hour + (began + ended) / 2)
    middle, days = middle.astype(np.float32), ((ended - began) / 86_400).astype(np.float32)
    waves: dict[str, Any] = {}
    for count in range(1, DAILY_WAVES + 1):
        kept = np.sinc(count * days)
        waves[f"clock_sin_{count}"] = kept * np.sin(count * middle)
        waves[f"clock_cos_{count}"] = kept * np.cos(count * middle)
    return waves


def _hills(setting: Setting) -> Floats:
    """Per column: the share of the leg's effort that is climb and descent, less the course's."""
    km, level_km = setting.km, setting.level_km
    hills = 1 - np.diff(km, prepend=np.nan) / np.maximum(np.diff(level_km, prepend=np.nan), 0.01)
    usual = 1 - np.fmax.reduce(km) / max(np.fmax.reduce(level_km), 0.01)
    return np.nan_to_num(hills - usual)
