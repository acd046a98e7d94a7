"""The tests' settings, on the Postgres server that `test_statements_on_postgres` has started."""

import os

import environ

from tests.settings import *  # noqa: F403

DATABASES = {"default": environ.Env.db_url_config(os.environ["TEST_DATABASE_URL"])}
DATABASES["default"]["CONN_MAX_AGE"] = None
