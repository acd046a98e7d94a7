"""Deriving from the statements: who each passage is, its clip, the clock, and video splits."""

from datetime import timedelta
from operator import attrgetter

from django.db.models import Q

from ml.doubts import Doubt
from webapp.actions.core import event_action
from webapp.actions.live_times import follow_live_matches
from webapp.actions.times import set_video_time, suspend_video_time
from webapp.actions.touched import Touched
from webapp.footage import clocks
from webapp.footage.derived import follow_entries
from webapp.footage.identifying import Opinion, identify
from webapp.footage.models import CameraSetup, Clip, Passage, Scan, Statement
from webapp.footage.moving import embed_for_its_race
from webapp.footage.scans import place_scans, race_cameras, race_scans
from webapp.footage.statements import Said, VisitIds, anchor
from webapp.races.models import Camera, Race, Runner

Verdict, Kind, Wait = Passage.Verdict, Statement.Kind, Statement.Wait
_EVERY_PASSAGE = Q()
_NEARLY_SURE = (Doubt.WEAK.code, Doubt.CLOSE_CALL.code)
_reported = attrgetter("runner_id", "point_id", "side", "clock_time", "elapsed_seconds")


def rebuild_footage(race: Race) -> None:
    """All of a race's derived footage state, at once. No video is read.

    Actions and jobs do the same piece by piece, so once the jobs have run this changes nothing.
    """
    with event_action(race.event_id) as touched:
        place_scans(race)
        for scan in race_scans(race).select_related("recording"):
            anchor(scan)
        follow_entries(race)
        apply_statements(race.event_id, None)
        for camera in race_cameras(race):
            save_opinion(camera, identify(camera))
        touched.labels(race.pk)


def save_opinion(camera: Camera, opinion: Opinion) -> None:
    event_id = camera.place.event_id
    with event_action(event_id):
        clock = clocks.save_set_clock(camera)
        if clock != opinion.set_clock:
            # Whatever has changed the clock meanwhile has asked for the camera's job again.
            return
        if clock.offset_seconds is None:
            if found := opinion.estimate:
                clocks.save_clock(camera, CameraSetup.Clock.ESTIMATED, found.seconds, found.runners)
            else:
                clocks.save_clock(camera, CameraSetup.Clock.UNCHECKED)
        scans = Scan.objects.filter(recording__camera=camera)
        for pk, own_seconds in scans.values_list("pk", "start_seconds"):
            if (seconds := opinion.start_seconds.get(pk, own_seconds)) != own_seconds:
                scans.filter(pk=pk).update(start_seconds=seconds)
        stored = Passage.objects.filter(scan__in=scans).order_by()
        for pk, *own in stored.values_list("pk", "doubt", "candidates"):
            if (new := opinion.suggestions.get(pk)) and new != tuple(own):
                Passage.objects.filter(pk=pk).update(doubt=new[0], candidates=new[1])
        apply_statements(event_id, camera)


def apply_statements(event_id: int, camera: Camera | None, only: Q = _EVERY_PASSAGE) -> None:
    """A person's verdict counts first, and then the matcher's stored opinion, if that is sure."""
    with event_action(event_id) as touched:
        said = Said(event_id, camera)
        own = Passage.objects.filter(
            only, scan__recording__event=event_id, scan__recording__camera=camera
        )
        passages = own.select_related("clip").defer(*Passage.BULKY).order_by().in_bulk()
        scans = Scan.objects.select_related("recording__camera__setup").in_bulk(
            {passage.scan_id for passage in passages.values()}
        )
        for passage in passages.values():
            passage.scan = scans[passage.scan_id]
        visits = {pk: _visit(passage, said) for pk, passage in passages.items()}
        runners = Runner.objects.select_related("race", "wave").in_bulk(
            {visit[0] for visit in visits.values() if visit}
        )
        for pk, passage in passages.items():
            visit = visits[pk]
            runner = runners.get(visit[0]) if visit else None
            if not (visit and runner and visit[1] in said.laps[runner.race_id]):
                runner = visits[pk] = None
            _decide(touched, passage, said.verdicts.get(pk), runner, visit[1] if visit else None)
            if passage.clip and runner:
                passage.clip.runner = runner
        without_split = clocks.set_clock_of(camera, said).without_split if camera else set()
        for statement in said.statements:
            if statement.passage_id is None or statement.passage_id in passages:
                wait = _wait(statement, said, visits.get(statement.passage_id or 0))
                if not wait and statement.pk in without_split:
                    wait = Wait.SPLIT
                if statement.kind == Kind.SPLIT:
                    wait = _video_split(statement, passages.get(statement.passage_id), wait)
                if wait != statement.waits_for:
                    Statement.objects.filter(pk=statement.pk).update(waits_for=wait)
        if camera:
            follow_live_matches(camera)


