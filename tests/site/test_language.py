import re

import polib
import pytest
from django.template import Context, Template
from django.utils import translation

from tests.catalogue import CATALOGUE, COMPILED, marked_messages, message_of
from webapp.language.stored import translated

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
