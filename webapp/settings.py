"""Settings, all from the environment. docs/configuration.md describes each variable."""

import secrets
from pathlib import Path
from typing import Any

import environ
from filelock import FileLock

env = environ.Env()
BASE_DIR = Path(__file__).resolve().parent.parent

HOME_DIR = Path(env.str("SPLITSIGHT_HOME", default="") or BASE_DIR / "data").resolve()
HOME_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
MEDIA_ROOT = HOME_DIR / "files"
WEIGHTS_DOWNLOAD_DIR = HOME_DIR / "weights"
_supplied_weights = env.str("SPLITSIGHT_MODELS", default="")
WEIGHTS_SUPPLIED_DIR = Path(_supplied_weights).resolve() if _supplied_weights else None


def _stored_secret_key() -> str:
    path = HOME_DIR / "secret_key"
    # The site and its worker start together, and must end up with the same key.
    with FileLock(HOME_DIR / "secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


SECRET_KEY = env.str("SPLITSIGHT_SECRET_KEY", default="") or _stored_secret_key()
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("SPLITSIGHT_HOSTS", default=[])]

DATABASES: dict[str, dict[str, Any]]
if env.str("DATABASE_URL", default=""):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME_DIR / "splitsight.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": "PRAGMA journal_mode=WAL",
            },
        }
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL = env.str("REDIS_URL", default="")

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "webapp.accounts",
    "webapp.races",
    "webapp.timing",
    "webapp.board",
    "webapp.footage",
    "webapp.analysis",
    "webapp.jobs",
]

USE_TZ = True
TIME_ZONE = "UTC"
STATIC_URL = "/static/"
