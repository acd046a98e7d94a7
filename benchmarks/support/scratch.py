"""Measuring in a process of its own, on each kind of database, in one that is thrown away."""

import os
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import connection

from benchmarks.support.apart import apart

Measure = Callable[[int], dict[str, Any]]


def databases() -> dict[str, str]:
    """By name, the DATABASE_URL of each that can be measured."""
    server = os.environ.get("DATABASE_URL", "")
    return {"sqlite": ""} | ({"postgres": server} if server else {})


def measured_apart(measure: Measure, database_url: str, runners: int) -> dict[str, Any]:
    """On a server, a new database is made beside the given one."""
    variables = {"DATABASE_URL": database_url, "SPLITSIGHT_API_RATE": "1000000"}
    return apart(_in_a_new_database, measure, runners, **variables)


def _in_a_new_database(measure: Measure, runners: int) -> dict[str, Any]:
    own_name, name = connection.settings_dict["NAME"], f"splitsight_bench_{uuid4().hex}"
    is_file = connection.vendor == "sqlite"
    connection.settings_dict["TEST"]["NAME"] = str(settings.HOME_DIR / name) if is_file else name
    try:
        connection.creation.create_test_db(verbosity=0, serialize=False)
        return measure(runners)
    finally:
        if not is_file and connection.settings_dict["NAME"] != own_name:
            # A web server's threads leave their connections open, which would block the drop.
            with connection.cursor() as cursor:
                cursor.execute(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                    "WHERE datname = %s AND pid <> pg_backend_pid()",
                    [name],
                )
            connection.creation.destroy_test_db(own_name, verbosity=0)
