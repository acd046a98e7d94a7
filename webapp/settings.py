"""Settings, all from the environment. docs/reference/configuration.md describes each variable."""

import os
import re
import secrets
import zlib
from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_data_path

from webapp.base import environment

# A wheel carries the checkout's templates/, static/, locale/ and docs/ inside this package.
_package = Path(__file__).resolve().parent
IS_CHECKOUT = not (_package / "assets").is_dir()
BASE_DIR = _package.parent if IS_CHECKOUT else _package / "assets"

_usual_home = BASE_DIR / "data" if IS_CHECKOUT else user_data_path("splitsight", appauthor=False)
HOME_DIR = environment.private_folder("SPLITSIGHT_HOME", _usual_home)
if not IS_CHECKOUT:
    # numba would keep compiled code beside its source, where an install may be read-only.
    os.environ.setdefault("NUMBA_CACHE_DIR", str(HOME_DIR / "compiled"))
    # Matplotlib would keep its list of fonts in the user's home, which a service may not have.
    os.environ.setdefault("MPLCONFIGDIR", str(HOME_DIR / "compiled"))
MEDIA_ROOT = HOME_DIR / "files"
UPLOADS_DIR = HOME_DIR / "uploads"


def _bucket(value: str) -> dict[str, Any]:
    found = re.fullmatch(r"s3://([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])((?:/\w[\w.-]*)*)/?", value)
    if not found:
        raise ValueError
    options = {"bucket_name": found[1], "location": found[2].lstrip("/")}
    return {"BACKEND": "webapp.storage.bucket.BucketStorage", "OPTIONS": options}


STORAGE_URL = environment.text("SPLITSIGHT_STORAGE_URL")
STORAGES = {
    "default": environment.parsed("SPLITSIGHT_STORAGE_URL", _bucket, "like s3://bucket/folder")
    or {"BACKEND": "webapp.storage.folder.FolderStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
WEIGHTS_DOWNLOAD_DIR = HOME_DIR / "weights"
WEIGHTS_SUPPLIED_DIR = environment.existing_folder("SPLITSIGHT_MODELS")
# None takes `paper` when it can be had.
NEW_RACE_WEIGHT_SET = environment.choice("SPLITSIGHT_WEIGHTS", ["paper", "hub"])


def _stored_secret_key() -> str:
    path = HOME_DIR / "secret_key"
    # The site and its worker start together, and must end up with the same key.
    with FileLock(HOME_DIR / "secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


DEBUG = False
_more_hosts = environment.listed("SPLITSIGHT_HOSTS", environment.host_name, "host names alone")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_more_hosts]

# A public address means that a proxy with TLS stands in front, and that nothing else reaches us.
_public = environment.https_origin("SPLITSIGHT_PUBLIC_URL")
PUBLIC_URL = _public.geturl() if _public else ""
if _public:
    ALLOWED_HOSTS.append(str(_public.hostname))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = _public.netloc
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These two ask for HSTS over every subdomain, and in browsers' preload lists. Either would bind
    # other people's hosts, for years. Whoever owns the whole domain can add them in the proxy.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
    AXES_CLIENT_IP_CALLABLE = "webapp.base.middleware.forwarded_address"
SECRET_KEY = (
    environment.secret("SPLITSIGHT_SECRET_KEY", 50 if _public else 1) or _stored_secret_key()
)

DATABASES: dict[str, dict[str, Any]]
if _postgres := environment.postgres("DATABASE_URL"):
    # A host that does not answer, or stops, would otherwise hold a page or a worker for hours.
    _postgres["OPTIONS"] = {
        "connect_timeout": 10,
        "keepalives_idle": 20,
        "keepalives_interval": 5,
        "keepalives_count": 3,
        "tcp_user_timeout": 60_000,
    } | _postgres.get("OPTIONS", {})
    DATABASES = {"default": _postgres}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME_DIR / "splitsight.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": (
                    "PRAGMA journal_mode=WAL;"
                    # An erased runner could otherwise still be read in the file.
                    "PRAGMA secure_delete=ON;"
                    # A commit outlasts a power cut, whatever the build's default, on a Mac too.
                    "PRAGMA synchronous=FULL; PRAGMA fullfsync=ON"
                ),
            },
        }
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL = environment.redis_url("REDIS_URL")
STALL_SECONDS = environment.whole_number("SPLITSIGHT_STALL_SECONDS", 300)
# 0 takes as many as the cores and the memory allow.
VIDEO_PROCESSES = environment.whole_number("SPLITSIGHT_VIDEO_PROCESSES", 0)
DEVICE = (
    environment.matching("SPLITSIGHT_DEVICE", r"auto|cpu|cuda(:\d+)?", "auto, cpu, cuda or cuda:N")
    or "auto"
)

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "axes",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "webapp",
    "webapp.accounts",
    "webapp.audit",
    "webapp.storage",
    "webapp.races",
    "webapp.jobs",
    "webapp.keys",
    "webapp.footage",
    "webapp.analysis",
    "webapp.stations",
    "webapp.feeds",
    "webapp.live",
    "webapp.board",
    "webapp.sharing",
    "webapp.webhooks",
    "webapp.pages",
    "workers",
]

