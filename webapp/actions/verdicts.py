"""What a person says of a passage. Each word is a `Statement`, and undo withdraws one.

An action returns the statement that it made, or None if the passage was so already.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

from django.db.models import Q
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.core import Gone, Stale, Versions, event_action, fresh
from webapp.actions.rebuilding import apply_statements
from webapp.actions.times import suspend_video_time
from webapp.audit import codes as common
from webapp.audit import trail
from webapp.base.codes import in_words
from webapp.footage import clocks, codes
from webapp.footage.audit import Match, in_code, match_of, record_match
from webapp.footage.models import Passage, Statement
from webapp.footage.scans import match_again
from webapp.footage.statements import Said, VisitIds, draft, last_verdict
from webapp.races.models import Camera, Race, RecordingPoint, Runner

Kind, Verdict = Statement.Kind, Passage.Verdict


def camera_of(passage: Passage) -> Camera:
    if camera := passage.scan.recording.camera:
        return camera
    raise InputError(gettext("Say where this recording was filmed first."))


@contextmanager
def _deciding(passage: Passage) -> Iterator[Passage]:
    """Yields the passage as it stands. Its derived state and audit entry follow the block."""
    with event_action(passage.scan.recording.event_id):
        passage = fresh(passage)
        recording, before = passage.scan.recording, match_of(passage.clip, passage.verdict)
        race = passage.clip.race if passage.clip else passage.scan.race
        runner_ids = set(passage.statements.values_list("runner", flat=True))
        yield passage
        runner_ids.update(passage.statements.values_list("runner", flat=True))
        rivals = Statement.objects.filter(runner__in=runner_ids - {None}).values("passage")
        affected = (
            Q(pk=passage.pk)
            | Q(pk__in=rivals)
            | Q(clip__runner__in=runner_ids - {None})
            # The matcher is sure of these, but their runner was confirmed for another passage.
            | Q(verdict=Verdict.OPEN, doubt="", confidences__isnull=False)
        )
        if recording.camera:
            clocks.save_set_clock(recording.camera)
        apply_statements(recording.event_id, recording.camera, affected)
        match_again(recording.camera)
        after = fresh(passage)
        race = after.clip.race if after.clip else race
        subject = codes.PASSAGE(id=passage.pk)
        record_match(race, subject, before, match_of(after.clip, after.verdict))


def _say(
    passage: Passage,
    kind: str,
    user_id: int | None,
    runner: Runner | None = None,
    point: RecordingPoint | None = None,
) -> Statement:
    statement = draft(kind, passage.track, passage.trail, runner, point)
    statement.passage, statement.created_by_id = passage, user_id
    statement.save()
    return statement


def _require_unchanged(passage: Passage, based_on: int | None, wanted: Match) -> None:
    """`based_on` is the id of the passage's last verdict as the page showed it, or 0 for none."""
    last = last_verdict(passage)
    if based_on is not None and based_on != (last.pk if last else 0):
        theirs, yours = (
            in_words(match_of(passage.clip, passage.verdict).coded),
            in_words(wanted.coded),
        )
        sentence = gettext(
            "Someone changed this passage to “{theirs}” while your page was open, so “{yours}” was"
            " not saved. Answer again to replace theirs."
        )
        raise Stale(
            {"verdict": Versions(theirs, yours)}, sentence.format(theirs=theirs, yours=yours)
        )


def confirm(
    passage: Passage,
    runner_id: int,
    point_id: int,
    user_id: int | None,
    based_on: int | None = None,
) -> Statement | None:
    with _deciding(passage) as passage:
        camera = camera_of(passage)
        point = RecordingPoint.objects.filter(pk=point_id, place=camera.place_id).first()
        runner = point and point.race.runners.filter(pk=runner_id).first()
        if not runner:
            sentence = gettext("That runner does not pass {place}; choose another.")
            raise InputError(sentence.format(place=camera.place))
        holder = Said(camera.place.event_id, camera).holders.get((runner_id, point_id))
        if holder == passage.pk:
            return None
        _require_unchanged(passage, based_on, Match(runner.bib, runner_id, point_id))
        if holder:
            sentence = gettext("Another passage is confirmed as {runner}; change that one first.")
            raise InputError(sentence.format(runner=runner))
        return _say(passage, Kind.RUNNER, user_id, runner, point)


