"""Each reason for looking at a runner, in words. They say what was seen, and nothing of health."""

from django.utils.translation import gettext

from webapp.base.formats import roughly
from webapp.board import rows
from webapp.board.flags import URGENT, Flags, Kind
from webapp.board.forecasts import as_percent
from webapp.board.rows import Row
from webapp.board.standing import Reason

# A runner's forecast says these too, so a page that shows it does not repeat them.
_IN_FORECAST = {
    *(Kind.OVERDUE, Kind.OVERDUE_IN_DOUBT, Kind.SEEN_AFTER_DROP, Kind.DROP_CHANCE),
    *(Kind.PAST_CUTOFF, Kind.ARRIVED_LATE, Kind.CUTOFF_AT_RISK),
}


def reason_row(flags: Flags, kind: Kind, row: int) -> Row:
    """It has a `point` where it is about one, and a `cutoff` where it is about that."""
    return {
        "kind": kind.value,
        "label": kind.label,
        "is_urgent": kind in URGENT,
        "is_in_forecast": kind in _IN_FORECAST,
        "token": flags.token(kind, row),
    } | _DESCRIPTIONS[kind](flags, row)


def _answer(flags: Flags, row: int) -> Row:
    note = flags.answers[row]
    sentence = gettext("{place} said “{answer}”, {time} ago.")
    ago = roughly(max(flags.timestamp - note.at.timestamp(), 60))
    return {"text": sentence.format(place=note.place, answer=note.get_answer_display(), time=ago)}


def _check_asked(flags: Flags, row: int) -> Row:
    places = ", ".join(str(check.place) for check in flags.checks[row])
    return {"text": gettext("Waiting for {places} to check on them.").format(places=places)}


def _unaccounted(flags: Flags, row: int) -> Row:
    standing = flags.standing
    point = standing.snapshot.points[column := standing.unaccounted_point[row]]
    if column == standing.last_point[row]:
        sentence = gettext("{point} has closed, and did not see them leave.")
    else:
        sentence = gettext("{point} has closed without seeing them.")
    return {"text": sentence.format(point=point.name), "point": point}


def _overdue(flags: Flags, row: int) -> Row:
    standing = flags.standing
    point = standing.snapshot.points[standing.overdue_point[row]]
    sentence = {
        Reason.STATION_IN_DOUBT: gettext(
            "Due at {point} {time} ago. They may have passed unrecorded: the station is in doubt."
        ),
        Reason.PAST_CUTOFF: gettext("Not in at {point}, and overdue by {time} from its cut-off."),
        Reason.NO_FORECAST: gettext("Unseen for {time}, with no forecast."),
    }.get(standing.overdue_reasons[row], gettext("Due at {point} {time} ago."))
    time = roughly(standing.overdue_seconds[row])
    return {"text": sentence.format(point=point.name, time=time), "point": point}


def _seen_after_drop(flags: Flags, row: int) -> Row:
    return {
        "text": gettext(
            "They are followed as if on course. Ask the station, then correct the drop or the time."
        )
    }


def _missed_cutoff(flags: Flags, row: int) -> Row:
    missed = rows.missed_cutoff(flags.standing, row) or {}
    if missed["has_arrived"]:
        sentence = gettext("Reached {point} {time} late.")
    else:
        sentence = gettext("Not in at {point}, and {time} late.")
    time = roughly(max(missed["over_seconds"], 60))
    return missed | {"text": sentence.format(point=missed["point"].name, time=time)}


def _uncertain(flags: Flags, row: int) -> Row:
    standing, sentences = flags.standing, []
    if standing.skipped_stations[row]:
        sentences.append(gettext("The two stations before did not see them."))
    if sentences or standing.last_is_doubted[row]:
        doubt = gettext(
            "That time may be another runner's. Ask the station, then confirm or correct it."
        )
        return {"text": " ".join([*sentences, doubt]), "doubts_last_time": True}
    return {
        "text": gettext(
            "Unseen for over an hour, with no forecast. Distances on the course would give one."
        )
    }


def _slowing(flags: Flags, row: int) -> Row:
    last = flags.standing.last_point[row]
    before, point = flags.standing.snapshot.points[last - 1 : last + 1]
    sentence = gettext(
        "Took {time} from {before} to {point}, stops included. {usual} is usual at their pace."
    )
    time, usual = roughly(flags.legs.seconds[row]), roughly(flags.legs.usual_seconds[row])
    text = sentence.format(time=time, before=before.name, point=point.name, usual=usual)
    return {"text": text, "point": point}


def _video(flags: Flags, row: int) -> Row:
    sign = flags.signs[row]
    point = flags.standing.snapshot.points[flags.columns[sign.point_id]]
    return {"text": f"{point.name}: {sign.reason}", "point": point}


def _cutoff_at_risk(flags: Flags, row: int) -> Row:
    arrival = rows.arrival(flags.standing, row, flags.risk_point[row])
    if arrival["misses_cutoff"]:
        sentence = gettext("Expected at {point} {time} too late. Chance of missing it: {chance}.")
    else:
        sentence = gettext(
            "Expected at {point} with {time} to spare. Chance of missing it: {chance}."
        )
    time, chance = roughly(arrival["cutoff_gap_seconds"]), flags.risk_chances[row]
    text = sentence.format(point=arrival["point"].name, time=time, chance=as_percent(chance))
    return arrival | {"text": text}


def _drop_chance(flags: Flags, row: int) -> Row:
    sentence = gettext("Chance of not finishing, going by their times: {chance}.")
    return {"text": sentence.format(chance=as_percent(flags.drop_chances[row]))}


_DESCRIPTIONS = {
    Kind.NEEDS_HELP: _answer,
    Kind.UNACCOUNTED: _unaccounted,
    Kind.OVERDUE: _overdue,
    Kind.SEEN_AFTER_DROP: _seen_after_drop,
    Kind.PAST_CUTOFF: _missed_cutoff,
    Kind.OVERDUE_IN_DOUBT: _overdue,
    Kind.UNCERTAIN: _uncertain,
    Kind.ANSWERED: _answer,
    Kind.SLOWING: _slowing,
    Kind.VIDEO: _video,
    Kind.CHECK_ASKED: _check_asked,
    Kind.ARRIVED_LATE: _missed_cutoff,
    Kind.CUTOFF_AT_RISK: _cutoff_at_risk,
    Kind.DROP_CHANCE: _drop_chance,
}
