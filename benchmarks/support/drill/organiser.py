"""An organiser who makes a race and uploads its clips through the API."""

import base64
import time
from pathlib import Path
from typing import Any

from benchmarks.support.drill.client import PATIENCE_SECONDS, Client

_CHUNKS = 3
# A slow link, so that faults meet uploads half-way.
_CHUNK_SECONDS = 0.1
_TUS = {"Tus-Resumable": "1.0.0"}


class Organiser(Client):
    def __init__(self, address: str, key: str, timing_csv: str) -> None:
        super().__init__(address, key)
        race = self.call("POST", "/api/v1/races/", json={"name": "Drill"}).json()
        self._race = f"/api/v1/races/{race['id']}"
        files, data = {"file": ("times.csv", timing_csv)}, {"answers": '{"time_kind": "elapsed"}'}
        self.call("POST", f"{self._race}/timing-imports/", files=files, data=data)

    def upload(self, name: str, path: Path) -> None:
        """Returns once the last byte is acknowledged, and never looks at the upload again."""
        content = path.read_bytes()
        metadata = f"filename {base64.b64encode(name.encode()).decode()}"
        headers = _TUS | {"Upload-Length": str(len(content)), "Upload-Metadata": metadata}
        location = self.call("POST", f"{self._race}/uploads/", headers=headers).headers["Location"]
        offset, deadline = 0, time.monotonic() + PATIENCE_SECONDS
        while offset < len(content):
            if time.monotonic() > deadline:
                raise RuntimeError(f"{name} was not taken in {PATIENCE_SECONDS} s.")
            time.sleep(_CHUNK_SECONDS)
            chunk = content[offset : offset + len(content) // _CHUNKS + 1]
            headers = _TUS | {
                "Upload-Offset": str(offset),
                "Content-Type": "application/offset+octet-stream",
            }
            response = self.attempt("PATCH", location, headers, data=chunk)
            response = response or self.call("HEAD", location, headers=_TUS)
            offset = int(response.headers["Upload-Offset"])

    def jobs(self, status: str) -> list[dict[str, Any]]:
        """The first hundred."""
        return self.call("GET", f"{self._race}/jobs/?status={status}").json()["results"]

    def clip_count(self) -> int:
        return len(self.call("GET", f"{self._race}/clips/?limit=500").json()["results"])
