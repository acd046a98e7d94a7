"""A client of the API that does what a browser does: it repeats a request until it is answered."""

import base64
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import requests

_PATIENCE_SECONDS = 180
_CHUNKS = 3
# A slow link, so that faults meet uploads half-way.
_CHUNK_SECONDS = 0.1
_TUS = {"Tus-Resumable": "1.0.0"}


class Organiser:
    def __init__(self, address: str, key: str, timing_csv: str) -> None:
        self._address, self._key = address, key
        self.requests_repeated = 0
        race = self._call("POST", "/api/v1/races/", json={"name": "Drill"}).json()
        self._race = f"/api/v1/races/{race['id']}"
        files, data = {"file": ("times.csv", timing_csv)}, {"answers": '{"time_kind": "elapsed"}'}
        self._call("POST", f"{self._race}/timing-imports/", files=files, data=data)

    def _try(
        self, method: str, path: str, headers: dict[str, str] | None = None, **options: Any
    ) -> requests.Response | None:
        """None if it may be repeated. Any other refusal is a fault of the product's."""
        headers = {"Authorization": f"Bearer {self._key}", **(headers or {})}
        with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            response = requests.request(
                method, self._address + path, headers=headers, timeout=60, **options
            )
            if response.ok:
                return response
            if response.status_code < 500 and response.status_code != 423:
                raise RuntimeError(f"{method} {path}: {response.status_code} {response.text}")
        self.requests_repeated += 1
        time.sleep(0.3)
        return None

    def _call(self, method: str, path: str, **options: Any) -> requests.Response:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if response := self._try(method, path, **options):
                return response
        raise RuntimeError(f"{method} {path} had no answer in {_PATIENCE_SECONDS} s.")

    def upload(self, name: str, path: Path) -> None:
        """Returns once the last byte is acknowledged, and never looks at the upload again."""
        content = path.read_bytes()
        metadata = f"filename {base64.b64encode(name.encode()).decode()}"
        headers = _TUS | {"Upload-Length": str(len(content)), "Upload-Metadata": metadata}
        location = self._call("POST", f"{self._race}/uploads/", headers=headers).headers["Location"]
        offset, deadline = 0, time.monotonic() + _PATIENCE_SECONDS
        while offset < len(content):
            if time.monotonic() > deadline:
                raise RuntimeError(f"{name} was not taken in {_PATIENCE_SECONDS} s.")
            time.sleep(_CHUNK_SECONDS)
            chunk = content[offset : offset + len(content) // _CHUNKS + 1]
            headers = _TUS | {
                "Upload-Offset": str(offset),
                "Content-Type": "application/offset+octet-stream",
            }
            response = self._try("PATCH", location, headers, data=chunk)
            response = response or self._call("HEAD", location, headers=_TUS)
            offset = int(response.headers["Upload-Offset"])

    def jobs(self, status: str) -> list[dict[str, Any]]:
        """The first hundred."""
        return self._call("GET", f"{self._race}/jobs/?status={status}").json()["results"]

    def clip_count(self) -> int:
        return len(self._call("GET", f"{self._race}/clips/?limit=500").json()["results"])
