"""Erasing a runner, and all that was made from them."""

from functools import reduce
from operator import or_

import numpy as np
from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from ml.doubts import Doubt
from ml.errors import InputError
from webapp.actions.cameras import clocks_kept
from webapp.actions.core import event_action, fresh
from webapp.actions.models import delete_models
from webapp.actions.publishing import drop_cached_pages
from webapp.actions.stations import apply_inbox
from webapp.actions.studies import redo_studies
from webapp.analysis.codes import PIN_LOST_TO_ERASURE
from webapp.audit.trail import About, Kind, forget, record
from webapp.feeds.reads import erase_reads
from webapp.footage import codes, erased
from webapp.footage.erased import StillShown
from webapp.footage.models import (
    Clip,
    Deletion,
    Erasure,
    Passage,
    Recording,
    Scan,
    Statement,
    Track,
)
from webapp.footage.removal import delete_captioned_videos, delete_tracks, delete_unused
from webapp.footage.scans import find_again, match_again
from webapp.footage.statements import last_verdict
from webapp.keys.models import Replay
from webapp.races.models import Race, Runner, Sighting, TimingImport
from webapp.stations.drops import drops_of
from webapp.storage.sqlite_log import overwrite_after_commit
from webapp.webhooks.models import Delivery, Topic


def own_clips(runner: Runner) -> QuerySet[Clip]:
    """With those that stayed behind under their old bib when they moved to another race."""
    return Clip.objects.filter(_theirs_or_a_copy(runner))


def _theirs_or_a_copy(runner: Runner) -> Q:
    """Their video may have been sent to another race too, where it is nobody's."""
    theirs = _theirs_or_waiting(runner)
    recording_ids = {
        *Clip.objects.filter(theirs, passage=None).values_list("recording", flat=True),
        *Deletion.objects.filter(theirs).values_list("recording", flat=True),
    }
    return theirs | Q(recording__in=recording_ids, runner=None, bib_is_typed=False)


def _is_theirs(runner: Runner, runner_id: int | None, bib: str) -> bool:
    """Their bib counts too, unless the likelier runner wears the same one in another race."""
    if runner_id == runner.pk or not bib or bib.upper() != runner.bib.upper():
        return runner_id == runner.pk
    return not Runner.objects.filter(pk=runner_id or 0, bib__iexact=bib).exists()


def _passages(runner: Runner) -> list[Passage]:
    """With those that are not named, and that are more likely theirs than not."""
    passages = Passage.objects.filter(scan__recording__event=runner.race.event_id)
    unnamed = passages.filter(verdict__in=(Passage.Verdict.OPEN, Passage.Verdict.NOT_A_RUNNER))
    likely = [
        each.pk
        for each in unnamed.select_related("clip").defer(*Passage.BULKY)
        if _is_theirs(runner, *erased.likely_runner(each))
    ]
    named = passages.filter(statements__in=Statement.objects.filter(_theirs_or_waiting(runner)))
    likely += [
        each.pk
        for each in named
        if (last := last_verdict(each)) and _is_theirs(runner, last.runner_id, last.bib)
    ]
    theirs = passages.filter(Q(clip__in=own_clips(runner)) | Q(pk__in=likely))
    return list(theirs.select_related("scan__recording", "track"))


def _deleted_appearances(runner: Runner) -> list[tuple[Deletion, erased.Appearance]]:
    deletions = Deletion.objects.filter(race__event=runner.race.event_id)
    return [
        (deletion, each)
        for deletion in deletions.select_related("recording")
        for each in deletion.appearances
        if _is_theirs(runner, each["runner"], each["bib"])
    ]


def _shared_uploads(runner: Runner) -> QuerySet[Recording]:
    """Their uploaded videos that are another race's clip as well."""
    clips = own_clips(runner)
    others = Clip.objects.filter(recording__in=clips.values("recording"), recording__scan=None)
    return Recording.objects.filter(pk__in=others.exclude(pk__in=clips).values("recording"))