def mark_not_a_runner(
    passage: Passage, user_id: int | None, based_on: int | None = None
) -> Statement | None:
    with _deciding(passage) as passage:
        if passage.verdict != Verdict.NOT_A_RUNNER:
            _require_unchanged(passage, based_on, Match(verdict=Verdict.NOT_A_RUNNER))
            return _say(passage, Kind.NOT_A_RUNNER, user_id)
        return None


def reopen(
    passage: Passage, user_id: int | None = None, based_on: int | None = None
) -> Statement | None:
    """Leave the passage to the matcher again, whatever has been said of it."""
    with _deciding(passage) as passage:
        if passage.verdict in (Verdict.CONFIRMED, Verdict.NOT_A_RUNNER):
            _require_unchanged(passage, based_on, Match())
            return _say(passage, Kind.REOPENED, user_id)
        return None


def set_clock_from(
    passage: Passage,
    user_id: int | None = None,
    based_on: int | None = None,
    meant: VisitIds | None = None,
) -> Statement | None:
    """Take the split of this passage's runner to be the instant at which they pass.

    `meant` is whom the person had typed or marked, who may not be the passage's runner.
    """
    with _deciding(passage) as passage:
        camera, clip = camera_of(passage), passage.clip
        no_split = InputError(
            gettext("That takes a runner with a split here; say who this is, or pick another.")
        )
        if not (clip and clip.runner and clip.point):
            raise no_split
        if meant not in (None, (clip.runner_id, clip.point_id)):
            sentence = gettext(
                "This passage is matched to {runner}. To set the clock from someone else, accept"
                " their bib first."
            )
            raise InputError(sentence.format(runner=clip.runner))
        setting = Statement.objects.filter(kind=Kind.CLOCK, recording__camera=camera).last()
        if setting and setting == last_verdict(passage):
            return None
        _require_unchanged(passage, based_on, match_of(clip))
        statement = _say(passage, Kind.CLOCK, user_id, clip.runner, clip.point)
        if statement.pk in clocks.save_set_clock(camera).without_split:
            raise no_split
        subject, about = codes.CLOCK_OF(name=camera.name), match_of(statement).about
        trail.record(clip.race, trail.Kind.MATCH, subject, new=in_code(statement), about=about)
        return statement


def take_as_splits(race: Race, offers: Iterable[Passage], user_id: int | None) -> int:
    """Where the mat missed a runner, the video's time becomes a sighting, and so their split.

    `offers` is read under the lock, so pass the query of `comparison.without_split`.
    """
    with event_action(race.event_id):
        passages = list(offers)
        if not all(map(clocks.has_checked_time, passages)):
            raise InputError(
                gettext(
                    "The camera's clock is unchecked, so its times cannot be splits yet. Type the"
                    " time of one runner whom it filmed, and set the clock from their passage."
                )
            )
        taken = [
            _say(passage, Kind.SPLIT, user_id, clip.runner, clip.point)
            for passage in passages
            if (clip := passage.clip) and clocks.video_crt_seconds(passage, clip.runner) is not None
        ]
        for camera in {camera_of(passage) for passage in passages} if taken else ():
            apply_statements(race.event_id, camera)
            subject, new = codes.CAMERA(name=camera.name), codes.VIDEO_SPLITS(count=len(taken))
            trail.record(race, trail.Kind.SPLIT, subject, new=new)
        return len(taken)


def withdraw(statement: Statement) -> None:
    """Undo. Whatever was said of the passage before applies again. A repeat does nothing."""
    with event_action(statement.recording.event_id) as touched:
        for own in Statement.objects.filter(pk=statement.pk):
            if not own.recording.is_raw:
                # Its recording has been deleted, and the statement would come back with it.
                raise Gone
            with _deciding(own.passage) if own.passage else nullcontext():
                own.delete()
            if own.sighting:
                # Its split has to let go of it first. One that a person ruled on is kept.
                suspend_video_time(own.sighting)
                touched.settle()
                if not (own.sighting.ruling or own.sighting.is_confirmed):
                    own.sighting.delete()
            # Other withdrawals change the passage's match, which has an entry of its own.
            if own.kind in (Kind.CLOCK, Kind.SPLIT) or own.waits_for:
                race, subject = (
                    own.race or own.recording.scan.race,
                    codes.RECORDING(name=own.recording.name),
                )
                about = match_of(own).about
                trail.record(
                    race, trail.Kind.MATCH, subject, in_code(own), common.UNDONE(), about=about
                )
