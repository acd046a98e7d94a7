"""Every error that is stated anywhere, computed again from the leaderboard's CSV alone."""

import csv
import io
import re
from datetime import timedelta
from html import unescape

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from ml.timing.model import Point
from tests.site.analysis.steps import film_runners, later_edition, model_of
from tests.site.api.steps import at, listed, program
from tests.site.support import run_jobs, text, url
from webapp.actions import models
from webapp.actions.links import link_runner
from webapp.actions.publishing import drop_cached_pages, publish
from webapp.actions.times import type_time
from webapp.analysis.models import Prediction, Report, ResultsStamp
from webapp.demo.printout import report_lines
from webapp.races.course import add_point
from webapp.races.models import Race

# The CSV's times are whole seconds.
SLACK_MINUTES = 1 / 60
RIVALS = {
    "Median of all clips": "overall_median",
    "Median at the same point": "point_median",
    "Previous split, scaled by the field": "previous_split",
    "The same model on the scenery alone": "background",
    "The paper's MLP": "mlp",
}


def download(client, race, **query):
    content = client.get(url("leaderboard_csv", race), query).content
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def minutes(cell):
    hours, whole_minutes, seconds = map(int, cell.split(":"))
    return 60 * hours + whole_minutes + seconds / 60


def counted(rows):
    return sorted((r for r in rows if r["counted"] == "yes"), key=lambda r: minutes(r["actual"]))


def mae(rows, column="predicted"):
    return np.mean([abs(minutes(r[column]) - minutes(r["actual"])) for r in rows if r[column]])


def words(response):
    return " ".join(unescape(strip_tags(response.content.decode().replace("><", "> <"))).split())


def assert_states(page, pattern, value):
    """The number that the pattern finds is the value, as rounded for the page."""
    stated = re.search(pattern.replace("#", r"(\d+(?:\.\d+)?)"), page)[1]
    last_digit = 10 ** -len(stated.partition(".")[2])
    assert float(stated) == pytest.approx(value, abs=last_digit / 2 + SLACK_MINUTES), pattern


def assert_report_agrees(page, every_row):
    rows = counted(every_row)
    assert_states(page, "it is off by # minutes", mae(rows))
    assert_states(page, "video alone # min", mae(rows))
    assert_states(page, "normalised, on # clips", len(rows))
    assert_states(page, "This model, from the video #", mae(rows))
    assert any(row["previous_split_predicted"] for row in rows)
    for name, key in RIVALS.items():
        if any(row[f"{key}_predicted"] for row in rows):
            assert_states(page, f"{name} #", mae(rows, f"{key}_predicted"))
        else:
            assert name not in page
    if any(row["combined_with_splits"] for row in rows):
        assert_states(page, "earlier splits # min", mae(rows, "combined_with_splits"))
    if "The split alone" in page:
        both = [row for row in rows if row["combined_with_splits"]]
        assert_states(page, "no video, gives #", mae(both, "previous_split_predicted"))
    held = [minutes(r["low_80"]) <= minutes(r["actual"]) <= minutes(r["high_80"]) for r in rows]
    assert_states(page, "held for #%", 100 * np.mean(held))
    so_far = []
    for number, quarter in enumerate(np.array_split(rows, 4), start=1):
        so_far += [*quarter]
        start = rf"Q{number} \S+ to \S+"
        assert_states(page, f"{start} #", mae(quarter))
        assert_states(page, rf"{start} \S+ \S+ to \S+ \S+ \S+ #", mae(so_far))
    if "lead over the scenery" in page:
        both = [row for row in rows if row["background_predicted"]]
        gain = mae(both, "background_predicted") - mae(both)
        assert_states(page, "over the scenery alone is -?# minutes", abs(gain))
    if "Folds by runner would say" in page:
        timed = [row for row in every_row if row["left_out_because"] in ("", "warm_up")]
        assert_states(page, "would say # minutes", mae(timed, "by_runner_predicted"))


def assert_everything_agrees(client, race):
    every_row = download(client, race)
    rows, model = counted(every_row), model_of(race)
    assert_report_agrees(words(client.get(url("report", race))), every_row)
    assert_states(words(client.get(url("race", race))), "# min off on average", mae(rows))
    assert_states(words(client.get(url("leaderboard", race))), "it is off by # minutes", mae(rows))
    point = {"point": race.clips.last().point_id}
    at_point = words(client.get(url("leaderboard", race), point))
    assert_states(at_point, "count are off by #", mae(counted(download(client, race, **point))))

    api = program(race.event.team)
    stated = {each["model"]: each["mae_minutes"] for each in listed(api, at(race, "reports/"))}
    for report, clips, shown in client.get(url("model_versions", race)).context["versions"]:
        own = counted(download(client, race, model=report.model_id))
        assert clips == len(own)
        assert [shown, stated[report.model_id]] == pytest.approx([mae(own)] * 2, abs=SLACK_MINUTES)
    results = listed(api, at(race, "leaderboard/"))
    misses = [abs(each["difference_seconds"]) for each in results if not each["left_out_because"]]
    assert stated[model.pk] == pytest.approx(np.mean(misses) / 60)
    if model.race == race:
        assert_states("\n".join(report_lines(model)), "Overall +#", mae(rows))
    return every_row


