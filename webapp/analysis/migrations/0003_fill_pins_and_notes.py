import io
from typing import Any
from zipfile import ZipFile

import numpy as np
from django.db import migrations
from django.db.models import F, Q

from webapp.base.language.recoding import recoder

_NOTES = [
    "A simulated race: this says nothing about accuracy on real footage.",
    "Too few runners for {folds} folds by runner: each of the {runners} is a fold.",
    "Every clip is from one point, so the point median is the overall median and there are no "
    "earlier splits.",
    "No race time is over half an hour; check that crt_seconds is in seconds, with no separator "
    "for thousands.",
    "Labels without an embedding were left out: {names}.",
    "Embeddings without a label were left out: {names}.",
]


def forwards(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model(name).objects.using(schema_editor.connection.alias)

    analyses = rows("analysis.Analysis")
    analyses.filter(is_pinned=True).update(pinned_model=F("model"))
    # Deleting a race left the races that had pinned its model with no model, and no reason.
    lost = {"code": "analysis.pin_lost"}
    for analysis in analyses.filter(is_pinned=True, model=None):
        own = rows("analysis.Model").filter(race=analysis.pk, recipe=analysis.recipe_id)
        latest = own.order_by("version").values_list("pk", flat=True).last()
        analyses.filter(pk=analysis.pk).update(is_pinned=False, model=latest, lost_pin=lost)
    for race_id in analyses.values_list("pk", flat=True):
        rows("analysis.ResultsStamp").create(race_id=race_id)
    switches = rows("jobs.Job").filter(kind="switch_weights")
    for race_id, arguments in switches.values_list("race", "arguments"):
        analyses.filter(pk=race_id).update(chosen_weights=arguments.get("weight_set", ""))
    rows("analysis.Model").filter(race__is_simulated=True).update(is_simulated=True)
    recode, studies = recoder(messages=_NOTES), rows("analysis.Study")
    for pk, results in list(studies.values_list("pk", "results")):
        studies.filter(pk=pk).update(notes=[recode(note) for note in results.get("notes", [])])
    _mark_simulated_studies(rows)
    _train_again(rows)


def _mark_simulated_studies(rows: Any) -> None:
    """The `study` command learns from the file itself that its race is simulated."""
    files = rows("analysis.StudyFile").filter(name__endswith=".npz")
    own = files.filter(study__race__is_simulated=True).exclude(name="other-race.npz")
    other = files.filter(study__other_race__is_simulated=True, name="other-race.npz")
    for pk in [*own.values_list("pk", flat=True), *other.values_list("pk", flat=True)]:
        marked = io.BytesIO(files.get(pk=pk).content)
        # Appended, so that no array of an uploaded archive is unpacked here.
        with ZipFile(marked, "a") as npz, npz.open("simulated.npy", "w") as member:
            np.save(member, np.array(True))
        files.filter(pk=pk).update(content=marked.getvalue())


def _train_again(rows: Any) -> None:
    """An older version had not predicted the clips that came after it, and a live model's rows
    mixed two protocols without saying which. Training mends the first and replaces the second."""
    live = rows("analysis.Report").filter(evaluation__protocol="forward").values("model")
    rows("analysis.Model").filter(pk__in=live).update(training_digest="")
    races = rows("analysis.Model").filter(Q(pk__in=live) | Q(version__gt=1)).values("race")
    done = rows("jobs.Job").filter(kind="train", status="done", race__in=races)
    done.update(status="waiting", attempts=0)


class Migration(migrations.Migration):
    dependencies = [("analysis", "0002_pins_and_scores"), ("jobs", "0001_initial")]

    operations = [migrations.RunPython(forwards, migrations.RunPython.noop)]
