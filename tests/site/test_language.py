import re
import shutil
import subprocess
import sys

import polib
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template import Context, Template
from django.utils import translation

from benchmarks.support.servers import clean_environment
from ml.language import gettext
from tests.live.servers import program
from tests.shared_data import ROOT
from tests.site.support import text, url
from webapp.jobs.queue import enqueue
from workers import claims

CATALOGUE = "locale/es/LC_MESSAGES/django.po"
SPANISH = {"Accept-Language": "es-ES,es;q=0.9"}


@pytest.fixture(scope="module")
def catalogue():
    return polib.pofile(ROOT / CATALOGUE)


def translations(entries):
    return {
        (each.msgctxt, each.msgid, each.msgid_plural): each.msgstr or each.msgstr_plural
        for each in entries
    }


def test_every_marked_message_has_spanish(catalogue, tmp_path):
    program("xgettext")
    shutil.copytree(ROOT / "locale", tmp_path / "locale")
    for name in ("ml", "templates", "webapp", "workers"):
        (tmp_path / name).symlink_to(ROOT / name)
    command = [
        sys.executable,
        "-m",
        "django",
        "makemessages",
        "--all",
        "--symlinks",
        "--no-obsolete",
    ]
    subprocess.run(command, cwd=tmp_path, env=clean_environment(), check=True)
    marked = polib.pofile(tmp_path / CATALOGUE)
    assert [each.msgid for each in marked if not each.translated()] == [], "See CONTRIBUTING.md."
    assert translations(marked) == translations(catalogue), "See CONTRIBUTING.md."


def test_spanish_keeps_placeholders_and_markup(catalogue):
    def marks(message):
        return set(re.findall(r"%\(\w+\)\w|%%|\{\w*|</?\w+", message))

    for entry in catalogue.translated_entries():
        forms = entry.msgstr_plural.values() or [entry.msgstr]
        for english, spanish in zip([entry.msgid, entry.msgid_plural], forms, strict=False):
            assert marks(english) == marks(spanish), english
            # Templates trust a translation, and a new quote would end the attribute it is in.
            assert '"' in english or '"' not in spanish, english


def test_the_compiled_catalogue_is_current(catalogue):
    compiled = polib.mofile((ROOT / CATALOGUE).with_suffix(".mo"))
    assert translations(compiled) == translations(catalogue), "See CONTRIBUTING.md."


@pytest.mark.django_db
def test_the_browser_chooses_until_the_switch_is_used(client):
    def language(query=""):
        return client.get(f"/sign-in/{query}", headers=SPANISH)["Content-Language"]

    assert language() == language("?language=xx") == "es"
    assert language("?language=en-gb") == language() == "en-gb"


@pytest.mark.django_db
def test_the_api_stays_english(client):
    assert (
        client.get("/api/v1/races/", headers=SPANISH).json() == client.get("/api/v1/races/").json()
    )


def test_numbers_are_not_localised():
    with translation.override("es"):
        shown = Template("{{ km }} {{ km|floatformat:2 }}").render(Context({"km": 12345.5}))
    assert shown == "12345.5 12345.50"


def test_a_workers_reason_reaches_each_reader_in_their_language(owner, race):
    enqueue("switch_weights", race.pk)
    job = claims.claim_next("video")
    advice = gettext("save {url} as {name} in a folder and set SPLITSIGHT_MODELS to that folder")
    failure = gettext("{name} could not be downloaded; {sentence}.")
    claims.finish(job, failure.format(name="x.pt", sentence=advice.format(url="<b>", name="x.pt")))
    spanish = text(owner.get(url("race_settings", race), headers=SPANISH))
    assert "No se ha podido descargar x.pt; guarda &lt;b&gt; como x.pt" in spanish
    assert "x.pt could not be downloaded" in text(owner.get(url("race_settings", race)))


def test_an_import_is_spanish_on_the_page_and_english_in_its_row(editor, race):
    def send(name, **fields):
        content = "Bib,Garañón\n1,26:00:00\n2,27:00:00\n3,<i>\n".encode()
        fields["file"] = SimpleUploadedFile("<b>.csv", content)
        return editor.post(url(name, race), fields, headers=SPANISH)

    preview = send("preview_timing")
    assert "&lt;b&gt;.csv está listo" in text(preview)
    assert "Fila 4, columna 2 (B): «&lt;i&gt;» en Garañón no es un tiempo." in text(preview)
    send("import_timing", fingerprint=preview.context["preview"].fingerprint)
    assert race.imports.get().summary == "3 new runners, 2 new times"
    page = text(editor.get(url("timing", race), headers=SPANISH))
    assert "3 corredores nuevos, 2 tiempos nuevos" in page


def test_a_station_is_stored_again_after_a_switch(editor, race):
    address = url("station", race, race.points.first().place_id)
    page = editor.get(address, {"language": "es"}, follow=True)
    assert page.redirect_chain == [(address, 302)]
    assert "Anotar entrada" in text(page)
