"""The steps of the migration that mend what the first release stored."""

from datetime import timedelta
from importlib import import_module

from django.apps import apps
from django.utils import timezone

from tests.site.analysis.steps import film_runners, later_edition, model_of
from tests.site.analysis.test_stated_errors import assert_everything_agrees, counted
from tests.site.support import run_jobs
from webapp.analysis.models import Prediction, Report, packed, unpacked
from webapp.races.models import Race

migration = import_module("webapp.analysis.migrations.0003_fill_pins_and_notes")


def rows(name):
    return apps.get_model(name).objects


def train_as_the_upgrade_asks():
    Report.objects.update(stamp=None)
    migration._train_again(rows)
    run_jobs()


def test_a_live_model_is_replaced_by_one_that_marks_its_first_clips(owner, race):
    Race.objects.update(start=timezone.now() - timedelta(hours=17))
    race.refresh_from_db()
    film_runners(race, range(1, 17))
    Prediction.objects.update(is_warm_up=False, rivals={})
    train_as_the_upgrade_asks()
    assert model_of(race).version == 2
    assert len(counted(assert_everything_agrees(owner, race))) == 26


def test_an_old_version_catches_up_and_no_new_one_is_trained(trained):
    early = model_of(trained)
    film_runners(trained, [8])
    early.predictions.filter(is_out_of_fold=False).delete()
    train_as_the_upgrade_asks()
    assert (early.predictions.count(), model_of(trained).version) == (16, 2)


def test_a_studys_embeddings_are_marked_if_their_own_race_is_simulated(trained):
    drawn = later_edition(trained)
    Race.objects.filter(pk=drawn.pk).update(is_simulated=True)
    shared = {"settings": {}, "contexts": [], "wants_backbones": False}
    for race, other in ((trained, drawn), (drawn, trained)):
        study = race.studies.create(recipe=model_of(trained).recipe, other_race=other, **shared)
        for name in ("embeddings.npz", "other-race.npz"):
            study.files.create(name=name, content=packed({"files": ["clip-1"]}))
    migration._mark_simulated_studies(rows)
    files = rows("analysis.StudyFile").order_by("pk")
    plain, marked = ["files"], ["files", "simulated"]
    assert [[*unpacked(file.content)] for file in files] == [plain, marked, marked, plain]
