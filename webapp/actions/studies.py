"""Starting, stopping and discarding studies. A finished one stays until a newer one is finished."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db.models import Q
from django.utils.translation import gettext

from ml.errors import InputError
from ml.study.plan import Settings
from webapp.actions.core import BasedOn, Stale, Versions, event_action
from webapp.analysis import codes
from webapp.analysis.embeddings import context_jobs, retry_contexts
from webapp.analysis.models import Analysis, Study, StudyFile
from webapp.analysis.status import shortfall
from webapp.analysis.studies import EMBEDDING_PRIORITY, OTHER_RACE, PRESETS, unfinished_study
from webapp.audit.trail import Kind, record
from webapp.jobs import queue
from webapp.jobs.models import PENDING
from webapp.races.models import Race


def start_study(
    race: Race,
    preset: str,
    protocols: Sequence[str],
    seed: int = 0,
    backbones: bool = False,
    other_race: Race | None = None,
    based_on: BasedOn | None = None,
) -> Study:
    """It replaces an unfinished one, whose id the caller may give in `based_on` as `unfinished`."""
    with event_action(race.event_id):
        repeats, contexts = PRESETS[preset]
        settings = Settings(protocols=list(protocols), repeats=repeats, seed=seed)
        wanted = {
            "recipe_id": _recipe_id(race, other_race),
            "settings": asdict(settings) | {"configs": [], "regressors": [*settings.regressors]},
            "contexts": contexts,
            "wants_backbones": backbones,
            "other_race_id": other_race.pk if other_race else None,
        }
        if old := unfinished_study(race):
            if _is_under_way(race) and all(getattr(old, k) == v for k, v in wanted.items()):
                return old
            if (based_on or {}).get("unfinished", old.pk) != old.pk:
                sentence = gettext(
                    "Someone has just started another study, so yours was not started."
                )
                raise Stale({"unfinished": Versions(old.pk, None)}, sentence)
            discard_study(old)
        study = race.studies.create(**wanted)
        record(race, Kind.MODEL, codes.STUDY(), new=codes.STUDY_STARTED(seed=seed))
        _run(race)
        return study


def _recipe_id(race: Race, other_race: Race | None) -> str:
    analysis = Analysis.objects.filter(race=race).first()
    if analysis is None or any(shortfall(race, analysis)):
        raise InputError(
            gettext("Too few clips and runners are labelled for the folds of a study.")
        )
    if other_race and not Analysis.objects.filter(race=other_race, recipe=analysis.recipe).exists():
        raise InputError(
            gettext("{other_race} has another recipe; give both races the same weights.").format(
                other_race=other_race
            )
        )
    return analysis.recipe_id


def _is_under_way(race: Race) -> bool:
    return race.jobs.filter(kind="study", status__in=PENDING).exists()


def _run(race: Race) -> None:
    retry_contexts(race)
    queue.enqueue("study", race.pk)


def _stop(study: Study) -> None:
    queue.cancel(study.race.jobs.filter(kind="study"))
    for race in filter(None, (study.race, study.other_race)):
        queue.cancel(context_jobs(race).filter(priority=EMBEDDING_PRIORITY))


def resume_study(study: Study) -> None:
    """Like the next two, it does nothing to a study that has since finished or been replaced."""
    with event_action((race := study.race).event_id):
        if unfinished_study(race) == study and not _is_under_way(race):
            record(race, Kind.MODEL, codes.STUDY(), new=codes.STUDY_RESUMED())
            _run(race)


def cancel_study(study: Study) -> None:
    """What is done is kept, so that it can be resumed."""
    with event_action((race := study.race).event_id):
        if unfinished_study(race) == study and _is_under_way(race):
            record(race, Kind.MODEL, codes.STUDY(), new=codes.STUDY_STOPPED())
            _stop(study)


def discard_study(study: Study) -> None:
    with event_action((race := study.race).event_id):
        if unfinished_study(race) == study:
            record(
                race, Kind.MODEL, codes.STUDY(), codes.STUDY_UNFINISHED(), codes.STUDY_DISCARDED()
            )
            _stop(study)
            study.delete()


def forget_other_race(race: Race) -> None:
    """As a race is deleted. Other races' studies keep their results, but none of its embeddings."""
    StudyFile.objects.filter(study__other_race=race, name__in=OTHER_RACE).delete()


def redo_studies(race: Race) -> None:
    """Inside an erasure. Each study that may hold this race's clips is done again without them.

    A race can run one: that which is under way, or else the finished one. A stopped one waits.
    """
    holding = Study.objects.filter(Q(race=race) | Q(other_race=race))
    for study in holding.select_related("race").order_by("-pk"):
        own, is_finished = study.race, bool(study.results)
        unfinished = unfinished_study(own)
        is_running = unfinished is not None and _is_under_way(own)
        if is_finished and is_running:
            study.delete()
            continue
        if is_finished and unfinished:
            discard_study(unfinished)
        queue.cancel(own.jobs.filter(kind="study"))
        if any(shortfall(own, Analysis.objects.filter(race=own).first())):
            study.delete()
            continue
        study.files.all().delete()
        study.pieces.all().delete()
        Study.objects.filter(pk=study.pk).update(results={}, notes=[])
        if is_finished or is_running:
            _run(own)
