"""The sentences that the first release stored become codes, and read as they did."""

import re
from contextlib import nullcontext

import pytest

from tests.formats.stored import answer_of
from tests.live.servers import postgres
from tests.site.audit.upgrading import ROWS, TEXTS


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def upgraded(request, tmp_path_factory):
    with (
        postgres(from_nothing=True)
        if request.param == "postgres"
        else nullcontext() as database_url
    ):
        variables = {"DATABASE_URL": database_url} if database_url else {}
        script = "from tests.site.audit.upgrading import upgrade; upgrade()"
        return answer_of(script, tmp_path_factory.mktemp("home"), **variables)


def test_the_english_is_as_it_was(upgraded):
    assert upgraded["english"] == [
        row["fields"][name]
        for model, names in TEXTS.items()
        for row in ROWS
        if row["model"] == model._meta.label_lower
        for name in names
    ]


def test_only_peoples_own_text_and_unknown_sentences_stay_plain(upgraded):
    assert {text for text in upgraded["plain"] if not re.search(r"@|^[\d:-]*$", text)} == {
        *("Splitsight", "default, clock", "lr, live"),
        # A runner was moved between the races of these names.
        *("Ultra", "Confirmed"),
        "This machine has no cuda device; use --device cpu.",
    }


def test_sentences_inside_sentences_are_translated_too(upgraded):
    spanish = "\n".join(upgraded["spanish"])
    assert "Dorsal 8, salida de Garañón" in spanish
    assert "1001 corredores nuevos, 1001 tiempos nuevos" in spanish
    assert "No se ha podido descargar yolox_nano.onnx; guarda https://" in spanish


def test_keys_and_webhooks_know_their_makers(upgraded):
    owner, second, leaver = (f"{name}@example.org" for name in ("owner", "second", "leaver"))
    assert upgraded["keys"] == [
        *(["Mat", owner], ["Mat", second], ["Script", second]),
        *(["Old", leaver], ["Kept", leaver], ["Command", None]),
    ]
    assert upgraded["webhooks"] == [[owner, second], [second], [leaver]]


def test_erasure_finds_old_entries_about_a_bib_without_a_runner(upgraded):
    def bibs(texts):
        return set(re.findall(r"Bib (\d+)", "\n".join(texts)))

    assert bibs(upgraded["english"]) - bibs(upgraded["after_erasures"]) == {"55", "66"}