def _visit(passage: Passage, said: Said) -> VisitIds | None:
    if passage.pk in said.verdicts:
        return said.confirmed.get(passage.pk)
    if not passage.candidates:
        return None
    runner_id, point_id, chance, _ = passage.candidates[0]
    visit = runner_id, point_id
    # Whoever took its time as a split has accepted the match, so mere doubt does not undo it.
    is_accepted = (passage.pk, visit) in said.splits and chance > 0.5
    # A live match's own split moves the forecasts a little, and must not make it come and go.
    if passage.scan.recording.is_live and passage.doubt in _NEARLY_SURE and passage.clip:
        is_accepted |= chance > 0.9 and visit == (passage.clip.runner_id, passage.clip.point_id)
    return visit if visit not in said.holders and (is_accepted or not passage.doubt) else None


def _decide(
    touched: Touched,
    passage: Passage,
    statement: Statement | None,
    runner: Runner | None,
    point_id: int | None,
) -> None:
    before = passage.verdict, passage.clip_id
    if statement is None:
        passage.verdict = Verdict.AUTOMATIC if runner else Verdict.OPEN
    else:
        is_nobody = statement.kind == Kind.NOT_A_RUNNER
        passage.verdict = Verdict.NOT_A_RUNNER if is_nobody else Verdict.CONFIRMED
    if passage.verdict == Verdict.NOT_A_RUNNER and passage.clip:
        touched.labels(passage.clip.race_id)
        passage.clip.delete()
        passage.clip = None
    elif runner or passage.clip:
        passage.clip = _labelled_clip(touched, passage, runner, point_id if runner else None)
    if before != (passage.verdict, passage.clip_id):
        passage.save(update_fields=["verdict", "clip"])


def _labelled_clip(
    touched: Touched, passage: Passage, runner: Runner | None, point_id: int | None
) -> Clip:
    """The clip outlives a change of runner, so that a correction repeats no video work."""
    clip = passage.clip or Clip(recording_id=passage.scan_id, track_id=passage.track_id)
    former_race_id = clip.race_id
    wanted = {
        "race_id": runner.race_id if runner else former_race_id,
        "runner_id": runner and runner.pk,
        "bib": runner.bib if runner else "",
        "point_id": point_id,
        # The recording's name says nothing of one passage.
        "bib_is_typed": True,
        "point_is_chosen": True,
    }
    if any(getattr(clip, name) != value for name, value in wanted.items()):
        for name, value in wanted.items():
            setattr(clip, name, value)
        clip.save()
        touched.labels(former_race_id or clip.race_id)
        touched.labels(clip.race_id)
        if clip.race_id != former_race_id:
            embed_for_its_race(clip)
    return clip


def _wait(statement: Statement, said: Said, current: VisitIds | None) -> str:
    """`current` is who the statement's passage is now."""
    if statement.passage_id is None:
        return Wait.PASSAGE
    is_in_force = said.verdicts.get(statement.passage_id) is statement
    is_replaced = statement.kind == Kind.RUNNER and not is_in_force
    if is_replaced or statement.kind in (Kind.NOT_A_RUNNER, Kind.REOPENED):
        return Wait.NOTHING
    if (visit := said.visit(statement)) is None:
        return Wait.RUNNER
    if visit == current and (statement.kind == Kind.SPLIT or visit in said.holders):
        return Wait.NOTHING
    return Wait.RIVAL if is_in_force else Wait.MATCH


def _video_split(statement: Statement, passage: Passage | None, wait: str) -> str:
    """Brings its sighting up to date, and returns what it waits for."""
    sighting = statement.sighting
    if not wait and passage and (clip := passage.clip) and (runner := clip.runner):
        camera, seconds = passage.scan.recording.camera, clocks.video_crt_seconds(passage, runner)
        if camera and clip.point_id and seconds is not None and clocks.has_checked_time(passage):
            clock_time = runner.start and runner.start + timedelta(seconds=seconds)
            elapsed_seconds = None if clock_time else seconds
            wanted = runner.pk, clip.point_id, camera.side, clock_time, elapsed_seconds
            if not sighting or sighting.is_suspended or _reported(sighting) != wanted:
                sighting = set_video_time(
                    sighting,
                    runner,
                    clip.point_id,
                    camera.side,
                    clock_time=clock_time,
                    elapsed_seconds=elapsed_seconds,
                    user_id=statement.created_by_id,
                )
                Statement.objects.filter(pk=statement.pk).update(sighting=sighting)
            return Wait.NOTHING
    if sighting and not sighting.is_suspended:
        suspend_video_time(sighting)
    return wait or Wait.CLOCK
