"""Makes one line of a GPX file's tracks and segments."""

from itertools import pairwise

import numpy as np

from ml.errors import InputError
from ml.language import gettext
from ml.route.gpx import Drawing, Fixes
from ml.route.line import NEAR_KM, Line, along_km, apart_km
from ml.route.placing import is_about
from ml.timing.wording import is_start

# A watch that was paused or lost its signal leaves a gap, which is crossed in a straight line.
MOST_GAP_KM = 2.0
LEAST_KM, MOST_KM = 0.1, 10_000


def course_line(drawing: Drawing, race_km: float | None) -> Line:
    """Several tracks are the stages of one course, or an event's courses, told apart by length."""
    fixes = _chosen(drawing, race_km)
    if not LEAST_KM <= along_km(fixes)[-1] <= MOST_KM:
        sentence = gettext("The GPX track is shorter than 100 m, or longer than any race.")
        raise InputError(sentence)
    return Line.through(_from_the_start(fixes, drawing))


def _chosen(drawing: Drawing, race_km: float | None) -> Fixes:
    tracks = drawing.tracks
    whole = _joined([segment for track in tracks for segment in track.segments])
    if len(tracks) == 1:
        if whole is None:
            raise InputError(
                gettext(
                    "The pieces of the GPX track do not meet; join them into one line in your map "
                    "program."
                )
            )
        return whole
    alone = [_joined(track.segments) for track in tracks]
    starts = np.array([track.segments[0][0] for track in tracks])
    share_a_start = (apart_km(starts[1:], starts[0]) < NEAR_KM).any()
    options = [fixes for fixes in (whole, *alone) if fixes is not None]
    if race_km:
        options = [each for each in options if is_about(along_km(each)[-1], race_km)]
    if race_km and len(options) == 1:
        return options[0]
    if whole is not None and not share_a_start and (not race_km or not options):
        return whole
    raise InputError(
        gettext(
            "The GPX file has several tracks ({names}), and this race's length does not single one "
            "out; give the finish its distance, or export this race's track alone."
        ).format(names=", ".join(track.name or "?" for track in tracks[:5]))
    )


def _joined(segments: list[Fixes]) -> Fixes | None:
    """In the file's order if they meet so. Drawing programs may also shuffle and turn them."""
    if all(apart_km(one[-1], then[0]) <= NEAR_KM for one, then in pairwise(segments)):
        return np.concatenate(segments)
    chain, waiting = segments[:1], segments[1:]
    ends = np.array([(each[0], each[-1]) for each in waiting])
    while waiting:
        # By the end of the chain to join at, the piece, and the end of that piece.
        gaps_km = np.array([apart_km(ends, tip) for tip in (chain[-1][-1], chain[0][0])])
        is_at_front, number, is_last_end = np.unravel_index(gaps_km.argmin(), gaps_km.shape)
        if gaps_km.min() > MOST_GAP_KM:
            return None
        piece, ends = waiting.pop(number), np.delete(ends, number, axis=0)
        piece = piece if is_at_front == is_last_end else piece[::-1]
        chain.insert(0 if is_at_front else len(chain), piece)
    return np.concatenate(chain)


def _from_the_start(fixes: Fixes, drawing: Drawing) -> Fixes:
    """A loop may be drawn from anywhere on it. A waypoint called Start says where it begins."""
    starts = [waypoint[1:] for waypoint in drawing.waypoints if is_start(waypoint.name)]
    if len(starts) != 1 or apart_km(fixes[0], fixes[-1]) >= NEAR_KM:
        return fixes
    off_km = apart_km(fixes, starts[0])
    if off_km[0] < NEAR_KM or off_km.min() >= NEAR_KM:
        return fixes
    return np.concatenate([fixes[off_km.argmin() :], fixes[: off_km.argmin() + 1]])
