"""Reading the environment. A wrong variable stops start-up with one sentence that names it.

No sentence repeats a value that could hold a password. An empty variable counts as not set.
"""

import os
import re
from collections.abc import Callable, Collection
from difflib import get_close_matches
from email.utils import parseaddr
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import SplitResult, urlsplit

from environ import Env

T = TypeVar("T")

_PREFIX = "SPLITSIGHT_"
# For the scripts of docs/reference/api.md and for the tests, which may share a shell with us.
_NOT_SETTINGS = {"SPLITSIGHT_URL", "SPLITSIGHT_KEY", "SPLITSIGHT_FUZZ"}
_ESCAPING = "with any punctuation in the password percent-encoded"
_names_read: set[str] = set()


def text(name: str, default: str = "") -> str:
    _names_read.add(name)
    return os.environ.get(name) or default


def parsed(name: str, parse: Callable[[str], T], expected: str) -> T | None:
    """None if not set. `parse` raises ValueError for a value that is not what is `expected`."""
    try:
        return parse(value) if (value := text(name)) else None
    except ValueError:
        raise SystemExit(f"{name} must be {expected}.") from None


def require(condition: object) -> None:
    """For a `parse` function."""
    if not condition:
        raise ValueError


def listed(name: str, parse: Callable[[str], T], expected: str) -> list[T]:
    def parse_each(value: str) -> list[T]:
        return [parse(part.strip()) for part in value.split(",") if part.strip()]

    return parsed(name, parse_each, f"{expected}, separated by commas") or []


def whole_number(name: str, default: int, minimum: int = 1) -> int:
    def parse(value: str) -> int:
        require(int(value) >= minimum)
        return int(value)

    number = parsed(name, parse, f"a whole number, {minimum} or more")
    return default if number is None else number


def matching(name: str, pattern: str, expected: str) -> str | None:
    def parse(value: str) -> str:
        require(re.fullmatch(pattern, value))
        return value

    return parsed(name, parse, expected)


def choice(name: str, choices: Collection[str]) -> str | None:
    return matching(name, "|".join(choices), f"one of {', '.join(choices)}")


def secret(name: str, minimum_length: int) -> str | None:
    def parse(value: str) -> str:
        require(len(value) >= minimum_length and len(set(value)) >= min(5, minimum_length))
        return value

    return parsed(name, parse, f"at least {minimum_length} random characters")


def existing_folder(name: str) -> Path | None:
    folder = parsed(name, _path, "a folder")
    if folder and not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises if forbidden)
        raise SystemExit(f"{name} must be a folder, and {folder} is none.")
    return folder


def private_folder(name: str, default: Path) -> Path:
    """Made if it is missing."""
    folder = parsed(name, _path, "a folder") or default
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SystemExit(f"{name} must be a folder that can be written: {error}.") from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise SystemExit(f"{name} must be a folder that can be written, and {folder} is not.")
    return folder


def _path(value: str) -> Path:
    return Path(os.path.expanduser(value)).resolve()  # noqa: PTH111 (Path raises for ~nobody)


def split_url(value: str, schemes: Collection[str]) -> SplitResult:
    """For a `parse` function. An unescaped / or # in a password shows as a bad port."""
    url = urlsplit(value)
    require(url.scheme in schemes and url.port != 0 and not url.fragment and "@" not in url.path)
    return url


def host_name(value: str) -> str:
    """For `listed`: what Django's ALLOWED_HOSTS can match, so no scheme and no port."""
    require(re.fullmatch(r"\*|[a-z0-9.-]+|\[[a-f0-9:.]+\]", value.lower()))
    return value


def https_origin(name: str) -> SplitResult | None:
    def parse(value: str) -> SplitResult:
        # As a browser writes it in an Origin header.
        url = split_url(value.lower().removesuffix("/").removesuffix(":443"), ["https"])
        require(not url.path and not url.query)
        require(re.fullmatch(r"[a-z0-9][a-z0-9.-]*(:\d+)?", url.netloc))
        return url

    return parsed(name, parse, "an address such as https://splitsight.example.org, with no path")


def postgres(name: str) -> dict[str, Any] | None:
    """An entry for Django's DATABASES."""

    def parse(value: str) -> dict[str, Any]:
        require(urlsplit(value).scheme in ("postgres", "postgresql", "psql", "pgsql"))
        database = Env.db_url_config(value)
        require(database["NAME"] and "@" not in database["NAME"])
        return database

    return parsed(name, parse, f"like postgres://user:password@host:5432/name, {_ESCAPING}")


def redis_url(name: str) -> str:
    def parse(value: str) -> str:
        url = split_url(value, ["redis", "rediss", "redis+socket"])
        require(url.scheme == "redis+socket" or (url.hostname and re.fullmatch(r"/?\d*", url.path)))
        return value

    return parsed(name, parse, f"like redis://:password@host:6379/0, {_ESCAPING}") or ""


def mail_server(name: str) -> dict[str, Any]:
    """Django's EMAIL_ settings, or none."""

    def parse(value: str) -> dict[str, Any]:
        url = split_url(value, Env.EMAIL_SCHEMES)
        require(url.hostname or not url.scheme.startswith("smtp"))
        usual_port = {"smtp": 25, "smtp+ssl": 465}.get(url.scheme, 587)
        return Env.email_url_config(value) | {"EMAIL_PORT": url.port or usual_port}

    return parsed(name, parse, f"like smtp+tls://user:password@host:587, {_ESCAPING}") or {}


def mail_address(name: str, default: str) -> str:
    def parse(value: str) -> str:
        require(value.isprintable() and re.fullmatch(r"[^@\s]+@[^@\s]+", parseaddr(value)[1]))
        return value

    return parsed(name, parse, "an email address") or default


def refuse_unknown_names() -> None:
    """A misspelt variable would leave its default in force. Call this once all have been read."""
    known = {name.removeprefix(_PREFIX): name for name in _names_read}
    for name in sorted(os.environ.keys() - _names_read - _NOT_SETTINGS):
        if name.startswith(_PREFIX):
            close = get_close_matches(name.removeprefix(_PREFIX).upper(), known, n=1)
            advice = f"did you mean {known[close[0]]}?" if close else "unset it."
            raise SystemExit(f"{name} is not a setting of Splitsight; {advice}")
