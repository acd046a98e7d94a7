"""The reasons for looking at a runner, worked out for a whole race at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy

from ml.forecast.race import Floats, Ints, Mask
from webapp.analysis.watching import Sign
from webapp.board.forecasts import cutoff_chances, drop_chances
from webapp.board.slowing import latest_legs
from webapp.board.standing import NOWHERE, Standing, at_points
from webapp.stations.checks import open_checks
from webapp.stations.models import Note

# Late in a large race hundreds are likely to drop or to miss a cut-off, and nobody can look at all.
MOST_OF_A_MILD_KIND = 5
LIKELY = 0.5
# A sign from video is old news once the runner has passed this many more points.
_POINTS_THAT_A_SIGN_LASTS = 2
_ANSWER_LASTS_SECONDS = 3600


class Kind(TextChoices):
    """The most urgent first."""

    NEEDS_HELP = "needs_help", gettext_lazy("Needs help")
    UNACCOUNTED = "unaccounted", gettext_lazy("Unaccounted for")
    OVERDUE = "overdue", gettext_lazy("Overdue")
    SEEN_AFTER_DROP = "seen_after_drop", gettext_lazy("Seen after their drop")
    PAST_CUTOFF = "past_cutoff", gettext_lazy("Past the cut-off")
    OVERDUE_IN_DOUBT = "overdue_in_doubt", gettext_lazy("Overdue, or not recorded")
    UNCERTAIN = "uncertain", gettext_lazy("Whereabouts uncertain")
    ANSWERED = "answered", gettext_lazy("The station's answer")
    SLOWING = "slowing", gettext_lazy("Slowed sharply")
    VIDEO = "video", gettext_lazy("Sign from video")
    CHECK_ASKED = "check_asked", gettext_lazy("Check asked for")
    ARRIVED_LATE = "arrived_late", gettext_lazy("Arrived after a cut-off")
    CUTOFF_AT_RISK = "cutoff_at_risk", gettext_lazy("Cut-off at risk")
    DROP_CHANCE = "drop_chance", gettext_lazy("Likely to drop")


KINDS = list(Kind)
# These are about where a runner is, or that they need someone. The others are about how it goes.
URGENT = KINDS[: KINDS.index(Kind.UNCERTAIN) + 1]


@dataclass(frozen=True)
class Flag:
    """One kind of reason, with a value for each runner."""

    has: Mask
    is_listed: Mask  # it is enough to put them on the list
    order: Floats  # the lowest first; comparable between the races of an event
    # Tells one occasion from the next. It holds no id, since an archive's import changes those.
    occasion: Floats
    measure: Floats  # how bad it is


class Flags:
    """`notes` are those known at the standing's instant, oldest first.

    A plain note only keeps its runner in view, so their id among `noted_ids` can stand for it.
    """

    def __init__(
        self,
        standing: Standing,
        notes: Iterable[Note],
        signs: Iterable[Sign],
        timestamp: float,
        noted_ids: Sequence[int] = (),
    ) -> None:
        self.standing, self.timestamp = standing, timestamp
        snapshot = standing.snapshot
        self.notes: dict[int, list[Note]] = defaultdict(list)
        for note in notes:
            if (row := snapshot.row_of(note.runner_id)) is not None:
                self.notes[row].append(note)
        self._is_noted = np.isin(snapshot.runner_ids, noted_ids)
        self._is_noted[list(self.notes)] = True
        self.columns = {point.pk: column for column, point in enumerate(snapshot.points)}
        found = ((snapshot.row_of(sign.runner_id), sign) for sign in signs)
        self.signs = {
            row: sign
            for row, sign in found
            if row is not None and self.is_known(row, sign.point_id) and standing.on_course[row]
            if not (sign.ended_point_id and self.is_known(row, sign.ended_point_id))
        }
        self._last_arrival = self._arrival_seconds(standing.last_point)
        self.legs, self.drop_chances = latest_legs(standing), drop_chances(standing)
        self.risk_point, self.is_likely_late = standing.cutoff_risks
        everyone = np.arange(len(self.risk_point))
        self.risk_chances = cutoff_chances(standing, everyone, self.risk_point)
        self.by_kind = self._whereabouts() | self._reported()
        for kind, flag in (self._progress() | self._outlook()).items():
            self.by_kind[kind] = self._worst_few(flag)

    def is_known(self, row: int, point_id: int) -> bool:
        """A replay knows no clip from a point that the runner had yet to reach."""
        column, standing = self.columns.get(point_id), self.standing
        return column is not None and (standing.is_live or column <= standing.last_point[row])

    @cached_property
    def answers(self) -> dict[int, Note]:
        """The latest of each runner's. That one station has not seen them calls off no alarm."""
        latest: dict[int, Note] = {}
        for row, notes in self.notes.items():
            for note in (each for each in notes if each.kind == Note.Kind.ANSWER):
                needs_help = row in latest and latest[row].answer == Note.Answer.NEEDS_HELP
                if not (needs_help and note.answer == Note.Answer.NOT_SEEN):
                    latest[row] = note
        return latest

    @cached_property
    def checks(self) -> dict[int, list[Note]]:
        may_be_at = self.standing.may_still_be_at
        return {
            row: [check for check in open_checks(notes) if may_be_at(row, check.place_id or 0)]
            for row, notes in self.notes.items()
        }

    def token(self, kind: Kind, row: int) -> str:
        """What an acknowledgement stores of a reason that was shown."""
        flag = self.by_kind[kind]
        return f"{kind}:{flag.occasion[row]:.0f}:{flag.measure[row]:.0f}"

    def acknowledgement(self, row: int, kinds: Iterable[Kind]) -> Note | None:
        """The latest, if all these reasons have been acknowledged and none is worse since."""
        said = [each for each in self.notes.get(row, ()) if each.kind == Note.Kind.ACKNOWLEDGEMENT]
        tokens = [token for each in said for token in each.tokens]
        is_covered = bool(said) and all(
            kind == Kind.CHECK_ASKED or any(_covers(old, self.token(kind, row)) for old in tokens)
            for kind in kinds
        )
        return said[-1] if is_covered else None

    def _flag(
        self,
        has: Mask,
        order: Floats,
        *,
        occasion: Floats | Ints | float | None = None,
        measure: Floats | Ints | float = 0,
        only: Mask | None = None,
    ) -> Flag:
        """By default each arrival at a point begins a new occasion."""
        occasion = self._last_arrival if occasion is None else occasion
        zeros, is_listed = np.zeros(len(has)), has if only is None else has & only
        occasions, measures = (np.nan_to_num(zeros + each) for each in (occasion, measure))
        return Flag(has, is_listed, order, occasions, measures)

    def _arrival_seconds(self, columns: Ints) -> Floats:
        offsets = self.standing.snapshot.arrays.start_offset_seconds
        return at_points(self.standing.reached, columns) - offsets

    def _by_row(self, values: dict[int, float]) -> Floats:
        spread = np.full(len(self.standing.states), np.nan)
        spread[list(values)] = list(values.values())
        return spread

    def _whereabouts(self) -> dict[Kind, Flag]:
        standing = self.standing
        # Most of those who were never seen never started, so they come last.
        never_seen = standing.last_point == NOWHERE
        longest_unseen = np.where(never_seen, np.inf, standing.last_seen - standing.now)
        closed_count = (standing.awaited & ~np.isnan(standing.closed_at)).sum(axis=1)
        in_doubt = standing.may_have_passed | never_seen
        minutes = standing.overdue_seconds / 60
        longest_overdue = np.where(never_seen, np.inf, -minutes)
        is_doubted = standing.last_is_doubted | standing.skipped_stations
        is_doubted &= ~standing.dropped & ~standing.overdue
        return {
            Kind.UNACCOUNTED: self._flag(closed_count > 0, longest_unseen, measure=closed_count),
            Kind.OVERDUE: self._flag(
                standing.overdue & ~in_doubt, longest_overdue, measure=minutes
            ),
            Kind.SEEN_AFTER_DROP: self._flag(standing.seen_after_drop, longest_unseen),
            Kind.PAST_CUTOFF: self._flag(standing.closed_point != NOWHERE, longest_unseen),
            Kind.OVERDUE_IN_DOUBT: self._flag(
                standing.overdue & in_doubt, longest_overdue, measure=minutes
            ),
            Kind.UNCERTAIN: self._flag(
                is_doubted | standing.unforecast, np.where(is_doubted, longest_unseen, np.inf)
            ),
        }

    def _reported(self) -> dict[Kind, Flag]:
        """What stations have said, and have been asked."""
        answered = self._by_row({row: each.at.timestamp() for row, each in self.answers.items()})
        needs_help = self._by_row(
            {row: each.answer == Note.Answer.NEEDS_HELP for row, each in self.answers.items()}
        )
        is_recent = answered > self.timestamp - _ANSWER_LASTS_SECONDS
        is_news = is_recent & (needs_help == 0) & ~(self.standing.finished | self.standing.dropped)
        asked = self._by_row(
            {row: own[0].at.timestamp() for row, own in self.checks.items() if own}
        )
        return {
            Kind.NEEDS_HELP: self._flag(needs_help == 1, answered, occasion=answered),
            Kind.ANSWERED: self._flag(is_news, -answered, occasion=answered),
            Kind.CHECK_ASKED: self._flag(~np.isnan(asked), asked),
        }

    def _progress(self) -> dict[Kind, Flag]:
        filmed = self._by_row({row: self.columns[s.point_id] for row, s in self.signs.items()})
        points_since = self.standing.last_point - filmed
        return {
            Kind.SLOWING: self._flag(
                self.legs.is_sharply_slower, self.legs.usual_seconds / self.legs.seconds
            ),
            Kind.VIDEO: self._flag(
                ~np.isnan(filmed),
                points_since,
                occasion=filmed,
                only=points_since < _POINTS_THAT_A_SIGN_LASTS,
            ),
        }

    def _outlook(self) -> dict[Kind, Flag]:
        standing, cutoffs = self.standing, self.standing.snapshot.cutoff_seconds_after_gun
        late_at = np.where(standing.closed_point == NOWHERE, standing.missed_cutoff_point, NOWHERE)
        latest_late = standing.now - at_points(standing.reached, late_at)
        is_late_here = (late_at != NOWHERE) & (late_at == standing.last_point) & standing.on_course
        risk = self.risk_chances
        # The cut-off that comes soonest, and there the likeliest. Likely misses precede the rest.
        soonest = at_points(cutoffs, self.risk_point) - standing.now - risk
        soonest += np.where(self.is_likely_late, 0, np.nanmax(np.abs(cutoffs), initial=0) * 2)
        drop = self.drop_chances
        may_drop = (drop >= LIKELY) & (standing.last_point != NOWHERE)
        return {
            Kind.ARRIVED_LATE: self._flag(
                late_at != NOWHERE,
                latest_late,
                occasion=self._arrival_seconds(late_at),
                only=is_late_here,
            ),
            Kind.CUTOFF_AT_RISK: self._flag(
                self.risk_point != NOWHERE,
                soonest,
                occasion=0,
                measure=100 * risk,
                only=self.is_likely_late,
            ),
            Kind.DROP_CHANCE: self._flag(may_drop, -drop, occasion=0, measure=100 * drop),
        }

    def _worst_few(self, flag: Flag) -> Flag:
        """It adds only a few to the list. For those who are followed already, it always counts."""
        is_kept = np.any([each.is_listed for each in self.by_kind.values()], axis=0)
        others = np.flatnonzero(flag.is_listed & ~is_kept)
        is_kept[others[np.argsort(flag.order[others], kind="stable")[:MOST_OF_A_MILD_KIND]]] = True
        return replace(flag, is_listed=flag.is_listed & (is_kept | self._is_noted))


def _twice_as_long(minutes: int) -> int:
    return max(2 * minutes, minutes + 60)


# From the measure that was acknowledged, to the least that counts as worse. Otherwise, any more.
_WORSE: dict[str, Callable[[int], int]] = {
    Kind.OVERDUE: _twice_as_long,
    Kind.OVERDUE_IN_DOUBT: _twice_as_long,
    Kind.CUTOFF_AT_RISK: lambda percent: percent + 20,
    Kind.DROP_CHANCE: lambda percent: percent + 20,
}


def _covers(acknowledged: str, current: str) -> bool:
    (seen, _, seen_measure), (now, _, measure) = (
        t.rpartition(":") for t in (acknowledged, current)
    )
    # A station's falling silent makes an alarm less sure, and so no worse.
    in_doubt = seen.replace(f"{Kind.OVERDUE}:", f"{Kind.OVERDUE_IN_DOUBT}:")
    if now not in (seen, in_doubt) or not seen_measure.isdecimal() or len(seen_measure) > 12:
        return False
    worse = _WORSE.get(now.partition(":")[0], lambda count: count + 1)
    return int(measure) < worse(int(seen_measure))
