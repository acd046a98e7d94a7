"""Measuring in a process of its own, on a data folder and a database that are thrown away."""

import json
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any
from uuid import uuid4

import django
from django.conf import settings
from django.db import connection

_USERS_OWN = ("SPLITSIGHT_", "REDIS_URL", "EMAIL_URL")


def databases() -> dict[str, str]:
    """By name, the DATABASE_URL of each that can be measured."""
    server = os.environ.get("DATABASE_URL", "")
    return {"sqlite": ""} | ({"postgres": server} if server else {})


def measured_apart(module: str, database_url: str, runners: int) -> dict[str, Any]:
    """What the module's `measure` returns. On a server, a new database is made beside the given."""
    inherited = {name: text for name, text in os.environ.items() if not name.startswith(_USERS_OWN)}
    with tempfile.TemporaryDirectory() as home:
        variables = {
            "DJANGO_SETTINGS_MODULE": "webapp.settings",
            "SPLITSIGHT_HOME": home,
            "SPLITSIGHT_API_RATE": "1000000",
            "DATABASE_URL": database_url,
        }
        printed = subprocess.check_output(
            [sys.executable, "-m", __name__, module, str(runners)],
            cwd=Path(__file__).parents[2],
            env=inherited | variables,
        )
    return json.loads(printed)


def _measure(module: str, runners: int) -> dict[str, Any]:
    django.setup()
    own_name, name = connection.settings_dict["NAME"], f"splitsight_bench_{uuid4().hex}"
    is_file = connection.vendor == "sqlite"
    connection.settings_dict["TEST"]["NAME"] = str(settings.HOME_DIR / name) if is_file else name
    try:
        connection.creation.create_test_db(verbosity=0, serialize=False)
        return import_module(module).measure(runners)
    finally:
        if not is_file and connection.settings_dict["NAME"] != own_name:
            connection.creation.destroy_test_db(own_name, verbosity=0)


if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1], int(sys.argv[2]))))
