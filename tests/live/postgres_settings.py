"""The tests' settings, on the Postgres server that `test_statements_on_postgres` has started."""

import os

import environ

from tests.settings import *  # noqa: F403

DATABASES = {"default": environ.Env.db_url_config(os.environ["TEST_DATABASE_URL"])}
# The server is the test's own, and this database already has its tables.
DATABASES["default"] |= {"CONN_MAX_AGE": None, "TEST": {"NAME": DATABASES["default"]["NAME"]}}
