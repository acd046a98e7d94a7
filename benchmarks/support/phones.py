"""Volunteers typing bibs and visitors looking on, from a process that does not load the site."""

import http.client
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from uuid import uuid4

_PAUSE_SECONDS = 1
# The pages themselves reload every 15 or 30 s.
_VISITORS_PAUSE_SECONDS = 2
# When an entry was sent, in seconds since 1970, and how long its answer took.
Wait = tuple[float, float]


def waits_of_phones(port: int, paths: list[str], stop_file: Path) -> list[Wait]:
    """Each phone sends a bib a second until the file exists."""
    with ThreadPoolExecutor(len(paths)) as phones:
        waits = phones.map(partial(_type_bibs, port, stop_file), paths)
        return [each for own in waits for each in own]


def _type_bibs(port: int, stop_file: Path, path: str) -> list[Wait]:
    waits: list[Wait] = []
    time.sleep(random.Random(path).uniform(0, _PAUSE_SECONDS))
    while not stop_file.exists():
        at_ms = round(1000 * time.time())
        entry = {"key": uuid4().hex, "bib": str(len(waits) + 2), "side": "in", "at_ms": at_ms}
        connection, began = http.client.HTTPConnection("127.0.0.1", port), time.perf_counter()
        connection.request("POST", f"{path}?here", json.dumps([entry]))
        (receipt,) = json.load(connection.getresponse())["receipts"]
        assert not receipt["problem"], receipt["problem"]
        waits.append((at_ms / 1000, time.perf_counter() - began))
        connection.close()
        time.sleep(_PAUSE_SECONDS)
    return waits


def statuses_of_visitors(port: int, visits: list[tuple[str, str]], stop_file: Path) -> list[int]:
    """Each has a page and a cookie, and asks again and again until the file exists."""

    def visit(number: int) -> list[int]:
        (path, cookie), statuses = visits[number], []
        time.sleep(_VISITORS_PAUSE_SECONDS * number / len(visits))
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            while not stop_file.exists():
                connection.request("GET", path, headers={"Cookie": cookie})
                response = connection.getresponse()
                response.read()
                statuses.append(response.status)
                time.sleep(_VISITORS_PAUSE_SECONDS)
        return statuses

    with ThreadPoolExecutor(len(visits)) as visitors:
        return [status for own in visitors.map(visit, range(len(visits))) for status in own]
