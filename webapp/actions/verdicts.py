"""Saying who a passage is, and what follows for its clip and its split."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from ml.errors import InputError
from webapp.actions.consequences import clip_joined_race, labels_changed, times_changed
from webapp.actions.footage import set_clock
from webapp.footage import codes
from webapp.footage.audit import match_of, record_match
from webapp.footage.models import LONGEST_RACE_SECONDS, Clip, Passage
from webapp.footage.names import NameReader
from webapp.footage.scans import match_again, set_camera_time
from webapp.footage.stretches import camera_starts, stretch_of
from webapp.footage.visits import Due, due_at
from webapp.races.models import Camera, Race, Runner, Sighting
from webapp.races.splits import lock_timing, reconcile

Verdict = Passage.Verdict
# An estimated clock moves this much as more runners are matched.
_DRIFT_SECONDS = 2


def label(passage: Passage, runner: Runner | None, point_id: int | None) -> None:
    """The clip outlives a change of runner, so that a correction repeats no video work."""
    clip = passage.clip
    wanted = (runner.pk, runner.bib, runner.race_id, point_id) if runner else None
    had = (clip.runner_id, clip.bib, clip.race_id, clip.point_id) if clip and clip.bib else None
    if wanted == had:
        return
    if clip and (clip.runner_id, clip.point_id) != (runner and runner.pk, point_id):
        _withdraw_split(passage)
    if clip:
        labels_changed(clip.race)
    else:
        clip = Clip(recording_id=passage.scan_id, track_id=passage.track_id)
    before = match_of(clip)
    is_new_to_race = runner is not None and clip.race_id != runner.race_id
    clip.runner, clip.bib, clip.point_id = runner, runner.bib if runner else "", point_id
    clip.race_id = runner.race_id if runner else clip.race_id
    clip.save()
    record_match(clip.race, codes.PASSAGE(id=passage.pk), before, match_of(clip))
    passage.clip = clip
    if is_new_to_race:
        clip_joined_race(clip)


def _withdraw_split(passage: Passage) -> None:
    sighting, passage.sighting = passage.sighting, None
    if sighting and sighting.runner:
        Sighting.objects.filter(pk=sighting.pk).update(standing=Sighting.Standing.REJECTED)
        reconcile(sighting.runner.race, [sighting.runner.pk])
        times_changed(sighting.runner.race)


def camera_of(passage: Passage) -> Camera:
    if camera := passage.scan.recording.camera:
        return camera
    raise InputError(gettext("Say where this recording was filmed first."))


def _decide(passage: Passage, verdict: str, user_id: int | None) -> None:
    passage.verdict, passage.decided_by_id = verdict, user_id
    passage.decided_at = timezone.now() if verdict else None
    passage.doubt = passage.doubt or gettext_noop("It was matched before")
    passage.save(update_fields=["verdict", "decided_by", "decided_at", "doubt", "clip", "sighting"])
    match_again(passage.scan.recording.camera)


def _lock(passage: Passage) -> None:
    """Matching may have given it a clip since it was read."""
    lock_timing(passage.scan.race)
    passage.refresh_from_db(fields=["clip", "sighting"])


@transaction.atomic
def confirm(passage: Passage, runner_id: int, point_id: int, user_id: int | None) -> Runner:
    _lock(passage)
    camera = camera_of(passage)
    visitors = Runner.objects.filter(race__points=point_id, race__points__place=camera.place_id)
    runner = visitors.filter(pk=runner_id).first()
    if runner is None:
        raise InputError(
            gettext("That runner does not pass {place}; choose another.").format(place=camera.place)
        )
    rivals = Passage.objects.filter(
        scan__recording__camera=camera, clip__runner=runner, clip__point=point_id
    )
    for rival in rivals.exclude(pk=passage.pk):
        if rival.verdict == Verdict.CONFIRMED:
            raise InputError(
                gettext("Another passage is confirmed as {runner}; change that one first.").format(
                    runner=runner
                )
            )
        reopen(rival)
    label(passage, runner, point_id)
    _decide(passage, Verdict.CONFIRMED, user_id)
    return runner


@transaction.atomic
def mark_not_a_runner(passage: Passage, user_id: int | None) -> None:
    _lock(passage)
    label(passage, None, None)
    if clip := passage.clip:
        passage.clip = None
        clip.delete()
    _decide(passage, Verdict.NOT_A_RUNNER, user_id)


@transaction.atomic
def reopen(passage: Passage) -> None:
    _lock(passage)
    label(passage, None, None)
    _decide(passage, Verdict.OPEN, None)


def visit_of_bib(passage: Passage, race: Race, typed: str) -> Due:
    """Of the bib's visits, the nearest in time; else this race's first that is not confirmed."""
    camera = camera_of(passage)
    everyone = due_at(camera, with_forecasts=False)
    bib = NameReader([], (due.visit.bib for due in everyone)).entered_bib(typed)
    if not typed or not bib:
        raise InputError(
            gettext("No runner who passes {place} has that bib; add them, or correct it.").format(
                place=camera.place
            )
        )
    own = [due for due in everyone if due.visit.bib == bib]
    if len(own) > 1:
        own = [due for due in due_at(camera) if due.visit.bib == bib]
    confirmed = Passage.objects.filter(scan__recording__camera=camera, verdict=Verdict.CONFIRMED)
    taken = set(confirmed.exclude(pk=passage.pk).values_list("clip__runner", "clip__point"))

    def remoteness(due: Due) -> tuple[bool, float, bool]:
        seconds = abs((passage.matched_seconds or math.nan) - due.visit.seconds)
        is_taken = (due.visit.runner, due.point_id) in taken
        return is_taken, math.inf if math.isnan(seconds) else seconds, due.race_id != race.pk

    return min(own, key=remoteness)


@transaction.atomic
def set_clock_from(passage: Passage) -> None:
    """Take the split of this passage's runner to be the instant at which they pass."""
    camera, clip, scan = camera_of(passage), passage.clip, passage.scan
    who = (clip.runner_id, clip.point_id) if clip else None
    dues = due_at(camera, with_forecasts=False)
    visit = next((due.visit for due in dues if (due.visit.runner, due.point_id) == who), None)
    if visit is None or not visit.is_split:
        raise InputError(
            gettext("That takes a runner with a split here; say who this is, or pick another.")
        )
    first_frame_seconds, offset_seconds = (
        visit.seconds - passage.seconds,
        camera.clock_offset_seconds,
    )
    if scan.camera_time is None:
        stamp = datetime.fromtimestamp(first_frame_seconds - offset_seconds, UTC)
        set_camera_time(scan, stamp, carry_on=False)
    else:
        offset_seconds = first_frame_seconds - camera_starts(stretch_of(scan))[scan.pk]
    set_clock(camera, offset_seconds)


