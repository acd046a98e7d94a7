"""The audit entries about clips, passages and deleted footage."""

from typing import NamedTuple

from webapp.audit.codes import DELETED
from webapp.audit.trail import About, Kind, record
from webapp.base.codes import Coded
from webapp.footage import codes
from webapp.footage.models import Clip, Deletion, Passage, Statement
from webapp.races.models import Race, RecordingPoint


class Match(NamedTuple):
    """Who and where a clip or a passage is taken to be."""

    bib: str = ""
    runner_id: int | None = None
    point_id: int | None = None
    verdict: str = ""

    @property
    def about(self) -> About:
        return About(self.runner_id, self.bib)

    @property
    def coded(self) -> Coded:
        if self.verdict == Passage.Verdict.NOT_A_RUNNER:
            return codes.NOT_A_RUNNER()
        point = RecordingPoint.objects.filter(pk=self.point_id or 0).first()
        if point is None:
            return codes.BIB(bib=self.bib) if self.bib else codes.NO_BIB()
        code = codes.BIB_AT_POINT if self.bib else codes.NO_BIB_AT_POINT
        visit = code(bib=self.bib, point=point.name)
        return codes.AUTOMATIC(visit=visit) if self.verdict == Passage.Verdict.AUTOMATIC else visit


def match_of(row: Clip | Statement | None, verdict: str = "") -> Match:
    return Match(row.bib, row.runner_id, row.point_id, verdict) if row else Match(verdict=verdict)


def in_code(statement: Statement) -> Coded:
    if statement.kind == Statement.Kind.NOT_A_RUNNER:
        return codes.NOT_A_RUNNER()
    visit = match_of(statement).coded
    if statement.kind == Statement.Kind.CLOCK:
        return codes.SETS_THE_CLOCK(visit=visit)
    return codes.VIDEO_SPLIT(visit=visit) if statement.kind == Statement.Kind.SPLIT else visit


def record_match(race: Race, subject: Coded, old: Match, new: Match) -> None:
    if old != new:
        whom = {"about": new.about, "formerly_about": old.about}
        record(race, Kind.MATCH, subject, old.coded, new.coded, **whom)


def record_deletion(deletion: Deletion, outcome: Coded) -> None:
    """A clip's file name is left out: it may hold a bib, which an erasure could not find."""
    name, about = deletion.recording.name, About(deletion.runner_id, deletion.bib)
    subject = codes.RECORDING(name=name) if deletion.is_raw else codes.DELETED_CLIP()
    record(deletion.race, Kind.DELETION, subject, DELETED(), outcome, about=about)
