"""Erasing a runner, and all that was made from them."""

from dataclasses import dataclass
from functools import partial, reduce
from operator import or_

from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Q, QuerySet

from webapp.actions.consequences import labels_changed, timing_changed
from webapp.actions.publishing import drop_kept_pages
from webapp.analysis.models import Analysis, Model, Study
from webapp.analysis.status import shortfall
from webapp.analysis.studies import resume_study
from webapp.analysis.versions import unpin
from webapp.audit.trail import About, Kind, forget, record
from webapp.footage import codes
from webapp.footage.intake import delete_clips
from webapp.footage.models import Clip, Passage, Recording, Track
from webapp.footage.removal import delete_tracks
from webapp.jobs.queue import cancel
from webapp.keys.models import Replay
from webapp.races.models import Race, Runner, TimingImport
from webapp.races.sightings import waiting_sightings
from webapp.races.splits import lock_timing
from webapp.webhooks.models import Delivery, Topic

# An undecided passage with a smaller chance of being theirs is more likely someone else's.
_LEAST_CHANCE = 0.5


@dataclass(frozen=True)
class StillShown:
    """A recording that stays, since it shows others too."""

    recording: Recording
    # From the start of the file. None if it is another race's clip as well.
    seconds: float | None
    # False where nobody has reviewed the passage, and it is only likely to be the runner.
    is_certain: bool = True


def own_clips(runner: Runner) -> QuerySet[Clip]:
    """With those that stayed behind under their old bib when they moved to another race."""
    left = [Q(race=race_id, bib=bib, runner=None) for race_id, bib in runner.former_entries or []]
    return Clip.objects.filter(reduce(or_, left, Q(runner=runner)))


def _passages(runner: Runner) -> list[Passage]:
    passages = Passage.objects.filter(scan__recording__event=runner.race.event_id)
    passages = passages.select_related("scan__recording").defer("views", "colours")
    undecided = passages.filter(verdict=Passage.Verdict.OPEN, clip__runner=None)
    likely = [each for each in undecided if _chance(each, runner) > _LEAST_CHANCE]
    return [*passages.filter(clip__in=own_clips(runner)), *likely]


def _chance(passage: Passage, runner: Runner) -> float:
    return sum(chance for runner_id, _, chance, _ in passage.candidates if runner_id == runner.pk)


def still_shown(runner: Runner) -> list[StillShown]:
    """Known only while the runner is, so it has to be asked before erasing them."""
    clips = own_clips(runner)
    others = Clip.objects.filter(recording__in=clips.filter(passage=None).values("recording"))
    shared = Recording.objects.filter(pk__in=others.exclude(pk__in=clips).values("recording"))
    return [
        *(
            StillShown(each.scan.recording, each.seconds, each.verdict != Passage.Verdict.OPEN)
            for each in _passages(runner)
        ),
        *(StillShown(recording, None) for recording in shared.exclude(file="")),
    ]


@transaction.atomic
def erase_runner(runner: Runner) -> list[StillShown]:
    race = runner.race
    lock_timing(race)
    remaining, filmed_in = still_shown(runner), races_that_filmed(runner)
    _erase_footage(runner)
    _erase_from_imports(runner)
    forget(race.pk, About(runner.pk, runner.bib))
    _erase_from_messages(runner, filmed_in)
    if runner.bib:
        waiting_sightings(race).filter(bib=runner.bib).delete()
    entered = [race.pk, *(race_id for race_id, _ in runner.former_entries or [])]
    Race.objects.filter(pk__in=entered).update(has_erased_runner=True)
    runner.delete()
    for each in filmed_in:
        _train_without_them(each)
    for each in {race, *filmed_in}:
        drop_kept_pages(each)
    timing_changed(race)
    record(race, Kind.DELETION, codes.A_RUNNER(), new=codes.ERASED())
    transaction.on_commit(partial(overwrite_deleted_rows, connection))
    return remaining


def overwrite_deleted_rows(database: BaseDatabaseWrapper) -> None:
    """SQLite's files hold the old pages until its log is written back and emptied."""
    # It refuses to do so inside a transaction.
    if database.vendor == "sqlite" and not database.in_atomic_block:
        with database.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def races_that_filmed(runner: Runner) -> list[Race]:
    """Clips move with a runner, but the race that they left has trained on them by then."""
    race_ids = set(own_clips(runner).values_list("race", flat=True))
    if race_ids:
        race_ids.update(race_id for race_id, _ in runner.former_entries or [])
    return list(Race.objects.filter(pk__in=race_ids))


def _erase_footage(runner: Runner) -> None:
    clips = own_clips(runner)
    delete_tracks(Track.objects.filter(passage__in=_passages(runner)))
    track_ids = list(clips.values_list("track", flat=True))
    delete_clips(clips)
    delete_tracks(Track.objects.filter(pk__in=track_ids, clips=None))
    others = Passage.objects.filter(scan__recording__event=runner.race.event_id)
    for pk, candidates in others.values_list("pk", "candidates"):
        kept = [row for row in candidates if row[0] != runner.pk]
        if kept != candidates:
            others.filter(pk=pk).update(candidates=kept)


def _erase_from_imports(runner: Runner) -> None:
    """An import keeps each name and bib that it replaced, so that it can be undone."""
    imports = TimingImport.objects.filter(race__event=runner.race.event_id)
    for pk, journal in imports.values_list("pk", "journal"):
        edits = journal.get("edits", [])
        kept = [edit for edit in edits if edit[:2] != ["Runner", runner.pk]]
        if kept != edits:
            imports.filter(pk=pk).update(journal=journal | {"edits": kept})


def _erase_from_messages(runner: Runner, filmed_in: list[Race]) -> None:
    """The API's kept answers are only emptied, so a repeated write still does nothing."""
    Replay.objects.filter(race__event=runner.race.event_id).update(body=None)
    Delivery.objects.filter(subject__startswith=f"overdue/{runner.pk}/").delete()
    Delivery.objects.filter(race__in=filmed_in, topic=Topic.PREDICTION_CREATED).delete()


def _train_without_them(race: Race) -> None:
    """Every version goes, pinned or not, since a model may hold its training clips' embeddings."""
    borrowers = Race.objects.filter(analysis__model__race=race).exclude(pk=race.pk)
    for each in (race, *borrowers):
        # A training under way has read them already.
        cancel(each.jobs.filter(kind="train"))
        labels_changed(each)
    for each in Race.objects.filter(analysis__model__race=race, analysis__is_pinned=True):
        unpin(each)
    Model.objects.filter(race=race).defer("arrays").delete()
    for study in Study.objects.filter(Q(race=race) | Q(other_race=race)):
        _study_again(study)


def _study_again(study: Study) -> None:
    race = study.race
    cancel(race.jobs.filter(kind="study"))
    if any(shortfall(race, Analysis.objects.filter(race=race).first())):
        study.delete()
        return
    study.files.all().delete()
    study.pieces.all().delete()
    Study.objects.filter(pk=study.pk).update(results={})
    resume_study(race)