def still_shown(runner: Runner) -> list[StillShown]:
    """What erasing them would leave."""
    return [
        *(
            StillShown(each.scan.recording, each.seconds, erased.is_named(each))
            for each in _passages(runner)
        ),
        *(
            StillShown(deletion.recording, each["seconds"], each["is_certain"])
            for deletion, each in _deleted_appearances(runner)
        ),
        *(StillShown(recording, None) for recording in _shared_uploads(runner).exclude(file="")),
    ]


def erase_runner(runner: Runner) -> list[StillShown]:
    with event_action(runner.race.event_id) as touched:
        # Entries that wait in the stations' inbox have to be erased too.
        apply_inbox(runner.race.event_id)
        runner = fresh(runner)
        race = runner.race
        remaining, filmed_in = still_shown(runner), races_that_filmed(runner)
        _erase_from_raw_recordings(runner)
        _erase_uploads(runner)
        _erase_from_imports(runner)
        erase_reads(runner)
        delete_captioned_videos(race.event_id)
        forget(race.pk, About(runner.pk, runner.bib))
        _erase_from_messages(runner, filmed_in)
        if runner.bib:
            unowned = Sighting.objects.filter(runner=None, place__in=race.points.values("place"))
            unowned.filter(Q(bib=runner.bib) | Q(lookup_bib=runner.bib)).delete()
            drops_of(race).filter(runner=None, bib=runner.bib).delete()
        runner.drop_reports.all().delete()
        entered = [race.pk, *(race_id for race_id, _ in runner.former_entries or [])]
        Race.objects.filter(pk__in=entered).update(has_erased_runner=True)
        runner.delete()
        for each in filmed_in:
            _learn_again(each)
        for each in {race, *filmed_in}:
            drop_cached_pages(each)
        touched.entries(race.pk)
        record(race, Kind.DELETION, codes.A_RUNNER(), new=codes.ERASED())
        overwrite_after_commit()
        return remaining


def erase_passage(race: Race, passage: Passage) -> None:
    """For an erased runner who turns up in other footage, where nothing can know them."""
    with event_action(race.event_id):
        passage = fresh(passage)
        if (clip := passage.clip) and clip.runner:
            sentence = gettext("This passage is matched to {runner}; change that first.")
            raise InputError(sentence.format(runner=clip.runner))
        # Whoever asks for this has looked, so it is no longer just likely to be them.
        passage.verdict = Passage.Verdict.CONFIRMED
        _erase_passages([passage])
        if clip:
            _learn_again(clip.race)
        match_again(passage.scan.recording.camera)
        record(race, Kind.DELETION, codes.PASSAGE(id=passage.pk), new=codes.ERASED())
        overwrite_after_commit()


def _learn_again(race: Race) -> None:
    """A model may hold its training clips' embeddings, so every version goes."""
    with event_action(race.event_id) as touched:
        delete_models(race, PIN_LOST_TO_ERASURE)
        redo_studies(race)
        touched.labels(race.pk)


def races_that_filmed(runner: Runner) -> list[Race]:
    """Clips move with a runner, but the race that they left has trained on them by then."""
    race_ids = set(own_clips(runner).values_list("race", flat=True))
    race_ids.update(Deletion.objects.filter(runner=runner).values_list("race", flat=True))
    race_ids.update(each.race_id for each, _ in _deleted_appearances(runner))
    if race_ids:
        race_ids.update(race_id for race_id, _ in runner.former_entries or [])
    return list(Race.objects.filter(pk__in=race_ids))


def _erase_from_raw_recordings(runner: Runner) -> None:
    """Each place where they are seen is noted, so that they are never found or shown again."""
    passages = _passages(runner)
    statements = Statement.objects.filter(recording__event=runner.race.event_id)
    theirs = statements.filter(_theirs_or_waiting(runner))
    for each in theirs.filter(passage=None, kind__in=Statement.VERDICTS):
        same_person = statements.filter(recording=each.recording_id, seconds=each.seconds)
        if each == same_person.filter(box=each.box, kind__in=Statement.VERDICTS).last():
            erased.hide(each.recording, each.trail, each.seconds, is_certain=True)
            # Finding their passage again shows all of their way through the picture.
            find_again(list(Scan.objects.filter(pk=each.recording_id)))
    with clocks_kept(theirs):
        theirs.delete()
        _erase_passages(passages)
    for deletion, own in _deleted_appearances(runner):
        erased.hide(deletion.recording, np.array(own["trail"]), own["seconds"], own["is_certain"])
        deletion.appearances.remove(own)
        deletion.save(update_fields=["appearances"])
    _erase_from_evidence(runner)


