"""A browser's part in an import, and ways to look at what is stored."""

from html.parser import HTMLParser
from urllib.parse import quote

from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.site.support import text, url
from webapp.base.formats import duration
from webapp.races.models import Split

PLAIN = """Bib,Name,Garañón,Roque Nublo
7,Runner A,10:00:00,12:30:00
007,Runner B,11:00:00,13:45:00
"""
TIMES = {
    ("7", "Garañón"): "10:00:00",
    ("7", "Roque Nublo"): "12:30:00",
    ("007", "Garañón"): "11:00:00",
    ("007", "Roque Nublo"): "13:45:00",
}


def times(race, side="in"):
    splits = Split.objects.filter(point__race=race)
    rows = splits.values_list("runner__bib", "point__name", f"{side}_seconds")
    return {(bib, point): duration(seconds) for bib, point, seconds in rows}


def everything():
    """Every row about races. A place may outlive its point, and a split may get another id."""
    names = ("Race", "Wave", "RecordingPoint", "Runner", "Sighting", "TimingImport")
    rows = {n: list(apps.get_model("races", n).objects.order_by("pk").values()) for n in names}
    return rows, [row | {"id": 0} for row in Split.objects.order_by("runner", "point").values()]


class _Fields(HTMLParser):
    """What a browser would send of a form as it stands."""

    def __init__(self, html):
        super().__init__()
        self.values, self.select = {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "select":
            self.select = given["name"]
        elif tag == "option" and "selected" in given:
            self.values[self.select] = given["value"]
        elif tag == "input" and (given.get("type") != "checkbox" or "checked" in given):
            self.values[given["name"]] = given.get("value", "")


class Preview:
    def __init__(self, client, race, content, name="splits.csv"):
        self.client, self.race, self.name, self.fields = client, race, name, {}
        self.content = content if isinstance(content, bytes) else content.encode()
        self._send("preview_timing")

    def _send(self, page):
        file = SimpleUploadedFile(self.name, self.content)
        response = self.client.post(url(page, self.race), self.fields | {"file": file})
        assert response.status_code == 200
        self.text, self.fields = text(response), _Fields(text(response)).values
        return response

    def choose(self, key, value):
        name = "choice." + quote(key, safe="")
        assert f'name="{name}"' in self.text
        return self.tick(name, value)

    def tick(self, name, value="on"):
        self.fields[name] = value
        self._send("preview_timing")
        return self

    def click_import(self):
        """Whether it was imported."""
        assert ">Import</button>" in self.text
        return "HX-Redirect" in self._send("import_timing")
