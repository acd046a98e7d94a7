"""Hostile names, in everything that has one, on every page, export and header of the site."""

import csv
import io
import re
import zipfile
from html.parser import HTMLParser

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.db.models import CharField, Value
from django.db.models.functions import Cast, Concat
from django.test import Client

from tests.site.analysis.conftest import small_mlp
from tests.site.analysis.steps import film_runners
from tests.site.api.steps import program
from tests.site.direct_writes import timing_changed
from tests.site.support import run_jobs, url
from tests.site.test_access import RULES, is_api, path_to, things
from webapp.accounts.models import Role
from webapp.actions.publishing import publish
from webapp.actions.studies import start_study
from webapp.actions.times import type_time
from webapp.analysis.models import Recipe, Study
from webapp.analysis.studies import file_names
from webapp.footage.models import Recording

__all__ = ["small_mlp", "things"]

# Each would open an element or an attribute called `zq` if it got out of its text.
NAME = '=1+1"\' zq="\r\nZq: </script></title></textarea><script zq>,<zq>/../{{ 7|add:1 }}'
BIB = '=1+1"><zq>\n'
TEXT_FIELDS = {"name": NAME, "note": NAME, "file_name": NAME, "bib": BIB}
TEXT_FIELDS |= dict.fromkeys(("category", "club", "country"), BIB)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.escapes = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        is_code = tag == "script" and "src" not in found and found.get("type") != "application/json"
        if is_code or any(word.startswith(("zq", "on")) for word in (tag, *found)):
            self.escapes.append(self.get_starttag_text())


@pytest.fixture
def hostile(race, things):
    """Set in the database, so that it does not matter which forms would have tidied them."""
    # Training has every version of the race's recipe predict, and this one has no arrays.
    (stand_in,) = race.fitted_models.all()
    other = Recipe.objects.create(fingerprint="other", settings=stand_in.recipe.settings)
    race.fitted_models.update(recipe=other)
    film_runners(race, range(11, 18))
    for model in apps.get_models():
        if model._meta.app_config.name.startswith("webapp."):
            for field in TEXT_FIELDS.keys() & {each.name for each in model._meta.fields}:
                row_id = Cast("pk", CharField())
                model.objects.update(**{field: Concat(Value(TEXT_FIELDS[field]), row_id)})
    # Saving a runner gives them the folded name that a search reads.
    for runner in race.runners.all():
        runner.save()
    race.refresh_from_db()
    race.clips.update(bib_is_typed=True, point_is_chosen=True)
    Recording.objects.first().file.save("original", ContentFile(b"footage"))
    type_time(race.runners.get(pk=things["runner_id"]), race.points.last(), "in", 60, None)
    timing_changed(race)
    study = start_study(race, "quick", ["by_runner"])
    study.settings |= {"regressors": ["lr"], "repeats": 1}
    study.save()
    run_jobs("default")
    publish(race, shows_names=True)
    return things


def escapes(response):
    kind = response.get("Content-Type", "")
    body = b"".join(response)
    found = [value for value in response.headers.values() if {"\r", "\n"} & set(value)]
    disposition = response.get("Content-Disposition", "")
    found += [disposition] * ("/" in disposition or disposition.count('"') > 2)
    if "html" in kind or "svg" in kind:
        found += Page(body.decode()).escapes
    elif "csv" in kind:
        rows = list(csv.reader(io.StringIO(body.decode("utf-8-sig"), newline="")))
        found += [cell for row in rows for cell in row if cell.startswith(("=", "Zq"))]
        found += [row for row in rows if len(row) != len(rows[0])]
    elif "spreadsheet" in kind:
        with zipfile.ZipFile(io.BytesIO(body)) as workbook:
            parts = {name: workbook.read(name) for name in workbook.namelist()}
        assert any(b"=1+1" in xml for xml in parts.values())
        found += [name for name, xml in parts.items() if re.search(rb"<(f|zq)[ >]", xml)]
    return found


def test_names_stay_text(hostile, race, team, owner):
    key, responses = program(team, Role.OWNER), {}
    for name in RULES:
        client = key if is_api(name) else Client() if name == "invitation" else owner
        query = {} if is_api(name) else {"q": "=1+1"}
        responses[name] = client.get(path_to(name, hostile), query)
    for file_name in file_names(Study.objects.get(race=race)):
        if not file_name.startswith("growth") and not file_name.endswith((".pdf", ".png")):
            responses[file_name] = owner.get(url("study_file", race, file_name))
    responses["a search"] = owner.get(url("runners", race), {"q": NAME})
    responses["runners' links"] = owner.post(url("all_runner_links", race))
    responses["a message"] = owner.post(path_to("remove_runner", hostile), follow=True)

    assert {name for name, response in responses.items() if response.status_code >= 500} == set()
    shown = {name for name, each in responses.items() if b"=1+1" in getattr(each, "content", b"")}
    assert shown >= {"board", "leaderboard", "leaderboard_csv", "report", "results", "race_trail"}
    assert "labels.csv" in shown and any(name.endswith(".svg") for name in responses)
    assert {name: found for name, each in responses.items() if (found := escapes(each))} == {}
