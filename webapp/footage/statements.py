"""Which passage each statement is about, and what a camera's statements come to."""

from collections import defaultdict

import numpy as np
from django.db.models import F, QuerySet

from ml.tracking.trails import Trail, boxes_at, difference, later
from ml.video import FPS
from webapp.footage.models import Passage, Scan, Statement, Track
from webapp.footage.scans import race_scans
from webapp.footage.stretches import neighbour_starts
from webapp.races.models import Camera, Race, RecordingPoint, Runner

Kind = Statement.Kind
# A runner's id and a point's.
VisitIds = tuple[int, int]


def draft(
    kind: str, track: Track, trail: Trail, runner: Runner | None, point: RecordingPoint | None
) -> Statement:
    """Unsaved. It is anchored in the middle of the window, which always lies in this file."""
    seconds = (track.start_frame + len(track.box_array) // 2) / FPS
    box = boxes_at(trail, np.array([seconds]))[0].round(5).tolist()
    statement = Statement(kind=kind, recording_id=track.recording_id, seconds=seconds, box=box)
    if runner:
        statement.runner, statement.race_id, statement.bib = runner, runner.race_id, runner.bib
    if point:
        laps = point.race.points.filter(place=point.place_id)
        statement.point, statement.lap_index = point, list(laps).index(point)
    return statement


def anchor(scan: Scan) -> None:
    """Point this file's statements at their passages, which a neighbouring file may now hold."""
    if not (statements := list(scan.recording.statements.all())):
        return
    starts = {each.pk: seconds for each, seconds in neighbour_starts(scan).items()}
    passages = Passage.objects.filter(scan__in=list(starts)).select_related("track")
    trails = [
        (each.pk, later(each.trail, starts[each.scan_id]))
        for each in passages.defer("views", "colours").order_by("pk").iterator()
    ]
    first, last = np.reshape([trail[[0, -1], 0] for _, trail in trails], (-1, 2)).T
    for statement in statements:
        near = np.flatnonzero((first - 1 < statement.seconds) & (statement.seconds < last + 1))
        off_centre, own = abs((first + last) / 2 - statement.seconds), statement.passage_id
        # Of passages that fit equally well, it keeps the one that it has.
        fits = [
            (gap, off_centre[i], trails[i][0] != own, trails[i][0])
            for i in near
            if (gap := difference(statement.trail, trails[i][1])) is not None
        ]
        if (passage_id := min(fits)[-1] if fits else None) != statement.passage_id:
            Statement.objects.filter(pk=statement.pk).update(passage=passage_id)


class Said:
    """The statements about one camera's recordings or, without one, about those not yet placed."""

    def __init__(self, event_id: int, camera: Camera | None) -> None:
        own = Statement.objects.filter(recording__event=event_id, recording__camera=camera)
        live = own.exclude(recording__scan=None).annotate(runner_race_id=F("runner__race"))
        self.statements = list(live.select_related("sighting"))
        # For each race, its points at the camera's place.
        self.laps: dict[int, list[int]] = defaultdict(list)
        for point in RecordingPoint.objects.filter(place=camera.place_id if camera else 0):
            self.laps[point.race_id].append(point.pk)
        last = {s.passage_id: s for s in self.statements if s.kind in Statement.VERDICTS}
        # By passage, the verdict in force.
        self.verdicts = {pk: s for pk, s in last.items() if pk and s.kind != Kind.REOPENED}
        # The passage that each visit is confirmed for. Of two, the later word counts.
        in_order = sorted(self.verdicts.items(), key=lambda pair: pair[1].pk)
        self.holders = {visit: pk for pk, s in in_order if (visit := self.visit(s))}
        self.confirmed = {pk: visit for visit, pk in self.holders.items()}
        splits = [each for each in self.statements if each.kind == Kind.SPLIT]
        self.splits = {(each.passage_id, self.visit(each)) for each in splits}

    def visit(self, statement: Statement) -> VisitIds | None:
        """The same lap stands in for a point that is gone, or is of another race or place."""
        laps = self.laps[statement.runner_race_id]  # type: ignore[attr-defined]
        if statement.runner_id and statement.point_id in laps:
            return statement.runner_id, statement.point_id
        if statement.runner_id and statement.lap_index < len(laps):
            return statement.runner_id, laps[statement.lap_index]
        return None


def last_verdict(passage: Passage) -> Statement | None:
    return passage.statements.filter(kind__in=Statement.VERDICTS).last()


def race_statements(race: Race) -> QuerySet[Statement]:
    return Statement.objects.filter(recording__in=race_scans(race).values("pk"))


def waiting(race: Race) -> list[Statement]:
    """Those that do not apply now. Of several verdicts on one person, only the last is listed."""
    rows = race_statements(race).exclude(waits_for="").select_related("recording", "point")
    last = {
        (s.recording_id, s.seconds, *s.box, s.kind not in Statement.VERDICTS and s.pk): s
        for s in rows
    }
    return [each for each in last.values() if each.kind != Kind.REOPENED]
