import os
import re
import runpy

import pytest
from django.core.checks.security import base as security
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from ml.errors import InputError
from tests.shared_data import ROOT
from webapp import serving
from webapp.base import environment
from webapp.base.database import migrate

PUBLIC = {"SPLITSIGHT_PUBLIC_URL": "https://splitsight.example.org"}


@pytest.fixture
def load(monkeypatch):
    def load(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(str(ROOT / "webapp" / "settings.py"))

    return load


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SPLITSIGHT_HOME", os.devnull),
        ("SPLITSIGHT_MODELS", "~nobody-here/models"),
        ("SPLITSIGHT_WEIGHTS", "best"),
        ("SPLITSIGHT_HOSTS", "a.example, https://b.example"),
        ("SPLITSIGHT_HOSTS", "a.example:8000"),
        ("SPLITSIGHT_PUBLIC_URL", "splitsight.example.org"),
        ("SPLITSIGHT_PUBLIC_URL", "http://splitsight.example.org"),
        ("SPLITSIGHT_PUBLIC_URL", "https://example.org/splitsight"),
        ("SPLITSIGHT_PUBLIC_URL", "https://me:hunter2@example.org"),
        ("SPLITSIGHT_PUBLIC_URL", "https://example.org:99999"),
        ("SPLITSIGHT_SECRET_KEY", "hunter2"),
        ("SPLITSIGHT_SECRET_KEY", "x" * 60),
        ("SPLITSIGHT_API_RATE", "-1"),
        ("SPLITSIGHT_API_RATE", "0"),
        ("SPLITSIGHT_API_RATE", "1.5"),
        ("SPLITSIGHT_WEBHOOK_NETWORKS", "192.168.1.5/24"),
        ("SPLITSIGHT_EMAIL_FROM", "timer"),
        ("SPLITSIGHT_EMAIL_FROM", "a@example.org\nBcc: b@example.org"),
        ("SPLITSIGHT_COLOUR", "hunter2"),
        ("DATABASE_URL", "hunter2"),
        ("DATABASE_URL", "mysql://me:hunter2@host/name"),
        ("DATABASE_URL", "postgres://me:hunter2@host"),
        ("DATABASE_URL", "postgres://me:hunter2@host:port/name"),
        ("DATABASE_URL", "postgres://me:hunter2/x@host/name"),
        ("DATABASE_URL", "postgres://me:12/hunter2@host/name"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "redis://:hunter2#x@host/0"),
        ("REDIS_URL", "redis://:hunter2@host/first"),
        ("EMAIL_URL", "imap://me:hunter2@host"),
        ("EMAIL_URL", "smtp://me:hunter2@"),
        ("EMAIL_URL", "smtp://me:hunter2@host:-1"),
    ],
)
def test_a_wrong_value_is_refused_by_name_and_no_password_is_shown(load, name, value):
    with pytest.raises(SystemExit, match=rf"^{name} [^\n]+\.$") as refusal:
        load(**PUBLIC | {name: value})
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("SPLITSIGHT_MODEL", "SPLITSIGHT_MODELS"), ("SPLITSIGHT_REDIS_URL", "REDIS_URL")],
)
def test_a_misspelt_name_is_refused_with_the_right_one(load, typed, meant):
    with pytest.raises(SystemExit, match=rf"^{typed} .* did you mean {meant}\?$"):
        load(**{typed: "1"})


def test_right_values_are_understood(load):
    settings = load(
        SPLITSIGHT_PUBLIC_URL="https://Splitsight.example.org:443/",
        SPLITSIGHT_HOSTS="tent.local, .example.net",
        SPLITSIGHT_API_RATE="",
        SPLITSIGHT_KEY="for a script",
        SPLITSIGHT_EMAIL_FROM="Timing <timing@example.org>",
        DATABASE_URL="postgresql://me:a%2Fb@host/name?sslmode=require",
        REDIS_URL="rediss://:a%2Fb@host",
        EMAIL_URL="smtp+ssl://me:secret@host",
    )
    assert settings["CSRF_TRUSTED_ORIGINS"] == ["https://splitsight.example.org"]
    assert settings["ALLOWED_HOSTS"][3:] == ["tent.local", ".example.net", "splitsight.example.org"]
    database = settings["DATABASES"]["default"]
    assert (database["PASSWORD"], database["OPTIONS"]["sslmode"]) == ("a/b", "require")
    assert (settings["API_REQUESTS_PER_MINUTE"], settings["EMAIL_PORT"]) == (1200, 465)


def test_hsts_binds_this_host_alone_and_only_the_checks_that_ask_for_more_are_silenced(load):
    settings = load(**PUBLIC)
    assert {name for name in settings if "HSTS" in name} == {"SECURE_HSTS_SECONDS"}
    assert settings["SILENCED_SYSTEM_CHECKS"] == [security.W005.id, security.W021.id]


def test_no_proxy_header_is_believed_without_a_public_address(load):
    assert not load().keys() & {"SECURE_PROXY_SSL_HEADER", "AXES_CLIENT_IP_CALLABLE"}


def test_phones_cannot_be_let_past_the_proxy(settings):
    settings.PUBLIC_URL = PUBLIC["SPLITSIGHT_PUBLIC_URL"]
    with pytest.raises(InputError, match="--lan"), serving.serving(0, lan=True):
        pass


def test_the_manual_has_every_variable_and_no_other():
    manual = (ROOT / "docs/reference/configuration.md").read_text()
    assert environment._names_read <= set(re.findall(r"`([A-Z_0-9]+)`", manual))
    assert set(re.findall(r"`(SPLITSIGHT_\w+)` \|", manual)) <= environment._names_read


def test_a_database_from_a_newer_version_is_refused(db):
    migrate()
    MigrationRecorder(connection).record_applied("races", "0999_later")
    with pytest.raises(InputError, match=r"newer version .*races\.0999_later"):
        migrate()
    with pytest.raises(CommandError, match="newer version"):
        call_command("migrate")
