"""Log lines that name their job, hold no secret, and cannot be forged by a user's text."""

import logging
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from urllib.parse import unquote

from django.conf import settings

HIDDEN = "[hidden]"

# A password may hold any character, so it runs to the last @. The bound keeps this linear.
_URL_PASSWORD = re.compile(r"(://[^\s:/]*:)(\S{1,500})(?=@)")
# Each keeps its first group, and hides the rest of the match.
_SECRET_SHAPES = [
    _URL_PASSWORD,
    re.compile(r"(/(?:join|volunteer|feed|runner|first-account|password/[\w-]+)/)[^\s/'\"]+"),
    re.compile(r"(ssk_|whsec_|Bearer )[\w+/=.~-]{16,}"),
    # Signed S3 addresses and headers, and a password given as a query parameter.
    re.compile(r"((?:Signature|Credential|AccessKeyId|Token|password)=)[^\s&,'\"]+", re.IGNORECASE),
]
_SECRET_VARIABLE = re.compile(r"SECRET|TOKEN$|PASSWORD$|ACCESS_KEY")
# Anything shorter is also part of ordinary words, and the gaps in them would spell it out.
_SHORTEST_SECRET = 6

_job = ContextVar("job", default="")


@contextmanager
def naming_job(job_id: int, kind: str) -> Iterator[None]:
    """Whatever this thread logs meanwhile, from any library, carries the job's id."""
    token = _job.set(f" job={job_id} kind={kind}")
    try:
        yield
    finally:
        _job.reset(token)


def _known_secrets() -> list[str]:
    """The longest first, since one may contain another."""
    found = {settings.SECRET_KEY}
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.search(name):
            found.add(value)
        elif in_url := _URL_PASSWORD.search(value):
            found |= {in_url[2], unquote(in_url[2])}
    return sorted((each for each in found if len(each) >= _SHORTEST_SECRET), key=len, reverse=True)


def without_secrets(text: str) -> str:
    for secret in _known_secrets():
        text = text.replace(secret, HIDDEN)
    for shape in _SECRET_SHAPES:
        text = shape.sub(rf"\1{HIDDEN}", text)
    return text


def _on_one_line(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


class Formatter(logging.Formatter):
    """Only an entry begins at the margin: its traceback is indented, and controls are escaped."""

    def format(self, record: logging.LogRecord) -> str:
        source = f"{self.formatTime(record)} {record.levelname} {record.name}{_job.get()}"
        lines = [f"{source}: {without_secrets(record.getMessage())}"]
        if record.exc_info:
            traceback = without_secrets(self.formatException(record.exc_info))
            lines += [f"  {line}" for line in traceback.split("\n")]
        return "\n".join(map(_on_one_line, lines))


def log_uncaught_errors() -> None:
    """Python would print these itself, secrets and all."""

    def log(error: BaseException | None) -> None:
        if not isinstance(error, KeyboardInterrupt | SystemExit):
            logging.getLogger(__name__).critical("Stopped by an error", exc_info=error)

    sys.excepthook = lambda kind, error, traceback: log(error)
    threading.excepthook = lambda failure: log(failure.exc_value)
