import io
import stat
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.test import Client
from django.urls import reverse

from tests.formats import populate
from tests.formats.summary import row_counts, summary
from tests.site.analysis.steps import later_edition
from tests.site.archive.steps import STORED, Unpacked, command, refusal, stored_files
from tests.site.support import run_jobs, text, url
from webapp.accounts.first_account import link_path
from webapp.accounts.models import Invitation, Team
from webapp.actions.models import pin
from webapp.analysis.models import Analysis, Study
from webapp.analysis.studies import OTHER_RACE
from webapp.archive.importing import import_race
from webapp.footage.models import Passage, Recording, Scan, Track
from webapp.jobs.models import Job, Queue
from webapp.keys.models import Key
from webapp.races.models import Race, Sighting
from webapp.sharing.models import RunnerLink, VolunteerLink
from webapp.timing.undo import undo_import


def exported(race, path, *options):
    command("export_race", race.pk, "--out", path, "--with-shared-recordings", *options)
    return Unpacked(path)


def test_a_race_with_everything_moves_whole_and_takes_nothing_else_along(db, path):
    race = populate.populate()
    assert populate.empty_models() == []
    other_race = Race.objects.get(name=populate.SIBLING)
    Study.objects.update(other_race=other_race)
    race.studies.get().files.create(name=OTHER_RACE[1], content=populate.SIBLINGS_BIB.encode())
    archive = exported(race, path)
    assert [name for name, rows in archive.tables.items() if not rows] == []

    private = [
        *(populate.OWNER, populate.WEBHOOK_SECRET, Key.objects.get().sha256),
        *(populate.SIBLINGS_BIB, populate.SIBLINGS_NAME),
        *(populate.ERASED_BIB, populate.ERASED_NAME, populate.DELETED_CLIP),
        *(model.objects.get().pk for model in (Invitation, RunnerLink, VolunteerLink)),
    ]
    theirs = Track.objects.get(clips__race=other_race).video.read()
    with ZipFile(path) as file:
        everything = b"".join(map(file.read, file.namelist()))
    assert [each for each in private if each.encode() in everything] == []
    assert theirs not in everything

    copy = import_race(path, Team.objects.create(name="Elsewhere"))
    assert summary(copy) == summary(race)
    assert Client().get(url("results", race)).status_code == 200
    assert Client().get(url("results", copy)).status_code == 404
    again = exported(copy, path)
    assert (again.tables, again.members) == (archive.tables, archive.members)


def test_the_ids_inside_fields_are_the_new_rows(moved, team):
    race = import_race(STORED, team)
    point, runner = race.points.last(), race.runners.get(bib="007")
    assert race.runners.get(bib="52").former_entries == [[race.pk, "51"]]
    undecided = Passage.objects.get(scan__race=race, verdict="")
    assert undecided.candidates == [[runner.pk, point.pk, 0.3, 1.5]]
    assert race.fitted_models.get().point_ids == [each.pk for each in race.points.all()]
    record = race.imports.latest("pk")
    assert record.answers[f"race:{populate.RACE}"] == str(race.pk)
    assert record.answers[f"race:{populate.SIBLING}"] == "skip"

    undo_import(record)
    for each, name, seconds in ((race, "Runner Ñ 00", 54000), (moved, "Runner Ñ 05", 54300)):
        runner = each.runners.get(bib="007")
        assert (runner.name, runner.splits.get().in_seconds) == (name, seconds)


def test_unfinished_work_goes_on_and_failed_work_waits_for_a_retry(moved, team):
    race = import_race(STORED, team)
    scan, clip = race.scans.get(), race.clips.earliest("pk")
    camera, recipe = scan.recording.camera_id, race.analysis.recipe_id
    assert set(race.jobs.values_list("kind", "key", "status")) == {
        ("preview", f"{race.pk}/{clip.pk}/", "waiting"),
        ("embed_context", f"{race.pk}/{clip.pk}/{recipe}/bb", "failed"),
        ("scan_part", f"{race.pk}//{scan.pk}/0", "waiting"),
        ("match_camera", f"{race.pk}//{camera}", "waiting"),
        ("train", f"{race.pk}//", "waiting"),
        *(("read_bib", f"{race.pk}//{scan.pk}/{p.pk}", "waiting") for p in scan.passages.all()),
    }
    Job.objects.exclude(race=race).delete()
    Scan.objects.update(start_seconds=None)
    run_jobs(Queue.DEFAULT)
    assert race.jobs.get(kind="match_camera").status == "done"
    assert race.scans.get().start_seconds and not moved.scans.get().start_seconds


