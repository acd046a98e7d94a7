"""Run in a process of its own: loads rows that the first release wrote, and migrates them."""

import json
from pathlib import Path

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import translation

from webapp.audit.models import Change
from webapp.audit.trail import About, forget
from webapp.base.codes import source_of
from webapp.jobs.models import Job
from webapp.keys.models import Key
from webapp.webhooks.models import Attempt, Webhook

ROWS = json.loads(Path(__file__).with_name("released_rows.json").read_text())
RELEASED = [
    ("api", "0002_count_requests"),
    ("audit", "0001_initial"),
    ("jobs", "0002_workers_and_turns"),
    ("races", "0003_erased_runner"),
    ("webhooks", "0002_includes_steps"),
]
TEXTS = {Change: ["who", "subject", "old", "new"], Job: ["reason"], Attempt: ["problem"]}


def _load():
    apps = MigrationExecutor(connection).migrate(RELEASED).apps
    for row in ROWS:
        model = apps.get_model(row["model"])
        columns = {field.name: field.attname for field in model._meta.concrete_fields}
        values = {columns[name]: value for name, value in row["fields"].items() if name in columns}
        # Raw, so that the times of creation stay as they were.
        model(pk=row["pk"], **values).save_base(raw=True)


def _texts():
    rows = (model.objects.order_by("pk").values_list(*names) for model, names in TEXTS.items())
    return [text for each in rows for row in each for text in row]


def upgrade():
    _load()
    call_command("migrate", verbosity=0)
    with translation.override("es"):
        spanish = _texts()
    webhooks = Webhook.objects.order_by("pk")
    found = {
        "english": _texts(),
        "spanish": spanish,
        "plain": [text for text in source_of(_texts()) if isinstance(text, str)],
        "keys": list(Key.objects.order_by("pk").values_list("name", "made_by__email")),
        "webhooks": [sorted(user.email for user in each.set_up_by.all()) for each in webhooks],
    }
    for bib in ("55", "66"):
        forget(1, About(None, bib))
    print(json.dumps(found | {"after_erasures": _texts()}))