@transaction.atomic
def take_as_splits(race: Race, offers: Iterable[Passage], user_id: int | None) -> int:
    """Where the mat missed a runner, the video's time becomes a sighting, and so their split."""
    offers = list(offers)
    if not all(map(has_checked_time, offers)):
        raise InputError(
            gettext(
                "The camera's clock is unchecked, so its times cannot be splits yet. Type the time"
                " of one runner whom it filmed, and set the clock from their passage."
            )
        )
    lock_timing(race)
    runner_ids = []
    for passage in offers:
        clip, camera, crt_seconds = passage.clip, camera_of(passage), video_crt_seconds(passage)
        if clip and clip.runner and crt_seconds is not None:
            start = clip.runner.start
            passage.sighting = clip.runner.sightings.create(
                place_id=camera.place_id,
                point_id=clip.point_id,
                bib=clip.bib,
                side=camera.side,
                source=Sighting.Source.VIDEO,
                clock_time=start and start + timedelta(seconds=crt_seconds),
                elapsed_seconds=None if start else crt_seconds,
                created_by_id=user_id,
            )
            passage.save(update_fields=["sighting"])
            runner_ids.append(clip.runner.pk)
    reconcile(race, runner_ids)
    times_changed(race)
    return len(runner_ids)


def renew_split(passage: Passage) -> None:
    """A split that was taken from the video follows a correction of the camera's clock or side."""
    taken = passage.sighting
    if not taken or not taken.runner or taken.standing == Sighting.Standing.REJECTED:
        return
    if not has_checked_time(passage):
        return
    before, now = taken.crt_seconds(taken.runner.start), video_crt_seconds(passage)
    has_moved = before is None or now is None or abs(before - now) > _DRIFT_SECONDS
    if has_moved or taken.side != camera_of(passage).side:
        _withdraw_split(passage)
        passage.save(update_fields=["sighting"])
        take_as_splits(taken.runner.race, [passage], taken.created_by_id)


def has_checked_time(passage: Passage) -> bool:
    """A file without a clock of its own gets its time from the splits, or has none."""
    setup = getattr(camera_of(passage), "setup", None)
    return passage.scan.camera_time is None or bool(setup and setup.clock)


def video_crt_seconds(passage: Passage) -> int | None:
    """By the camera's clock as matched. None if that, or the runner's start, is unknown."""
    runner, seconds = passage.clip and passage.clip.runner, passage.matched_seconds
    if not runner or seconds is None:
        return None
    crt_seconds = seconds - (
        runner.start.timestamp() if runner.start else runner.start_offset_seconds
    )
    return round(crt_seconds) if 0 <= crt_seconds < LONGEST_RACE_SECONDS else None
