"""A race's studies, and the files that a finished one gives."""

from typing import Any

from ml.encoders.recipe import BACKBONES, where_to_get
from ml.regression.verdict import worded
from ml.study.exports import study_files
from webapp.analysis.models import Study
from webapp.base.codes import in_words
from webapp.races.models import Race

# After the uploads, the report's scenery and the previews.
EMBEDDING_PRIORITY = 50
# Each preset's repeats, and the contexts that it embeds.
PRESETS = {"quick": (2, ["sb", "bg"]), "full": (20, ["sb", "bb", "bg"])}
# The stored files. Any others hold the embeddings of other backbones.
EMBEDDINGS, LABELS = "embeddings.npz", "labels.csv"
OTHER_RACE = ("other-race.npz", "other-race.csv")


def finished_study(race: Race) -> Study | None:
    return race.studies.exclude(results={}).order_by("pk").last()


def unfinished_study(race: Race) -> Study | None:
    return race.studies.filter(results={}).order_by("pk").last()


def worded_results(study: Study) -> dict[str, Any]:
    """A finished study's results, with their sentences in the reader's language."""
    results = study.results

    def cell(row: dict[str, Any]) -> tuple[str, ...]:
        return row["config"], row["regressor"], row["protocol"]

    minutes = {cell(row): row["mae_minutes"] for row in results["results"]}
    return results | {
        "verdicts": [
            row | worded(row["kind"], row["leads"], minutes[cell(row)])
            for row in results["verdicts"]
        ],
        "backbones": [
            row | {"missing": where_to_get(row["backbone"])}
            if "missing" in row and row["backbone"] in BACKBONES
            else row
            for row in results["backbones"]
        ],
        "notes": [in_words(note) for note in study.notes or results["notes"]],
    }


def file_names(study: Study) -> list[str]:
    return sorted([*study_files(study.results), *study.files.values_list("name", flat=True)])


def file_content(study: Study, name: str, paper: bool) -> bytes | None:
    if stored := study.files.filter(name=name).first():
        return bytes(stored.content)
    content = study_files(worded_results(study), paper).get(name)
    return content() if content else None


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