def test_when_an_early_version_is_pinned(owner, race):
    film_runners(race, range(1, 8))
    early = model_of(race)
    on_its_own_clips = mae(assert_everything_agrees(owner, race))
    film_runners(race, range(14, 24))
    models.pin(race, early)
    for _ in ("before the worker comes", "after it"):
        rows = assert_everything_agrees(owner, race)
        assert len(counted(rows)) == 34 and mae(rows) > 2 * on_its_own_clips
        run_jobs()


def test_when_the_pinned_version_never_saw_the_last_point(owner, race):
    film_runners(race, range(1, 8))
    models.pin(race, model_of(race))
    assert "The split alone" in text(owner.get(url("report", race)))
    add_point(race, Point("Finish", 120), 3)
    film_runners(race, range(8, 13))
    rows = assert_everything_agrees(owner, race)
    assert any(row["previous_split_predicted"] and not row["combined_with_splits"] for row in rows)
    for page in ("race", "leaderboard", "report", "model_versions"):
        assert "Version 1 of Ultra (2024) is pinned: newer" in text(owner.get(url(page, race)))


def test_with_a_doubted_split(editor, race):
    film_runners(race, range(1, 17))
    runner, point = race.runners.get(bib="3"), race.points.last()
    editor.post(runner.get_absolute_url(), {"save": "splits", f"in_{point.pk}": "8:30:00"})
    for _ in ("before the worker comes", "after it"):
        rows = assert_everything_agrees(editor, race)
        assert {row["bib"] for row in rows if row["left_out_because"] == "doubted_split"} == {"3"}
        assert mae(rows) > mae(counted(rows)) + 1
        run_jobs()


def test_only_a_split_that_a_clip_can_depend_on_has_the_errors_computed_again(viewer, race):
    def stamp_after(point, seconds):
        type_time(race.runners.get(bib="3"), point, "in", seconds, None)
        return ResultsStamp.objects.get().stamp

    film_runners(race, range(1, 8))
    first, finish = race.points.first(), add_point(race, Point("Finish", 120), 3)
    stamp = stamp_after(finish, 44000)
    assert stamp_after(finish, 44100) == stamp
    assert stamp_after(first, 31500) != stamp
    assert_everything_agrees(viewer, race)
    # The predictions that the pages have just read are kept, and take the runner's new split.
    base = ResultsStamp.objects.get().base
    stamp_after(first, 29000)
    assert ResultsStamp.objects.get().base == base
    assert_everything_agrees(viewer, race)


def test_in_a_race_in_progress(owner, race):
    Race.objects.update(start=timezone.now() - timedelta(hours=17))
    race.refresh_from_db()
    film_runners(race, range(1, 17))
    rows = assert_everything_agrees(owner, race)
    earliest = sorted(rows, key=lambda row: minutes(row["actual"]))
    assert [row["left_out_because"] for row in earliest] == ["warm_up"] * 6 + [""] * 26
    assert "Folds by runner would say" in text(owner.get(url("report", race)))
    models.pin(race, model_of(race))
    film_runners(race, range(17, 20))
    assert len(counted(assert_everything_agrees(owner, race))) == 32


def test_with_another_races_model(owner, trained):
    later = later_edition(trained)
    film_runners(later, range(2, 12), pace=1.01)
    models.pin(later, model_of(trained))
    run_jobs()
    assert len(counted(assert_everything_agrees(owner, later))) == 20


def test_a_report_from_before_rivals_were_kept_holds_while_its_rows_do(viewer, race):
    film_runners(race, range(1, 17))
    Prediction.objects.update(rivals={})
    Report.objects.update(stamp=None)
    models.follow_labels(race.pk)
    assert "The estimate reads the runner" in text(viewer.get(url("report", race)))
    Prediction.objects.first().delete()
    models.follow_labels(race.pk)
    assert len(counted(assert_everything_agrees(viewer, race))) == 31


def test_a_simulated_races_model_is_named_wherever_it_predicts(owner, client, race):
    Race.objects.update(is_simulated=True)
    race.refresh_from_db()
    film_runners(race, range(1, 8))
    real = later_edition(race)
    film_runners(real, range(2, 9), pace=1.01)
    clip, api = real.clips.first(), program(real.event.team)
    pages = [url(name, real) for name in ("race", "leaderboard", "report", "watch_list", "clips")]
    pages += [clip.get_absolute_url(), clip.runner.get_absolute_url()]
    clip.recording.file.save("original", ContentFile(b"footage"))
    token = link_runner(clip.runner).token
    public = [publish(real).get_absolute_url(), reverse("own_race", args=[token])]
    for is_borrowed in (False, True):
        models.pin(real, model_of(race) if is_borrowed else None)
        run_jobs()
        drop_cached_pages(real)
        for visitor, page in [*((owner, p) for p in pages), *((client, p) for p in public)]:
            assert ("a model of a simulated race" in text(visitor.get(page))) == is_borrowed, page
        name = owner.get(url("leaderboard_csv", real))["Content-Disposition"]
        assert ("simulated" in name) == is_borrowed
        assert {row["simulated_model"] == "yes" for row in download(owner, real)} == {is_borrowed}
        rows = [api.get(at(real, "models/status/")).json()]
        for path in (
            "predictions/",
            "leaderboard/",
            "clips/",
            f"reports/?model={rows[0]['model']}",
        ):
            rows += listed(api, at(real, path))
        assert {row["is_simulated"] for row in rows} == {is_borrowed}
