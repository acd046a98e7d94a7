"""A client that does what a browser does: it repeats a request until it is answered."""

import time
from contextlib import suppress
from typing import Any
from uuid import uuid4

import requests

PATIENCE_SECONDS = 180
STALE, _LOCKED = 412, 423


class Client:
    def __init__(self, address: str, key: str) -> None:
        self._address, self._key = address, key
        self.requests_repeated = 0

    def attempt(
        self, method: str, path: str, headers: dict[str, str] | None = None, **options: Any
    ) -> requests.Response | None:
        """None if it may be repeated. A refusal of any but a stale write is the product's fault."""
        headers = {"Authorization": f"Bearer {self._key}", **(headers or {})}
        with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            response = requests.request(
                method, self._address + path, headers=headers, timeout=60, **options
            )
            if response.ok or response.status_code == STALE:
                return response
            if response.status_code < 500 and response.status_code != _LOCKED:
                raise RuntimeError(f"{method} {path}: {response.status_code} {response.text}")
        self.requests_repeated += 1
        time.sleep(0.3)
        return None

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if (response := self.attempt(method, path, **options)) is not None:
                return response
        raise RuntimeError(f"{method} {path} had no answer in {PATIENCE_SECONDS} s.")

    def write(self, method: str, path: str, body: object, **headers: str) -> requests.Response:
        """It takes effect once, however often it has to be sent."""
        return self.call(
            method, path, headers={"Idempotency-Key": uuid4().hex} | headers, json=body
        )

    def rows(self, path: str) -> list[dict[str, Any]]:
        page = self.call("GET", path).json()
        later = self.rows(page["next"].removeprefix(self._address)) if page["next"] else []
        return page["results"] + later
