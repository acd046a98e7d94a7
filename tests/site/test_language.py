import re

import polib
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template import Context, Template
from django.utils import translation

from tests.catalogue import CATALOGUE, COMPILED, marked_messages, message_of
from tests.site.support import text, url
from webapp.base.language.stored import translated
from webapp.jobs.queue import enqueue
from workers import claims

SPANISH = {"Accept-Language": "es-ES,es;q=0.9"}


@pytest.fixture(scope="module")
def catalogue():
    return polib.pofile(CATALOGUE)


def test_every_marked_message_has_spanish(catalogue):
    done = {message_of(entry) for entry in catalogue.translated_entries()}
    assert set(marked_messages()) == done, "Run python -m tests.catalogue, and fill in the gaps."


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
    assert COMPILED.read_bytes() == catalogue.to_binary(), "Run python -m tests.catalogue."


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


def test_a_stored_sentence_is_shown_in_the_readers_language():
    reason = "Something went wrong in Splitsight; retry, or see job 12 in its log."
    assert translated(reason) == reason
    with translation.override("es"):
        assert "la tarea 12 " in translated(reason)
        assert translated("Not one of {ours}") == "Not one of {ours}"


def test_a_workers_reason_reaches_each_reader_in_their_language(owner, race):
    enqueue("switch_weights", race.pk)
    job = claims.claim_next("video")
    advice = "save <b> as x.pt in a folder and set SPLITSIGHT_MODELS to that folder"
    claims.finish(job, f"x.pt could not be downloaded; {advice}.")
    spanish = text(owner.get(url("race", race), headers=SPANISH))
    assert "No se ha podido descargar x.pt; guarda &lt;b&gt; como x.pt" in spanish
    assert "x.pt could not be downloaded" in text(owner.get(url("race", race)))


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