MIDDLEWARE = [
    "webapp.status.probes.answer_probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "webapp.base.middleware.private_pages",
    "webapp.base.language.choice.readers_language",
    "webapp.pages.status.encryption.encrypted_on_the_network",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "webapp.base.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "webapp.storage.middleware.TryLater",
    "webapp.audit.trail.remember_caller",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "webapp.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.templatetags.i18n",
                "webapp.base.formats",
                "webapp.base.units",
                "webapp.base.language.stored",
            ],
        },
    }
]
# Django's own widgets, several times faster. A course has hundreds of them.
FORM_RENDERER = "django.forms.renderers.Jinja2"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"

PASSWORD_RESET_TIMEOUT = 24 * 3600
_mail_server = environment.mail_server("EMAIL_URL")
globals().update(_mail_server)
SENDS_EMAIL = bool(_mail_server)
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = environment.mail_address("SPLITSIGHT_EMAIL_FROM", "splitsight@localhost")

AUTHENTICATION_BACKENDS = ["webapp.sign_in_throttle.ThrottledBackend"]
AXES_USERNAME_FORM_FIELD = "username"
AXES_USERNAME_CALLABLE = "webapp.sign_in_throttle.account_tried"
# By account and address together, so that nobody can lock the race director out from afar.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "429_sign_in.html"

# A course of 500 points, or a timing table's worth of column choices, in one form.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
FILE_UPLOAD_PERMISSIONS = 0o600

API_REQUESTS_PER_MINUTE = environment.whole_number("SPLITSIGHT_API_RATE", 1200)
WEBHOOK_NETWORKS = environment.listed(
    "SPLITSIGHT_WEBHOOK_NETWORKS", ip_network, "networks such as 192.168.1.0/24"
)
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["webapp.api.requests.KeyAuthentication"],
    "DEFAULT_THROTTLE_CLASSES": ["webapp.api.requests.KeyThrottle"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "webapp.api.requests.AlwaysJson",
    "DEFAULT_PARSER_CLASSES": ["webapp.api.requests.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "webapp.api.paging.CursorPages",
    "DEFAULT_SCHEMA_CLASS": "webapp.api.schema.ResourceSchema",
    "EXCEPTION_HANDLER": "webapp.api.errors.error_response",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Splitsight",
    "VERSION": "1",
    "DESCRIPTION": "Make a key on your team's page, and give it under Authorize to try a call.",
    "COMPONENT_SPLIT_REQUEST": True,
    # Lists of choices stay where they are used, so that none needs a name.
    "POSTPROCESSING_HOOKS": [],
}

USE_TZ = True
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("es", "Español")]
LOCALE_PATHS = [BASE_DIR / "locale"]
FORMAT_MODULE_PATH = "webapp.base.language.formats"

STATICFILES_DIRS = [BASE_DIR / "static"]
# Browsers keep these files, which lets a volunteer's page open without signal. Their address
# changes with their content, so no old copy outlives an upgrade.
_static_files = sorted(STATICFILES_DIRS[0].rglob("*.*"))
_static_content = b"".join(path.read_bytes() for path in _static_files if path.is_file())
STATIC_URL = f"/static/{zlib.crc32(_static_content):08x}/"
WHITENOISE_MAX_AGE = 365 * 24 * 3600
WHITENOISE_USE_FINDERS = True

METRICS_TOKEN = environment.secret("SPLITSIGHT_METRICS_TOKEN", 16)
_log_level = environment.choice("SPLITSIGHT_LOG_LEVEL", ["info", "warning", "error"]) or "warning"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "webapp.base.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    # Libraries never go below warnings, where they would log the addresses that they call.
    "root": {"handlers": ["stderr"], "level": "ERROR" if _log_level == "error" else "WARNING"},
    "loggers": {
        **{package: {"level": _log_level.upper()} for package in ("ml", "webapp", "workers")},
        # A 404 is the visitor's business, not the operator's.
        "django.request": {"level": "ERROR"},
    },
}

# Last, since it knows only the variables that have been read.
environment.refuse_unknown_names()
