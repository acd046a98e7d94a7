"""A file as a live camera's pieces, and time going by."""

import itertools
from datetime import timedelta

import av
from django.utils import timezone

from ml.live import takes
from tests.site.footage.raw import CRT
from webapp.actions.live import add_piece
from webapp.footage.models import Recording
from webapp.jobs.models import Job, Queue
from webapp.races.models import Split
from workers import claims, runner


def pieces_of(path, began_at):
    seconds = 0

    def packets(file):
        nonlocal seconds
        for packet in file.demux(video=0):
            seconds = float((packet.pts or 0) * packet.time_base)
            yield packet

    with av.open(path) as file:
        return list(takes.pieces(packets(file), lambda: began_at.timestamp() + seconds))


def work(*queues):
    """All but the joining of a file that may still grow."""
    for count in itertools.count():
        waiting = Job.objects.filter(status=Job.Status.WAITING)
        waiting.update(due_at=timezone.now())
        if Recording.objects.filter(grows_until__gt=timezone.now()).exists():
            waiting.filter(kind="join_pieces").update(due_at=timezone.now() + timedelta(hours=1))
        if not (job := next(filter(None, map(claims.claim_next, queues or Queue.values)), None)):
            break
        assert count < 200, f"{job.kind} never ends"
        runner.run(job)
    assert not Job.objects.filter(status=Job.Status.FAILED).values_list("kind", "reason")


def send(race, live, pieces):
    for piece in pieces:
        add_piece(race, live, piece)
        Recording.objects.exclude(grows_until=None).update(
            grows_until=timezone.now() + timedelta(hours=1)
        )
        work()


def fall_silent():
    past = timezone.now() - timedelta(seconds=1)
    Recording.objects.exclude(grows_until=None).update(grows_until=past)
    work()


def seconds_by_bib():
    """Each split, from the start of the footage."""
    splits = Split.objects.exclude(in_seconds=None).values_list("runner__bib", "in_seconds")
    return {bib: seconds - CRT for bib, seconds in splits}
