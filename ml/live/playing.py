"""A video file played as a camera would send it."""

import time
from collections.abc import Iterator
from pathlib import Path

import av


def played(path: Path) -> Iterator[av.Packet]:
    """Each packet comes when its picture is due."""
    began = time.monotonic()
    with av.open(path) as file:
        for packet in file.demux(video=0):
            if packet.dts is not None:
                time.sleep(max(0, began + float(packet.dts * packet.time_base) - time.monotonic()))
                yield packet
