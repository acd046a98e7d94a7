import logging
import os
import subprocess
import sys

import pytest
from django.test import Client
from django.urls import reverse

from tests.site.test_access import ROUTES
from webapp.accounts.models import Role
from webapp.actions.keys import create_key
from webapp.actions.links import link_volunteer
from webapp.base.logs import HIDDEN, Formatter, naming_job
from webapp.webhooks.models import new_secret

logger = logging.getLogger("webapp.tested")


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(Formatter())
    return caplog


def test_lines_carry_the_job_while_it_runs(log):
    with naming_job(12, "embed"):
        logging.getLogger("some.library").warning("During")
    logger.warning("After")
    during, after = log.text.splitlines()
    assert during.endswith("some.library job=12 kind=embed: During") and "job=" not in after


@pytest.mark.parametrize(
    ("name", "value", "spellings"),
    [
        ("DATABASE_URL", "postgres://me:hill%40top9@db/races", ["hill%40top9", "hill@top9"]),
        ("REDIS_URL", "redis://:r1dge@l1ne@broker:6379/0", ["r1dge@l1ne"]),
        ("EMAIL_URL", "smtp+tls://me@example.org:s4ddle77@mail:587", ["s4ddle77"]),
        ("AWS_SECRET_ACCESS_KEY", "c0l/Pass+42", ["c0l/Pass+42"]),
        ("AWS_ACCESS_KEY_ID", "KEYID0042", ["KEYID0042"]),
        ("SPLITSIGHT_METRICS_TOKEN", "scree-and-moraine", ["scree-and-moraine"]),
    ],
)
def test_a_setting_s_secret_is_hidden_in_messages_and_tracebacks(
    log, monkeypatch, name, value, spellings
):
    monkeypatch.setenv(name, value)
    logger.error("Cannot use %s", value, exc_info=ValueError(" or ".join(spellings)))
    assert HIDDEN in log.text and not any(each in log.text for each in spellings)


def test_secrets_are_also_known_by_their_shape(log, team, settings):
    key, signing = create_key(team, "Timer", Role.VIEWER)[1], new_secret()
    logger.error("%s %s %s", key, signing, settings.SECRET_KEY)
    logger.error("redis://:zq@host http://s3/a.mp4?X-Amz-Credential=zq%2F&X-Amz-Signature=zq")
    assert not any(each in log.text for each in (key[4:], signing[6:], settings.SECRET_KEY, "zq"))
    assert "@host" in log.text and "a.mp4" in log.text


def test_no_url_with_a_token_is_logged_whole(log):
    with_token = {name: keys for name, keys in ROUTES.items() if "token" in "".join(keys)}
    assert {"invitation", "own_clip", "new_password", "first_account"} < with_token.keys()
    for name, keys in with_token.items():
        values = {key: "s3cret~S3CRET" if "token" in key else 1 for key in keys}
        if "upload_id" in values:
            values["upload_id"] = "00000000-0000-0000-0000-000000000000"
        logger.error("Internal Server Error: %s", reverse(name, kwargs=values))
    assert "s3cret" not in log.text.lower()


def test_a_server_error_names_the_page_but_not_its_link(log, race, monkeypatch):
    link = link_volunteer(race, race.points.first().place)
    monkeypatch.setattr("webapp.pages.stations.views._places", lambda *_: 1 / 0)
    page = Client(raise_request_exception=False).get(reverse("volunteer_roster", args=[link.token]))
    assert page.status_code == 500 and "ZeroDivisionError" in log.text
    assert f"/volunteer/{HIDDEN}/" in log.text and link.pk not in log.text


@pytest.mark.parametrize("line_break", ["\n", "\r", "\x85", "\u2028", "\x1b[1G"])
def test_a_file_s_name_cannot_forge_an_entry(log, line_break):
    name = f"Garañón.mp4{line_break}2030-01-01 00:00:00,000 ERROR forged"
    logger.error("Cannot open %s", name, exc_info=ValueError(name))
    first, *rest = log.text.splitlines()
    assert "Garañón.mp4" in first and "forged" in first and "\x1b" not in log.text
    assert rest and all(line.startswith("  ") for line in rest)


def test_a_real_process_obeys_the_level_and_hides_secrets_as_it_dies(tmp_path):
    script = """if True:
        import django, logging, os
        django.setup()
        logging.getLogger("workers.runner").info("Ours")
        logging.getLogger("httpx2").info("A library's")
        raise OSError(os.environ["REDIS_URL"])
    """
    variables = {
        "DJANGO_SETTINGS_MODULE": "webapp.settings",
        "SPLITSIGHT_HOME": str(tmp_path),
        "SPLITSIGHT_LOG_LEVEL": "info",
        "REDIS_URL": "redis://:r1dgel1ne@localhost/0",
    }
    ended = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | variables, capture_output=True, text=True
    )
    assert "INFO workers.runner: Ours" in ended.stderr and "library" not in ended.stderr
    assert ended.returncode == 1 and f"OSError: redis://:{HIDDEN}@localhost" in ended.stderr
