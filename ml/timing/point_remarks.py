"""What a long file says in the names of its points: "031 - Hut OUT", or "Hut IN - retired"."""

import re

from ml.timing import wording
from ml.timing.column_values import most, spread
from ml.timing.entrants import set_status
from ml.timing.model import Meaning, Runner, Status
from ml.timing.table import ReadTime
from ml.timing.time_cells import DAY, Form

_NUMBERING = re.compile(r"^\d+ ?[-.:] +(?=\D)")
_REMARK = re.compile(r"(.+?)(?: - | \()([^-(]{3,30})")


def read_remarks(
    passages: dict[int, list[int]],
    places: list[str],
    are_out: list[bool],
    texts: list[str],
    parse: ReadTime,
    runners: list[Runner],
) -> None:
    """Leaves only the place in `places`, and moves the rest to `are_out` and to the runners."""
    labels = set(places)
    drops = {
        label: match[1]
        for label in labels
        if (match := _REMARK.fullmatch(label)) and wording.status_in(match[2]) is Status.DNF
    }
    parts = {
        label: wording.split_side(_NUMBERING.sub("", drops.get(label, label))) for label in labels
    }
    sided = set(parts.values())
    stops = {
        place
        for place, side in sided
        if place and side is Meaning.TIME_OUT and (place, Meaning.TIME_IN) in sided
    }
    sample = [
        {parts[places[each]]: parse(texts[each]) for each in route if places[each] not in drops}
        for route in (spread(list(passages.values()), 100) if stops else ())
    ]

    def is_one_stop(place: str) -> bool:
        """Out long before In means outbound and inbound."""
        pairs = (
            (each.get((place, Meaning.TIME_IN)), each.get((place, Meaning.TIME_OUT)))
            for each in sample
        )
        rests = [(b.seconds - a.seconds, a.form) for a, b in pairs if a and b]
        return most(
            0 <= rest < DAY or (form is not Form.DATED and -DAY < rest < -0.8 * DAY)
            for rest, form in rests
        )

    stops = set(filter(is_one_stop, stops))
    if not stops and not drops:
        return
    for owner, route in passages.items():
        withdrawals = [each for each in route if places[each] in drops]
        for passage in route:
            label = places[passage]
            place, side = parts[label]
            places[passage] = (
                place if place in stops else _NUMBERING.sub("", drops.get(label, label))
            )
            are_out[passage] |= place in stops and side is Meaning.TIME_OUT
        for passage in withdrawals:
            set_status(runners[owner], Status.DNF)
            runners[owner].drop_point = places[passage]
            # It stands for their arrival only if that has no row of its own.
            if sum(places[each] == places[passage] for each in route) > 1:
                route.remove(passage)
