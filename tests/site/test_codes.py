import ast
import copy
import pickle
import re
from datetime import date

import numpy as np
import pytest
from django.db.models import TextField, Value
from django.utils import translation

from ml import language
from ml.errors import InputError
from tests.shared_data import ROOT
from tests.site.jobs.test_job_table import run_as
from webapp.base.codes import in_words, source_of, unparsed
from webapp.base.language.recoding import listed, recoder
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.races import codes

TOO_SHORT = "The video is only {seconds:.2f} s long; a clip needs at least one second."
NEW_TIMES = ("{count:,} new time", "{count:,} new times")


def stored(race, reason):
    job = Job.objects.filter(pk=enqueue("train", race.pk).pk)
    job.update(reason=reason)
    return job


def test_an_error_raised_in_a_job_is_read_in_each_language(race, monkeypatch):
    def task(job, progress):
        raise InputError(language.gettext(TOO_SHORT).format(seconds=np.float32(0.6)))

    job = Job.objects.filter(pk=run_as(monkeypatch, race, task).pk)
    assert job.get().reason.startswith("The video is only 0.60 s long")
    with translation.override("es"):
        assert job.get().reason.startswith("El vídeo solo dura 0.60 s")
        job.get().save()
    assert job.get().reason.startswith("The video is only 0.60 s long")


@pytest.mark.parametrize("text", ["", "Deleted", "{bib}", '{"code": "races.race"}', "null", "é"])
def test_plain_text_is_never_translated_or_parsed(race, text):
    with translation.override("es"):
        assert stored(race, text).filter(reason=text).get().reason == text
        assert stored(race, codes.RACE(name=text)).get().reason == f"Carrera {text}"


def test_text_from_a_worker_that_was_not_yet_upgraded_breaks_no_page(race, owner):
    job = stored(race, "")
    job.update(status=Job.Status.FAILED, reason=Value("The video is damaged.", TextField()))
    assert job.values_list(unparsed("reason")).get() == ("The video is damaged.",)
    assert b"The video is damaged." in owner.get("/status/").content


def test_sentences_nest_in_codes_and_in_lists(race):
    times = [language.ngettext(*NEW_TIMES, n).format(count=n) for n in (1, np.int64(2000))]
    job = stored(race, codes.OF_BIB(bib="7", sentence=times))
    assert job.get().reason == "Bib 7, 1 new time, 2,000 new times"
    with translation.override("es"):
        assert job.get().reason == "Dorsal 7, 1 tiempo nuevo, 2000 tiempos nuevos"


def test_a_sentence_that_needs_whole_objects_is_stored_as_text(race):
    for message in ("On {day:%d}", "On {day.day}"):
        sentence = language.gettext(message).format(day=date(2026, 5, 17))
        assert stored(race, sentence).get().reason == "On 17"


def test_a_sentence_keeps_its_source_when_it_is_copied():
    sentence = language.gettext(TOO_SHORT).format(seconds=0.5)
    for twin in (copy.deepcopy(sentence), pickle.loads(pickle.dumps(sentence))):
        assert (twin, twin.source) == (sentence, sentence.source)


def test_recoding_gives_what_the_same_sentence_would_store_today():
    recode = recoder({"Race {name}": "races.race"}, [TOO_SHORT, NEW_TIMES])
    for sentence in (
        in_words(codes.RACE(name="Race 2, {x}")),
        language.gettext(TOO_SHORT).format(seconds=0.25),
        language.ngettext(*NEW_TIMES, 12345).format(count=12345),
    ):
        assert recode(str(sentence)) == source_of(sentence)
    assert recode("A race") == "A race"
    assert in_words(listed(recode)("1 new time, Race A")) == "1 new time, Race A"
    assert listed(recode)("1 new time, and more") == "1 new time, and more"


def test_every_code_that_a_migration_writes_can_be_read():
    written = {
        (english.value, code.value)
        for path in ROOT.glob("webapp/*/migrations/*.py")
        if "recoder" in (source := path.read_text())
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Dict)
        for english, code in zip(node.keys, node.values, strict=True)
        if isinstance(english, ast.Constant) and isinstance(code, ast.Constant)
        if re.fullmatch(r"[a-z]+\.[a-z_]+", str(code.value)) and english.value != "code"
    }
    assert len(written) > 60
    for english, code in written:
        assert in_words({"code": code} | dict.fromkeys(re.findall(r"\{(\w+)", english), 1)), code


def test_workers_make_no_sentence_that_forgets_its_message():
    with_djangos = [
        path.name
        for path in ROOT.glob("workers/**/*.py")
        if "django.utils.translation" in path.read_text()
    ]
    assert with_djangos == [], "Import gettext from ml.language."
