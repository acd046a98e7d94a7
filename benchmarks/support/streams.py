"""A real RTSP server on loopback, and a file played into it as a camera would."""

import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import av

from benchmarks.support.servers import free_port, program, running
from ml.live.playing import played

PASSWORD = "only-for-tests"


@contextmanager
def running_mediamtx() -> Iterator[str]:
    """Yields the address of its one stream, with the password."""
    port, rights = free_port(), [{"action": "publish"}, {"action": "read"}]
    settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": [{"user": "camera", "pass": PASSWORD, "permissions": rights}],
        "paths": {"trail": {}},
        "logDestinations": ["file"],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mediamtx.yml").write_text(json.dumps(settings))
        log = Path(folder, "mediamtx.log")
        with running([program("mediamtx")], cwd=folder, stdout=subprocess.DEVNULL) as server:
            while not (log.exists() and "listener opened" in log.read_text()):
                if server.poll() is not None:
                    raise RuntimeError("MediaMTX did not start.")
                time.sleep(0.05)
            yield f"rtsp://camera:{PASSWORD}@127.0.0.1:{port}/trail"


@dataclass
class Camera:
    """It films on while `is_cut` is set, and what it films then is lost."""

    # Seconds since 1970 at the file's first picture.
    began: float = 0
    is_cut: threading.Event = field(default_factory=threading.Event)
    has_ended: threading.Event = field(default_factory=threading.Event)


@contextmanager
def publishing(path: Path, address: str) -> Iterator[Camera]:
    camera = Camera()
    thread = threading.Thread(target=_publish, args=(path, address, camera))
    thread.start()
    try:
        yield camera
    finally:
        camera.has_ended.set()
        thread.join()


def _publish(path: Path, address: str, camera: Camera) -> None:
    output = None
    try:
        for packet in played(path):
            camera.began = camera.began or time.time()
            if camera.has_ended.is_set():
                break
            if camera.is_cut.is_set():
                if output:
                    output.close()
                output = None
                continue
            if output is None:
                output = av.open(address, "w", "rtsp", options={"rtsp_transport": "tcp"})
                output.add_stream_from_template(packet.stream, opaque=True)
            packet.stream = output.streams[0]
            output.mux_one(packet)
    finally:
        camera.has_ended.set()
        if output:
            output.close()
