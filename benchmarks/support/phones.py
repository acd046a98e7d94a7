"""Volunteers typing bibs, from a process that does not load the site."""

import http.client
import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from uuid import uuid4

_PAUSE_SECONDS = 1


def waits_of_phones(port: int, paths: list[str], stop_file: Path) -> list[float]:
    """Each phone sends a bib a second until the file exists. Returns how long each answer took."""
    with ThreadPoolExecutor(len(paths)) as phones:
        waits = phones.map(partial(_type_bibs, port, stop_file), paths)
        return [seconds for own in waits for seconds in own]


def _type_bibs(port: int, stop_file: Path, path: str) -> list[float]:
    waits: list[float] = []
    while not stop_file.exists():
        at_ms = round(1000 * time.time())
        entry = {"key": uuid4().hex, "bib": str(len(waits) + 2), "side": "in", "at_ms": at_ms}
        connection, began = http.client.HTTPConnection("127.0.0.1", port), time.perf_counter()
        connection.request("POST", f"{path}?here", json.dumps([entry]))
        (receipt,) = json.load(connection.getresponse())["receipts"]
        assert not receipt["problem"], receipt["problem"]
        waits.append(time.perf_counter() - began)
        connection.close()
        time.sleep(_PAUSE_SECONDS)
    return waits
