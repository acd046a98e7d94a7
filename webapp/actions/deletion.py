"""Deleting clips and raw recordings. For some days an owner can restore them."""

from contextlib import suppress
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.core import Gone, event_action, fresh
from webapp.actions.footage import uploaded_clip
from webapp.audit import codes as common
from webapp.audit.trail import Kind, record
from webapp.base.codes import Coded
from webapp.footage import codes, deleted, erased, scans
from webapp.footage.audit import match_of, record_deletion
from webapp.footage.models import DELETED_KEPT_FOR, Clip, Deletion, Recording, Scan
from webapp.footage.removal import delete_unused
from webapp.races.models import Race


def delete_clip(clip: Clip) -> None:
    with event_action(clip.race.event_id) as touched:
        clip = uploaded_clip(clip)
        was, subject = match_of(clip), codes.CLIP(id=clip.pk)
        record(clip.race, Kind.DELETION, subject, was.coded, common.DELETED(), about=was.about)
        deleted.put_clip_away(clip)
        touched.labels(clip.race_id)


def delete_recording(recording: Recording) -> None:
    with event_action(recording.event_id):
        for scan in Scan.objects.filter(pk=recording.pk):
            _delete_scan(scan, common.DELETED())
        for clip in Clip.objects.filter(recording=recording.pk):
            delete_clip(clip)


def _delete_scan(scan: Scan, outcome: Coded, replaced_by: Recording | None = None) -> None:
    with event_action(scan.recording.event_id) as touched:
        subject = codes.RECORDING(name=scan.recording.name)
        for race in Race.objects.filter(Q(clips__recording=scan.pk) | Q(scans=scan)).distinct():
            record(race, Kind.DELETION, subject, new=outcome)
            touched.labels(race.pk)
        deleted.put_scan_away(scan, replaced_by)


def replace_damaged(damaged: Scan, good: Scan) -> None:
    """All that was said of the damaged copy passes to the good one, so nobody is seen twice."""
    with event_action(good.recording.event_id):
        both = Scan.objects.select_related("recording").in_bulk([damaged.pk, good.pk])
        if len(both) < 2:
            return
        damaged, good = both[damaged.pk], both[good.pk]
        old, new = damaged.recording, good.recording
        # The copy that came first is the one whose place and time a person may have corrected.
        if old.camera and (old.pk < new.pk or not new.camera):
            scans.give_camera([good], old.camera)
        if damaged.camera_time and (old.pk < new.pk or not good.camera_time):
            Scan.objects.filter(pk=good.pk).update(camera_time=damaged.camera_time)
        old.statements.update(recording=new)
        for erasure in erased.erasures_in(old):
            erased.hide(new, erasure.trail, erasure.seconds, erasure.is_certain)
        _delete_scan(damaged, codes.REPLACED(name=new.name), new)
        scans.find_again([good])


def restore(deletion: Deletion) -> None:
    with event_action(deletion.race.event_id) as touched:
        deletion = fresh(deletion)
        if better := deleted.better_copy(deletion.recording):
            sentence = gettext("{name} is a more complete copy of it; delete that one first.")
            raise InputError(sentence.format(name=better.name))
        if good := deletion.replaced_by:
            good.statements.update(recording=deletion.recording)
            for erasure in erased.erasures_in(good):
                erased.hide(deletion.recording, erasure.trail, erasure.seconds, erasure.is_certain)
        deleted.bring_back(deletion)
        record_deletion(deletion, codes.RESTORED())
        touched.labels(deletion.race_id)


def purge(deletion: Deletion) -> None:
    with event_action(deletion.race.event_id):
        deletion = fresh(deletion)
        record_deletion(deletion, codes.PURGED())
        deletion.delete()
        delete_unused([deletion.recording_id])


def due(now: datetime) -> QuerySet[Deletion]:
    return Deletion.objects.filter(deleted_at__lt=now - DELETED_KEPT_FOR)


def purge_deleted(now: datetime) -> int:
    """Delete for good what can no longer be restored, and return how many."""
    count = 0
    for deletion in due(now).select_related("race").defer("appearances"):
        # An owner may restore it while this waits for the lock.
        with suppress(Gone):
            purge(deletion)
            count += 1
    return count
