"""Starting, stopping and saving a race's study."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.utils.translation import gettext

from ml.errors import InputError
from ml.study.exports import study_files
from ml.study.plan import Settings
from webapp.analysis.embeddings import context_jobs, retry_contexts
from webapp.analysis.models import Analysis, Study
from webapp.analysis.status import shortfall
from webapp.jobs import queue
from webapp.races.models import Race

# After the uploads, the report's scenery and the previews.
EMBEDDING_PRIORITY = 50
# Each preset's repeats, and the contexts that it embeds.
PRESETS = {"quick": (2, ["sb", "bg"]), "full": (20, ["sb", "bb", "bg"])}
# The stored files. Any others hold the embeddings of other backbones.
EMBEDDINGS, LABELS = "embeddings.npz", "labels.csv"
OTHER_RACE = ("other-race.npz", "other-race.csv")


@transaction.atomic
def start_study(
    race: Race,
    preset: str,
    protocols: Sequence[str],
    seed: int = 0,
    backbones: bool = False,
    other_race: Race | None = None,
) -> Study:
    """It takes the place of the race's last study."""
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
    cancel_study(race)
    Study.objects.filter(race=race).delete()
    repeats, contexts = PRESETS[preset]
    study = Study.objects.create(
        race=race,
        recipe=analysis.recipe,
        settings=asdict(Settings(protocols=protocols, repeats=repeats, seed=seed)),
        contexts=contexts,
        wants_backbones=backbones,
        other_race=other_race,
    )
    resume_study(race)
    return study


def resume_study(race: Race) -> None:
    retry_contexts(race)
    queue.enqueue("study", race.pk)


def cancel_study(race: Race) -> None:
    """What is done is kept, so that it can be resumed."""
    queue.cancel(race.jobs.filter(kind="study"))
    others = Race.objects.filter(pk__in=Study.objects.filter(race=race).values("other_race"))
    for each in (race, *others):
        queue.cancel(context_jobs(each).filter(priority=EMBEDDING_PRIORITY))


def file_names(study: Study) -> list[str]:
    return sorted([*study_files(study.results), *study.files.values_list("name", flat=True)])


def file_content(study: Study, name: str, paper: bool) -> bytes | None:
    if stored := study.files.filter(name=name).first():
        return bytes(stored.content)
    text = study_files(study.results, paper).get(name)
    return None if text is None else text.encode()


def command_line(study: Study) -> str:
    """The command that gives the study's numbers from its files."""
    names, settings = set(study.files.values_list("name", flat=True)), study.settings
    words = ["./run study", EMBEDDINGS, "--labels", LABELS, "--protocols", *settings["protocols"]]
    words.append(f"--repeats {settings['repeats']} --seed {settings['seed']}")
    if OTHER_RACE[0] in names:
        words += ["--other-race", *OTHER_RACE]
    if backbones := sorted(names - {EMBEDDINGS, LABELS, *OTHER_RACE}):
        words += ["--backbones", *backbones]
    return " ".join(words)
