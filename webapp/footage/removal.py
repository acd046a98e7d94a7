"""Deleting footage, with its jobs and every file that was made from it."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet

from webapp.footage.models import Clip, Deletion, Passage, Piece, Recording, Scan, Statement, Track
from webapp.jobs.models import Job
from webapp.storage.files import release


def _delete_files(rows: Iterable[tuple[str, ...]]) -> None:
    release(name for row in rows for name in row)


def _delete_jobs(recording_ids: list[int]) -> None:
    on_them = Q(arguments__scan__in=recording_ids) | Q(arguments__recording__in=recording_ids)
    Job.objects.filter(on_them).delete()


@transaction.atomic
def delete_pieces(pieces: QuerySet[Piece]) -> None:
    _delete_files(pieces.values_list("file"))
    pieces.delete()


@transaction.atomic
def delete_tracks(tracks: QuerySet[Track]) -> None:
    passage_ids = list(Passage.objects.filter(track__in=tracks).values_list("pk", flat=True))
    Job.objects.filter(arguments__passage__in=passage_ids).delete()
    _delete_files(tracks.values_list(*Track.PREVIEWS))
    Clip.objects.filter(passage__track__in=tracks).delete()
    tracks.delete()


@transaction.atomic
def delete_recordings(recordings: QuerySet[Recording]) -> None:
    ids = list(recordings.values_list("pk", flat=True))
    _delete_files(recordings.values_list("file", "scan__still"))
    delete_pieces(Piece.objects.filter(recording__in=ids))
    delete_tracks(Track.objects.filter(recording__in=ids))
    _delete_jobs(ids)
    Recording.objects.filter(pk__in=ids).delete()


def delete_unused(recording_ids: Iterable[int]) -> None:
    """Those of these recordings that are no clip, no raw recording, and not kept for restoring."""
    recordings = Recording.objects.filter(pk__in=list(recording_ids))
    delete_recordings(recordings.filter(clips=None, scan=None, deletions=None))


@transaction.atomic
def delete_scan(scan: Scan) -> None:
    """All that was found in a raw recording. The original and the statements about it stay."""
    Job.objects.filter(arguments__scan=scan.pk).delete()
    _delete_files(Scan.objects.filter(pk=scan.pk).values_list("still"))
    delete_tracks(Track.objects.filter(recording=scan.pk))
    Scan.objects.filter(pk=scan.pk).delete()


@transaction.atomic
def delete_pictures(tracks: QuerySet[Track]) -> None:
    _delete_files(tracks.values_list(*Track.PREVIEWS))
    Track.objects.filter(pk__in=tracks.values("pk")).update(**dict.fromkeys(Track.PREVIEWS, ""))


@transaction.atomic
def delete_captioned_videos(event_id: int) -> None:
    """One whose match was corrected still bears the first name. Each is made again when wanted."""
    tracks = Track.objects.filter(recording__event=event_id).exclude(shared_stamp="")
    _delete_files(tracks.values_list("shared_video"))
    tracks.update(shared_video="", shared_stamp="")


@transaction.atomic
def delete_videos(recordings: QuerySet[Recording]) -> None:
    """All that can be looked at. Embedded clips stay, with their labels and predictions."""
    ids = list(recordings.values_list("pk", flat=True).distinct())
    recordings, clips = Recording.objects.filter(pk__in=ids), Clip.objects.filter(recording__in=ids)
    _delete_files(recordings.values_list("file", "scan__still"))
    delete_pieces(Piece.objects.filter(recording__in=ids))
    recordings.update(file="", grows_until=None)
    delete_pictures(Track.objects.filter(recording__in=ids))
    _delete_jobs(ids)
    Job.objects.filter(clip__in=clips).delete()
    Deletion.objects.filter(recording__in=ids).delete()
    Statement.objects.filter(recording__in=ids).delete()
    Scan.objects.filter(pk__in=ids).delete()
    clips.filter(embeddings=None).delete()
    Track.objects.filter(recording__in=ids, clips=None).delete()
    recordings.filter(clips=None).delete()
