from django.apps import apps

from tests.site.analysis.steps import film_runners, later_edition, model_of
from tests.site.footage.raw import read_passage, stored_scan
from tests.site.support import embedded_clip, imported, run_jobs, text, url
from webapp.actions import models
from webapp.actions.erasure import erase_runner
from webapp.actions.links import link_runner
from webapp.actions.runners import add_runner, delete_runner, move_runner
from webapp.actions.studies import start_study
from webapp.actions.verdicts import confirm
from webapp.analysis.models import Embedding, Model, Prediction
from webapp.timing.plan import ALL, Consent
from webapp.timing.undo import undo_import


def tables_holding(words):
    return [
        model.__name__
        for model in apps.get_models()
        if words in repr(list(model.objects.values_list()))
    ]


def test_no_row_or_file_of_theirs_is_left_and_the_raw_recording_is_named(
    race, owner, store_files, files_on_disk, django_capture_on_commit_callbacks
):
    point = race.points.first()
    imported(race, "Bib,Name,Garañón\nZQ7,Runner Misspelt,25:00:00\n8,Runner B,26:00:00")
    renaming = imported(race, "Bib,Name\nZQ7,Runner Forgotten\n8,Runner C")
    kept = embedded_clip(race, "8", point, 93600, has_split=False)
    scan = stored_scan(race, "Garañón/raw.mp4")
    store_files()
    files_of_others = files_on_disk()
    runner = embedded_clip(race, "ZQ7", point, 90001).runner
    confirm(read_passage(scan, 75, "ZQ7"), runner.pk, point.pk, None)
    for bib in ("ZQ7", "8"):
        owner.post(url("match_clip", race, kept.pk), {"bib": bib})
    link_runner(runner)
    store_files()
    assert tables_holding("Misspelt") == ["TimingImport"] and "Change" in tables_holding("ZQ7")

    with django_capture_on_commit_callbacks(execute=True):
        page = text(owner.post(url("erase_runner", race, runner.pk), follow=True))

    assert "Garañón/raw.mp4</span>, at 0:01:15" in page
    assert [tables_holding(words) for words in ("ZQ7", "Misspelt", "Forgotten")] == [[], [], []]
    assert files_on_disk() == files_of_others
    assert set(Embedding.objects.values_list("clip", flat=True)) == {kept.pk}
    assert race.changes.get(kind="deletion").who == "owner@example.org"
    renaming.refresh_from_db()
    undo_import(renaming)
    assert [runner.name for runner in race.runners.all()] == ["Runner B"]


def test_a_timing_file_brings_nobody_back_unless_told_to(race):
    file = "Bib,Name,Garañón\nZQ7,Runner Forgotten,25:00:00\n8,Runner B,26:00:00"
    imported(race, file)
    erase_runner(race.runners.get(bib="ZQ7"))
    assert imported(race, file, consent=Consent(frozenset([ALL]))) is None
    imported(race, file.replace("26:00", "27:00"))
    assert race.runners.get().splits.get().in_seconds == 27 * 3600
    assert tables_holding("ZQ7") == tables_holding("Forgotten") == []
    imported(race, "Bib,Name\n9,Runner Late", consent=Consent(add_runners=True))
    assert [runner.bib for runner in race.runners.all()] == ["8", "9"]


def test_models_and_studies_are_made_again_without_them(race):
    film_runners(race, range(1, 9))
    old, later = model_of(race), later_edition(race)
    embedded_clip(later, "1", later.points.first(), 30000)
    for each in (race, later):
        models.pin(each, old)
    study = start_study(race, "quick", ["by_runner"])
    study.files.create(name="labels.csv", content=b"bib 3")
    race.studies.update(results={"clips": 16})
    race.jobs.filter(kind="study").delete()

    erase_runner(race.runners.get(bib="3"))

    assert not Model.objects.exists() and not Prediction.objects.exists()
    assert not study.files.exists() and race.jobs.get(kind="study").is_pending
    race.jobs.filter(kind="study").delete()
    run_jobs("default")
    assert model_of(race).predictions.filter(is_out_of_fold=True).count() == 14
    assert model_of(later) is None


def test_a_runner_who_was_never_filmed_leaves_the_model_alone(trained):
    model = model_of(trained)
    assert erase_runner(trained.runners.create(bib="99")) == []
    assert model_of(trained) == model


def test_clips_left_behind_in_their_former_race_go_too(race):
    runner = embedded_clip(race, "7", race.points.first(), 30000).runner
    runner = move_runner(runner, race.event.races.create(name="Short"))
    erase_runner(runner)
    assert not race.clips.exists() and not race.event.recordings.exists()


def test_the_race_that_they_left_trains_again_without_them(race, owner):
    film_runners(race, range(1, 9))
    old, runner = model_of(race), race.runners.get(bib="3")
    runner = move_runner(runner, race.event.races.create(name="Short"))
    warning = text(owner.get(url("runner_privacy", runner.race, runner.pk)))
    assert "The same goes for Ultra" in warning
    erase_runner(runner)
    assert not Model.objects.filter(pk=old.pk).exists()


def test_losing_a_pinned_model_is_in_the_trail(trained):
    models.pin(trained, model_of(trained))
    erase_runner(trained.runners.get(bib="3"))
    entry = trained.changes.filter(kind="model").first()
    assert (entry.old, entry.new) == ("Version 1 of Ultra (2024), pinned", "The latest")


def test_a_passage_that_is_more_likely_anothers_stays(race):
    point, scan = race.points.first(), stored_scan(race, "Garañón/raw.mp4")
    runner, *others = (race.runners.create(bib=bib) for bib in "789")
    for seconds, chances in ((10, (0.4, 0.3, 0.3)), (20, (0.8, 0.1, 0.1))):
        passage = read_passage(scan, seconds)
        passage.candidates = [
            [each.pk, point.pk, chance, None]
            for each, chance in zip((runner, *others), chances, strict=True)
        ]
        passage.save()
    assert [each.seconds for each in erase_runner(runner)] == [20]
    kept = scan.passages.get()
    assert kept.seconds == 10 and [row[0] for row in kept.candidates] == [e.pk for e in others]


def test_entries_from_while_their_bib_had_no_runner_go_too(race, owner):
    clip = embedded_clip(race, "ZQ7", race.points.first(), 30000)
    delete_runner(clip.runner)
    for bib in ("ZQ70", "ZQ7"):
        owner.post(url("match_clip", race, clip.pk), {"bib": bib})
    owner.post(url("match_clip", race, embedded_clip(race, "8", clip.point, 1).pk), {"bib": "ZQ70"})
    runner = add_runner(race, {"bib": "ZQ7"})
    erase_runner(runner)
    assert list(race.changes.filter(kind="match").values_list("new", flat=True)) == [
        "Bib ZQ70 at Garañón"
    ]
    assert not race.changes.filter(subject__contains="ZQ7").exists()
