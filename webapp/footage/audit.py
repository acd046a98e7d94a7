"""The audit entries about who a clip or a passage is."""

from typing import NamedTuple

from webapp.audit.trail import About, Kind, is_by_a_person, record
from webapp.base.codes import Coded
from webapp.footage import codes
from webapp.footage.models import Clip
from webapp.races.models import Race, RecordingPoint


class Match(NamedTuple):
    """Who and where a clip or a passage is taken to be."""

    bib: str
    runner_id: int | None
    point_id: int | None

    @property
    def coded(self) -> Coded:
        point = RecordingPoint.objects.filter(pk=self.point_id or 0).first()
        if point is None:
            return codes.BIB(bib=self.bib) if self.bib else codes.NO_BIB()
        code = codes.BIB_AT_POINT if self.bib else codes.NO_BIB_AT_POINT
        return code(bib=self.bib, point=point.name)


def match_of(clip: Clip) -> Match:
    return Match(clip.bib, clip.runner_id, clip.point_id)


def record_match(race: Race, subject: Coded, old: Match, new: Match) -> None:
    """Only a person's word: the matcher revises its own with every split that arrives."""
    if old != new and is_by_a_person():
        about, formerly = About(new.runner_id, new.bib), About(old.runner_id, old.bib)
        record(
            race, Kind.MATCH, subject, old.coded, new.coded, about=about, formerly_about=formerly
        )