def test_a_model_pinned_from_another_race_comes_along(moved, path):
    later = later_edition(moved)
    model = moved.fitted_models.get()
    Analysis.objects.create(race=later, recipe=model.recipe)
    pin(later, model)
    archive = exported(later, path)
    assert archive.tables["predictions"] == archive.tables["runners"] == []
    copy = import_race(path)
    assert copy.analysis.is_pinned
    assert copy.analysis.pinned_model == copy.analysis.model == copy.fitted_models.get()
    assert bytes(copy.analysis.model.arrays) == bytes(model.arrays)


def test_an_unknown_bib_travels_unless_another_race_has_it(moved, path):
    assert "999" in {row["bib"] for row in exported(moved, path).tables["sightings"]}
    moved.event.races.create(name="Short").runners.create(bib="999")
    assert "999" not in {row["bib"] for row in exported(moved, path).tables["sightings"]}


def test_on_a_new_site_the_first_account_sees_the_race(db, client):
    assert "as race" in command("import_race", STORED)
    password = "over the hills 117"
    form = {"email": "new@example.org", "password1": password, "password2": password}
    assert populate.RACE in text(client.post(link_path(), form, follow=True))
    assert client.get(url("leaderboard", Race.objects.get())).status_code == 200


def test_importing_again_makes_a_second_race_that_shares_no_file(moved, owner):
    before, files = summary(moved), stored_files()
    assert f"'{populate.RACE} (2)'" in command("import_race", STORED)
    assert len(stored_files()) == 2 * len(files)
    assert summary(moved) == before


def test_among_several_teams_the_one_has_to_be_named(team, outsider):
    assert "--team" in refusal(STORED)
    assert "There is no team 'Nobody'; give the id or name" in refusal(STORED, "--team", "Nobody")
    command("import_race", STORED, "--team", "away team")
    assert Race.objects.get().name in text(outsider.get(reverse("home")))


def test_a_race_is_found_by_its_name_if_no_other_has_it(bare_race, path):
    command("export_race", "ultra", "--out", path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert import_race(path).name == "Ultra (2)"
    Race.objects.update(name="Ultra")
    for given, sentence in (("Ultra", "Several races have"), ("9" * 30, "There is no race")):
        with pytest.raises(CommandError, match=f"{sentence}.*{bare_race.pk} 'Ultra'"):
            command("export_race", given, "--out", path)


def test_a_failed_export_leaves_the_earlier_file_as_it_was(moved, path):
    path.write_bytes(b"last night's")
    recording = Recording.objects.latest("pk")
    stored = default_storage.base_location / recording.file.name
    stored.write_bytes(bytes(recording.size_bytes))
    for harm in (lambda: None, stored.unlink):
        harm()
        with pytest.raises(CommandError, match=f"{recording.file.name} is missing or damaged"):
            command("export_race", moved.pk, "--out", path)
        assert [each for each in path.parent.iterdir() if each.is_file()] == [path]
        assert path.read_bytes() == b"last night's"
    assert exported(moved, path, "--without-missing").tables["recordings"][-1]["file"] is None


def test_no_archive_is_written_that_an_import_would_refuse(moved, path):
    Sighting.objects.update(bib="7" * 21)
    with pytest.raises(CommandError, match=r"of sightings is not valid: 'bib'.*at most 20"):
        command("export_race", moved.pk, "--out", path)


def test_an_owner_downloads_the_archive_as_a_stream(moved, owner):
    assert url("race_archive", moved) in text(owner.get(url("race_settings", moved)))
    response = owner.post(url("race_archive", moved))
    assert response.streaming and "night-ultra.splitsight.zip" in response["Content-Disposition"]
    assert Unpacked(io.BytesIO(response.getvalue())).tables == Unpacked().tables
    assert moved.changes.first().who == owner.user.email

    default_storage.delete(Recording.objects.first().file.name)
    assert "missing or damaged" in text(owner.post(url("race_archive", moved), follow=True))


def test_an_older_archive_may_lack_a_table_or_a_field_with_a_default(db, path):
    archive = Unpacked()
    del archive.tables["retention"], archive.tables["race"][0]["is_simulated"]
    assert not import_race(archive.write(path)).is_simulated
    assert row_counts()["sharing.Retention"] == 0