def _erase_passages(passages: list[Passage]) -> None:
    seen = [(p.scan, p.trail, p.seconds, erased.is_named(p)) for p in passages]
    Statement.objects.filter(passage__in=passages).delete()
    delete_tracks(Track.objects.filter(pk__in=[each.track_id for each in passages]))
    for scan, trail, seconds, is_certain in seen:
        erased.hide_in_stretch(scan, trail, seconds, is_certain)
    find_again([each.scan for each in passages if not len(each.whole_trail)])


def _theirs_or_waiting(runner: Runner) -> Q:
    """For rows that hold a runner, and a race and a bib by which to wait for one."""
    entries = [[runner.race_id, runner.bib], *(runner.former_entries or [])]
    waiting = (Q(runner=None, race=race_id, bib=bib) for race_id, bib in entries if bib)
    return reduce(or_, waiting, Q(runner=runner))


def _erase_from_evidence(runner: Runner) -> None:
    """Another passage may have them among its candidates, or their bib among its readings."""
    others = Passage.objects.filter(scan__recording__event=runner.race.event_id).order_by()
    wearers = Runner.objects.filter(race__event=runner.race.event_id, bib=runner.bib)
    bib = runner.bib.upper() if wearers.count() == 1 else None
    for pk, candidates, read in others.values_list("pk", "candidates", "confidences"):
        if (kept := [row for row in candidates if row[0] != runner.pk]) != candidates:
            others.filter(pk=pk).update(candidates=kept)
            if candidates[0][0] == runner.pk:
                others.filter(pk=pk).update(doubt=Doubt.WEAK.code)
        if read and bib in read:
            others.filter(pk=pk).update(confidences={k: v for k, v in read.items() if k != bib})


def _erase_uploads(runner: Runner) -> None:
    """A file that was theirs alone goes, and is refused if it comes again."""
    event_id = runner.race.event_id
    clips, deletions = own_clips(runner), Deletion.objects.filter(_theirs_or_a_copy(runner))
    rows: list[Clip | Deletion] = [*clips, *deletions]
    recordings = {row.recording for row in rows}
    tracks = [(row.recording, row.track) for row in rows if row.track]
    clips.delete()
    deletions.delete()
    delete_tracks(Track.objects.filter(pk__in=[track.pk for _, track in tracks], clips=None))
    delete_unused(recording.pk for recording in recordings)
    left = Recording.objects.in_bulk([recording.pk for recording in recordings])
    for recording, track in tracks:
        if recording.pk in left:
            erased.hide(recording, track.trail, None, is_certain=True)
    for recording in recordings:
        if recording.pk not in left and recording.size_bytes:
            Erasure.objects.create(event_id=event_id, sha256=recording.sha256)


def _erase_from_imports(runner: Runner) -> None:
    """An import keeps each name and bib that it replaced, so that it can be undone.

    Those of deleted runners go too, since one may be this runner under an earlier id.
    """
    entered = Runner.objects.filter(race__event=runner.race.event_id).exclude(pk=runner.pk)
    others = set(entered.order_by().values_list("pk", flat=True))
    imports = TimingImport.objects.filter(race__event=runner.race.event_id)
    for pk, journal in imports.values_list("pk", "journal"):
        edits = journal.get("edits", [])
        kept = [edit for edit in edits if edit[0] != "Runner" or edit[1] in others]
        if kept != edits:
            imports.filter(pk=pk).update(journal=journal | {"edits": kept})


def _erase_from_messages(runner: Runner, filmed_in: list[Race]) -> None:
    """The API's kept answers are only emptied, so a repeated write still does nothing."""
    Replay.objects.filter(race__event=runner.race.event_id).update(body=None)
    Delivery.objects.filter(subject__startswith=f"overdue/{runner.pk}/").delete()
    Delivery.objects.filter(race__in=filmed_in, topic=Topic.PREDICTION_CREATED).delete()
